package org.compilebroker.client.fetch;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.compilebroker.client.artifact.Tree;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.node.Log;
import org.compilebroker.client.node.Subprocess;
import org.compilebroker.client.runtime.Activity;

/** Runs the recipe's build. It fills the cache at its final path, because compilers bake paths into what they make. */
final class Build {
    private Build() {}

    /** Returns how long it took. */
    static Duration run(String command, Project project, CacheFolder folder, Log log) throws IOException {
        Activity activity = new Activity(folder.staging());
        ProcessBuilder shell = project.environment()
                .process(List.of("/bin/sh", "-c", command), project.recipe().folder());
        shell.environment().putAll(project.exports(folder.folder()));
        shell.environment().putAll(project.toolchain().exports(activity));
        log.progress("building");
        long start = System.nanoTime();
        Subprocess.Ending ending = Subprocess.relay(shell, log);
        Duration took = Duration.ofNanos(System.nanoTime() - start);
        boolean sawTheCache = activity.wasLoaded() || !project.runtime().compilesOnDemand();
        Tree.delete(activity.folder());
        if (ending.status() != 0) {
            throw BuildFailedException.here(command, ending.status(), ending.output());
        }
        if (!sawTheCache) {
            log.say("the build never loaded the hook, so nothing that it compiled is shared.\n"
                    + "Run Python without -I, -E or -S, and keep its PYTHONPATH.");
        }
        return took;
    }
}
