package org.compilebroker.probe;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.OptionalLong;

/** Reads {@code /proc} and {@code /sys}, where a file that is missing or hidden only means that nothing is known. */
final class KernelFiles {
    private KernelFiles() {}

    static String text(Path file) {
        // Copied, because readAllBytes trusts a size that these files do not have.
        try (InputStream in = new FileInputStream(file.toFile())) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            in.transferTo(bytes);
            return bytes.toString(UTF_8).strip();
        } catch (IOException e) {
            return "";
        }
    }

    static String[] lines(Path file) {
        return text(file).split("\n", -1);
    }

    /** The rest of the line that starts with {@code label}. */
    static String field(Path file, String label) {
        for (String line : lines(file)) {
            if (line.startsWith(label)) {
                return line.substring(label.length()).strip();
            }
        }
        return "";
    }

    static OptionalLong number(String text) {
        try {
            return OptionalLong.of(Long.parseLong(text.strip()));
        } catch (NumberFormatException e) {
            return OptionalLong.empty();
        }
    }
}
