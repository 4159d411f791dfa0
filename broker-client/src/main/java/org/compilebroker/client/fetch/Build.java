package org.compilebroker.client.fetch;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.compilebroker.client.artifact.Tree;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.node.Log;
import org.compilebroker.client.node.Subprocess;
import org.compilebroker.client.runtime.Activity;
import org.compilebroker.client.runtime.Toolchain;

/** Runs a project's build. It fills the cache at its final path, because compilers bake paths into what they make. */
final class Build {
    private Build() {}

    static void run(Project project, CacheFolder folder, Log log) throws IOException {
        Toolchain toolchain = project.toolchain();
        toolchain.equip(folder.folder());
        List<String> command = project.build().isPresent()
                ? List.of("/bin/sh", "-c", project.build().get())
                : toolchain.defaultBuild().orElseThrow();
        // Where paths are baked in, the build must see the copies that the program will.
        Path original = project.recipe().folder();
        Path place = toolchain.bakesPaths() ? project.staging().copyOf(original).orElse(original) : original;
        ProcessBuilder build = project.environment().process(command, place);
        build.environment().putAll(project.exports(folder.folder()));
        if (toolchain.bakesPaths()) {
            build.environment().putAll(toolchain.launch(folder.folder()).exports());
        }
        Activity activity = new Activity(folder.staging());
        build.environment().putAll(toolchain.exports(activity));
        log.progress("building");
        Subprocess.Ending ending = Subprocess.relay(build, log);
        boolean sawTheCache = activity.wasLoaded() || !toolchain.reportsActivity();
        Tree.delete(activity.folder());
        if (ending.status() != 0) {
            throw BuildFailedException.here(
                    project.build().orElse(String.join(" ", command)), ending.status(), ending.output());
        }
        if (!sawTheCache) {
            log.say("the build never loaded the hook, so nothing that it compiled is shared.\n"
                    + "Run Python without -I, -E or -S, and keep its PYTHONPATH.");
        }
    }
}
