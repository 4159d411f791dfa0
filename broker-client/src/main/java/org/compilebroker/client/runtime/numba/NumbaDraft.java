package org.compilebroker.client.runtime.numba;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.compilebroker.client.recipe.Setting;
import org.compilebroker.client.runtime.Draft;

/** A first recipe for a folder of Python. */
final class NumbaDraft {
    private static final Pattern IMPORTS_NUMBA = Pattern.compile("(?m)^\\s*(import|from)\\s+numba\\b");
    private static final Pattern JITS = Pattern.compile("@(\\w+\\.)?(n?jit|(gu)?vectorize)\\b");
    private static final Pattern CACHES = Pattern.compile("cache\\s*=\\s*True");

    private NumbaDraft() {}

    static Draft of(Path folder, List<String> files) throws IOException {
        List<String> modules =
                files.stream().filter(file -> file.endsWith(".py")).toList();
        boolean importsNumba = false;
        boolean jits = false;
        boolean caches = false;
        for (String module : modules) {
            String text = Files.readString(folder.resolve(module), ISO_8859_1);
            importsNumba |= IMPORTS_NUMBA.matcher(text).find();
            jits |= JITS.matcher(text).find();
            caches |= CACHES.matcher(text).find();
        }
        Map<Setting, List<String>> settings = new EnumMap<>(Setting.class);
        modules.stream()
                .filter(module -> module.matches("warm_?up\\.py|precompile\\.py"))
                .findFirst()
                .ifPresent(module -> settings.put(Setting.BUILD, List.of("python " + module)));
        if (jits && !caches) {
            // Without it, nothing in this project would be shared.
            settings.put(Setting.CACHE_ALL, List.of("true"));
        }
        return new Draft(
                importsNumba ? Draft.CERTAIN + modules.size() : modules.size(),
                settings,
                Map.of(
                        Setting.SOURCES, "[\"**/*.py\"]",
                        Setting.BUILD, "\"python warmup.py\"",
                        Setting.INTERPRETER, "\"python\"",
                        Setting.CACHE_ALL, "true"));
    }
}
