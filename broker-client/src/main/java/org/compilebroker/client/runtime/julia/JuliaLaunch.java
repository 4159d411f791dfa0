package org.compilebroker.client.runtime.julia;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.compilebroker.client.artifact.Tree;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.runtime.Launch;
import org.compilebroker.client.runtime.Part;
import org.compilebroker.client.runtime.Staging;
import org.compilebroker.client.runtime.julia.JuliaCommand.Option;

/** Turns a set-up into what is started on this node: the staged Julia and project, and a system image that was built. */
record JuliaLaunch(JuliaSetup setup, Staging staging, Environment environment) {
    private static final String IMAGE_SYMBOL = "jl_system_image_data";
    private static final int SYMBOL_TABLE_BYTES = 1 << 20;

    Path prefix() {
        return staging.tree(Part.RUNTIME)
                .map(tree -> tree.resolve(Installation.STAGED))
                .orElse(setup.julia().prefix());
    }

    Path program() {
        return staging.tree(Part.RUNTIME).isPresent()
                ? prefix().resolve("bin/julia")
                : setup.julia().start();
    }

    /** The value of {@code --project} that activates the same environment on this node. */
    Optional<String> project() {
        return setup.project()
                .map(project -> setup.isInADepot() && staging.tree(Part.RUNTIME).isPresent()
                        ? "@" + project.folder().getFileName()
                        : onThisNode(project.files().get(0).toString()));
    }

    Map<String, String> exports() {
        Map<String, String> exports = new HashMap<>();
        if (staging.tree(Part.RUNTIME).isPresent()) {
            exports.putAll(Launch.searchPaths(prefix().resolve("bin"), staging, environment));
        }
        if (!staging.trees().isEmpty()) {
            // A Julia that is started with no --project, as a worker is, must not fall back on the original.
            if (setup.command().isEmpty() || environment.get("JULIA_PROJECT").isPresent()) {
                project().ifPresent(project -> exports.put("JULIA_PROJECT", project));
            }
            if (environment.get(LoadPath.VARIABLE).isPresent()) {
                List<String> entries = staging.relocate(setup.loadPath().entries(), environment.workingDirectory());
                exports.put(LoadPath.VARIABLE, String.join(":", entries));
            }
        }
        return exports;
    }

    Launch launch(Path folder) throws IOException {
        if (setup.command().isEmpty()) {
            return new Launch(List.of(), 0, exports());
        }
        JuliaCommand command = setup.command().get();
        List<String> head = new ArrayList<>(command.wrapper());
        boolean findsIt = environment
                .which(command.program(), environment.workingDirectory())
                .equals(Optional.of(program()));
        head.add(findsIt ? command.program() : program().toString());
        if (takesTheHook(command)) {
            head.add("--load=" + NewData.hookIn(folder));
        }
        systemImageIn(CacheFolder.cacheIn(folder)).ifPresent(file -> head.add("--sysimage=" + file));
        for (JuliaCommand.Spelt spelt : command.spelt()) {
            Option here = onThisNode(spelt.last());
            head.addAll(here.word().equals(spelt.last().word()) ? spelt.words() : List.of(here.word()));
        }
        if (command.script().isPresent()) {
            head.add(onThisNode(command.script().get()));
        }
        return new Launch(head, command.words(), exports());
    }

    /** Behind another program, the word may be a mere argument. Julia 1.12 fails on --load if it starts workers. */
    private static boolean takesTheHook(JuliaCommand command) {
        return command.wrapper().isEmpty() && !command.startsWorkers();
    }

    /** Julia runs the site's and the user's {@code startup.jl} before the hook, and they may load packages. */
    boolean loadsTheHookFirst() throws IOException {
        if (setup.command().isEmpty() || !takesTheHook(setup.command().get())) {
            return false;
        }
        Optional<Path> depot = setup.depots().first();
        return setup.command().get().skipsStartupFile()
                || !(hasCode(prefix().resolve("etc/julia/startup.jl"))
                        || (depot.isPresent() && hasCode(depot.get().resolve("config/startup.jl"))));
    }

    /** The file that comes with Julia has only comments. */
    private static boolean hasCode(Path script) throws IOException {
        return Files.isReadable(script)
                && Pattern.compile("(?m)^\\s*([^#\\s]|#=)")
                        .matcher(Files.readString(script, ISO_8859_1))
                        .find();
    }

    private Option onThisNode(Option option) {
        return switch (option.name()) {
            case "project" -> isStaged(option) ? new Option(option.name(), project()) : option;
            case "load" -> new Option(option.name(), option.value().map(this::onThisNode));
            default -> option;
        };
    }

    private boolean isStaged(Option project) {
        return !staging.trees().isEmpty()
                && !setup.isInADepot()
                && setup.project().isPresent()
                && !project.value().equals(Optional.of("@temp"));
    }

    private String onThisNode(String file) {
        return staging.copyOf(environment.workingDirectory().resolve(file))
                .map(Path::toString)
                .orElse(file);
    }

    /** One that a build has left at the top of the cache. */
    private static Optional<Path> systemImageIn(Path cache) throws IOException {
        for (Path file : Tree.children(cache)) {
            if (file.toString().endsWith(".so") && Files.isRegularFile(file)) {
                try (InputStream in = Files.newInputStream(file)) {
                    if (new String(in.readNBytes(SYMBOL_TABLE_BYTES), ISO_8859_1).contains(IMAGE_SYMBOL)) {
                        return Optional.of(file);
                    }
                }
            }
        }
        return Optional.empty();
    }
}
