package org.compilebroker.e2e;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Lays out the Numba examples as their users do. */
final class NumbaExamples {
    /** The name that the built tarball has beside an example's files. */
    static final String TARBALL = "compile-broker.tar.gz";

    private NumbaExamples() {}

    static Project copy(String example, Project folder) throws IOException {
        try (Stream<Path> built = Files.list(Sandbox.HOME.getParent())) {
            Path tarball = built.filter(file -> file.toString().endsWith(".tar.gz"))
                    .findAny()
                    .orElseThrow();
            Files.copy(tarball, folder.path(TARBALL));
        }
        return folder.withFilesOf(Sandbox.CHECKOUT.resolve("examples").resolve(example));
    }
}
