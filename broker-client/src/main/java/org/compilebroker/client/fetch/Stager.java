package org.compilebroker.client.fetch;

import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.node.Log;
import org.compilebroker.client.recipe.RecipeException;
import org.compilebroker.client.remote.BrokerException;
import org.compilebroker.client.runtime.Part;

/** Fetches what a recipe stages. Whatever goes wrong, the originals are still there to run from. */
final class Stager {
    private Stager() {}

    static void stage(Project project, Site site) throws IOException {
        Map<Part, Path> trees = new EnumMap<>(Part.class);
        for (Stage stage : project.stages()) {
            try {
                trees.put(stage.part(), fetch(stage, site).cache());
            } catch (RecipeException e) {
                throw e;
            } catch (IOException e) {
                String reason = e instanceof BrokerException ? "the broker is not to be had." : Log.reasonOf(e);
                site.log().say("the " + stage.part().word() + " runs from its original place, because " + reason);
            }
        }
        project.runOn(trees);
    }

    private static CacheFolder fetch(Stage stage, Site site) throws IOException {
        if (site.root().isSubstitute()) {
            throw new IOException("the local root that was meant for it cannot be used.");
        }
        // Strict, because every node copying for itself would load the shared filesystem more than not staging does.
        Fetcher fetcher = new Fetcher(stage, site.with(new Policy(site.policy().patience(), true)));
        CacheFolder folder = fetcher.folder();
        try {
            folder = fetcher.fetch().folder();
        } catch (BrokerException e) {
            if (!folder.state().isWhole()) {
                throw e;
            }
        }
        if (!folder.state().isWhole()) {
            throw new IOException("it changed while it was being copied.");
        }
        return folder;
    }
}
