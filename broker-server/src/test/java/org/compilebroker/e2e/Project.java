package org.compilebroker.e2e;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;

/** A folder of sources, where commands run. */
record Project(Path folder) {
    Path path(String name) {
        return folder.resolve(name);
    }

    Project write(String name, String text) throws IOException {
        Files.createDirectories(path(name).getParent());
        Files.writeString(path(name), text);
        return this;
    }

    Project writeScript(String name, String text) throws IOException {
        write(name, text);
        Files.setPosixFilePermissions(path(name), PosixFilePermissions.fromString("rwxr-xr-x"));
        return this;
    }

    /** Copies in a folder of {@code src/test/workloads}. */
    Project withWorkload(String name) throws IOException {
        return withFilesOf(Sandbox.CHECKOUT.resolve("broker-server/src/test/workloads/" + name));
    }

    /** The copies have new mtimes. */
    Project withFilesOf(Path source) throws IOException {
        try (Stream<Path> tree = Files.walk(source)) {
            for (Path file : tree.filter(Files::isRegularFile).toList()) {
                Path copy = folder.resolve(source.relativize(file));
                Files.createDirectories(copy.getParent());
                Files.copy(file, copy);
            }
        }
        return this;
    }
}
