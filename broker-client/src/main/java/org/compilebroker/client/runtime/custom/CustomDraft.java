package org.compilebroker.client.runtime.custom;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.compilebroker.client.recipe.Setting;
import org.compilebroker.client.runtime.Draft;

/** A first recipe for a folder of compiled sources. The build is only suggested: a wrong one would be published. */
final class CustomDraft {
    private static final String SOURCE = ".*\\.(c|cc|cpp|cxx|h|hh|hpp|cu|cuh|[fF](90|95|03|08)?|inc)";
    private static final List<String> BUILD_FILES = List.of("Makefile", "CMakeLists.txt", "meson.build");

    private CustomDraft() {}

    static Draft of(List<String> files) {
        List<String> sources =
                files.stream().filter(file -> file.matches(SOURCE)).toList();
        List<String> patterns = Stream.concat(
                        sources.stream()
                                .map(file -> "**/*" + file.substring(file.lastIndexOf('.')))
                                .distinct()
                                .sorted(),
                        BUILD_FILES.stream().filter(files::contains))
                .toList();
        String compiler = compilerOf(patterns);
        Map<Setting, List<String>> settings = new EnumMap<>(Setting.class);
        if (!sources.isEmpty()) {
            settings.put(Setting.SOURCES, patterns);
            settings.put(Setting.VERSION, List.of(compiler + " --version"));
        }
        String build = files.contains("Makefile")
                ? "make PREFIX=\"$COMPILE_BROKER_CACHE\" install"
                : compiler + " -O3 -march=native "
                        + (sources.isEmpty() ? "main.c" : sources.get(0).replace("'", ""))
                        + " -o \"$COMPILE_BROKER_CACHE/program\"";
        return new Draft(
                sources.size(),
                settings,
                Map.of(
                        Setting.SOURCES, "[\"src\", \"Makefile\"]",
                        Setting.BUILD, "'" + build + "'",
                        Setting.VERSION, "\"cc --version\""));
    }

    private static String compilerOf(List<String> patterns) {
        if (patterns.contains("**/*.cu")) {
            return "nvcc";
        }
        if (patterns.stream().anyMatch(pattern -> pattern.matches(".*\\.[fF]\\d*"))) {
            return "gfortran";
        }
        return patterns.stream().anyMatch(pattern -> pattern.matches(".*\\.(cc|cpp|cxx)")) ? "c++" : "cc";
    }
}
