package org.compilebroker.e2e;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** What the build ships. */
record Tarball(Path file) {
    static Tarball built() throws IOException {
        try (DirectoryStream<Path> found = Files.newDirectoryStream(Sandbox.HOME.getParent(), "*.tar.gz")) {
            return new Tarball(found.iterator().next());
        }
    }

    static void requireBundledJava() {
        Outside.require(Files.exists(Sandbox.HOME.resolve("lib/java")), "this JDK has no jlink or no jmods");
    }

    /** The one folder that it unpacks to. */
    String folderName() {
        return file.getFileName().toString().replace(".tar.gz", "");
    }

    String version() {
        return folderName().replace("compile-broker-", "");
    }

    /** Returns the install. */
    Path unpack(Node node, Project place) throws IOException {
        node.runProgram(place, "tar", "-xf", file.toString()).succeeded();
        return place.path(folderName());
    }
}
