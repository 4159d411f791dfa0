package org.compilebroker.client.runtime.julia;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.compilebroker.client.artifact.Tree;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.node.Subprocess;

/**
 * What a build or a job adds to a view itself, and not behind one of its links. No link can stand ready for a name that
 * nobody knows, so it is copied to the user's depot afterwards: when Julia exits, and at every fetch.
 *
 * @param juliaFiles the install's folder of scripts
 * @param folder the node's
 */
record NewData(Path juliaFiles, Path folder, Environment environment) {
    private static final String SCRIPT = "keep-data";
    private static final String HOOK = "hook.jl";
    private static final List<String> FILES = List.of(SCRIPT, HOOK, "at-exit.jl", "await-fetch.jl");
    private static final Duration TIMEOUT = Duration.ofHours(1);

    /** For Julia to load before the program. */
    static Path hookIn(Path folder) {
        return folder.resolve(HOOK);
    }

    /** Copied, so that no rank reads from the install. */
    void installHook() throws IOException {
        for (String name : FILES) {
            // Julia would end at once on a hook that is cut short.
            if (!Files.exists(folder.resolve(name))
                    || Files.mismatch(folder.resolve(name), juliaFiles.resolve(name)) >= 0) {
                Path partial = Files.createTempFile(folder, name, "");
                Files.write(partial, Files.readAllBytes(juliaFiles.resolve(name)));
                Files.move(partial, folder.resolve(name), ATOMIC_MOVE);
            }
        }
    }

    /** What the original refuses stays in the view, and serves this node. */
    void keep(Path view, Path original) throws IOException {
        if (Files.isDirectory(view, NOFOLLOW_LINKS)
                && !Tree.children(view).stream()
                        .allMatch(entry -> Files.isSymbolicLink(entry) || entry.endsWith(DepotViews.ARTIFACTS))) {
            List<String> command = List.of("/bin/bash", "-p", SCRIPT, "--link", view.toString(), original.toString());
            Subprocess.query(environment.process(command, folder), TIMEOUT);
        }
    }
}
