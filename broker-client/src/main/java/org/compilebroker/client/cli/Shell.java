package org.compilebroker.client.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Locale;
import org.compilebroker.client.text.Spelling;

/** The dialects that {@code env} speaks. */
enum Shell {
    SH,
    TCSH,
    FISH;

    static Shell named(String name) throws UsageException {
        return switch (name.substring(name.lastIndexOf('/') + 1).toLowerCase(Locale.ROOT)) {
            case "sh", "bash", "zsh", "dash", "ksh" -> SH;
            case "tcsh", "csh" -> TCSH;
            case "fish" -> FISH;
            default ->
                throw new UsageException(
                        "--shell: there is no shell '" + name + "'.",
                        Spelling.advice(name, List.of("tcsh", "fish", "sh")));
        };
    }

    /** Ends in a semicolon, because an unquoted substitution joins lines. */
    String export(String name, String value) {
        return switch (this) {
            case SH -> "export " + name + "=" + quote(value) + ";";
            case TCSH -> "setenv " + name + " " + quote(value) + ";";
            case FISH -> "set -gx " + name + " " + quote(value) + ";";
        };
    }

    String quote(String text) {
        String escaped = switch (this) {
            case SH -> text.replace("'", "'\\''");
            case TCSH -> text.replace("'", "'\\''").replace("!", "\\!");
            case FISH -> text.replace("\\", "\\\\").replace("'", "\\'");
        };
        return "'" + escaped + "'";
    }

    /** Writes bash for the launcher. It is in braces, so that bash runs none of a file that was cut. */
    static void install(Path file, CharSequence bash) throws IOException {
        Path folder =
                Files.createDirectories(file.resolveSibling("")); // A long build gives a cleaner time to delete it.
        Path partial = Files.writeString(folder.resolve("partial"), "{\n" + bash + "}\n");
        Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
    }
}
