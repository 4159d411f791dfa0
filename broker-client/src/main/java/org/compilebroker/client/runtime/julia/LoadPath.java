package org.compilebroker.client.runtime.julia;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import org.compilebroker.client.node.Environment;

/** Finds environments by the names that {@code --project} and {@code JULIA_LOAD_PATH} give them. */
record LoadPath(Installation julia, Depots depots, Environment environment) {
    static final String VARIABLE = "JULIA_LOAD_PATH";

    private static final List<String> DEFAULT = List.of("@", "@v#.#", "@stdlib");

    /** With each empty entry spelt out. */
    List<String> entries() {
        List<String> entries = new ArrayList<>();
        String path = environment.exactly(VARIABLE).orElse(":");
        for (String entry : path.isEmpty() ? new String[0] : path.split(":", -1)) {
            entries.addAll(entry.isEmpty() ? DEFAULT : List.of(entry));
        }
        return entries.stream().distinct().toList();
    }

    /** The environments on the path, other than the active one. Their preferences apply to it too. */
    List<JuliaProject> environments() throws IOException {
        List<JuliaProject> found = new ArrayList<>();
        for (String entry : entries()) {
            read(entry, environment.workingDirectory(), Optional.empty()).ifPresent(found::add);
        }
        return found;
    }

    /** @param from where a relative name starts */
    Optional<JuliaProject> read(String name, Path from, Optional<Path> script) throws IOException {
        Optional<Path> place = placeOf(name, from, script);
        return place.isPresent() ? JuliaProject.read(place.get(), julia.series()) : Optional.empty();
    }

    private Optional<Path> placeOf(String name, Path from, Optional<Path> script) {
        String home = environment.get("HOME").orElse("/");
        if (!name.startsWith("@")) {
            return Optional.of(from.resolve(name.replaceFirst("^~(?=/|$)", Matcher.quoteReplacement(home))));
        }
        if (name.equals("@.")) {
            return JuliaProject.above(from, Path.of(home));
        }
        if (name.startsWith("@script")) {
            String below = name.substring("@script".length());
            return script.map(Path::getParent)
                    .flatMap(folder -> below.isEmpty()
                            ? JuliaProject.above(folder, Path.of(home))
                            : Optional.of(Path.of(folder + below)));
        }
        if (List.of("@", "@stdlib", "@temp").contains(name)) {
            return Optional.empty();
        }
        String spelt = name.substring(1);
        for (String number : julia.version().split("\\D+", -1)) {
            spelt = spelt.replaceFirst("#", number);
        }
        return depots.find("environments/" + spelt);
    }
}
