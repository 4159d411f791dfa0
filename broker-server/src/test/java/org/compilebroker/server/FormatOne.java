package org.compilebroker.server;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What a release of format 1 wrote and said. Later releases add fixtures of their own, and never change these. */
public final class FormatOne {
    private FormatOne() {}

    /** A data folder without an identity, copied to {@code folder}. */
    public static Path copyDataTo(Path folder) throws IOException {
        Path data = resource("data");
        try (Stream<Path> files = Files.walk(data)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Path copy = folder.resolve(data.relativize(file));
                Files.createDirectories(copy.getParent());
                Files.copy(file, copy);
            }
        }
        return folder;
    }

    /** Lines that alternate: {@code METHOD PATH BODY}, then {@code STATUS BODY}. A body is JSON, or else Base64. */
    static List<String> exchange() throws IOException {
        return Files.readAllLines(resource("exchange.txt"));
    }

    private static Path resource(String name) throws IOException {
        try {
            return Path.of(FormatOne.class.getResource("/format-1/" + name).toURI());
        } catch (URISyntaxException e) {
            throw new IOException(e);
        }
    }
}
