package org.compilebroker.client.runtime.numba;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.runtime.jit.Variables;
import org.compilebroker.key.Digest;

/** Numba's configuration, less what is known not to shape code, so that a setting that a later Numba adds is safe. */
final class NumbaSettings {
    private static final String PREFIX = "NUMBA_";
    private static final String FILE = ".numba_config.yaml";
    private static final String SIMPLE_LINE = "\\w+\\s*:.*";

    /** The same words as in the hook's {@code settings.py}. */
    private static final Set<String> IRRELEVANT_WORDS =
            Set.of("CACHE", "CUDA", "THREADS", "THREADING", "GDB", "HTML", "CHROME", "COLOR");

    private NumbaSettings() {}

    static Map<String, String> read(Environment environment) throws IOException {
        Map<String, String> settings = new Variables(environment)
                .startingWith(PREFIX, IRRELEVANT_WORDS)
                .settings();
        // Numba looks in the working directory alone.
        Path file = environment.workingDirectory().resolve(FILE);
        String lines = Files.isRegularFile(file) ? linesThatShapeCode(file) : "";
        if (!lines.isEmpty()) {
            settings.put(FILE, Digest.of(lines).toString());
        }
        return settings;
    }

    private static String linesThatShapeCode(Path file) throws IOException {
        StringBuilder kept = new StringBuilder();
        for (String line : Files.readAllLines(file, ISO_8859_1)) {
            boolean irrelevant = line.matches(SIMPLE_LINE)
                    && !shapesCode(line.substring(0, line.indexOf(':')).strip());
            if (!irrelevant && !line.isBlank() && !line.startsWith("#")) {
                kept.append(line.stripTrailing()).append('\n');
            }
        }
        return kept.toString();
    }

    private static boolean shapesCode(String name) {
        return Collections.disjoint(
                IRRELEVANT_WORDS, List.of(name.toUpperCase(Locale.ROOT).split("_")));
    }
}
