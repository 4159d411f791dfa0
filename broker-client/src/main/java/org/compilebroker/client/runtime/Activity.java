package org.compilebroker.client.runtime;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.compilebroker.client.artifact.Tree;
import org.compilebroker.client.node.Processes;

/** A folder of empty files, through which a program that compiles on demand says what it is doing. */
public record Activity(Path folder) {
    private static final String COMPILING = "compiling.";

    /** A folder that starts empty for each rank. The launcher puts the rank's pid in place of the last name. */
    public Path emptyForEachRank() {
        return folder.resolve("@pid@");
    }

    /** Whether any process has picked up the client's variables. */
    public boolean wasLoaded() {
        return Files.exists(folder.resolve("loaded"));
    }

    /** A value that changes as a program imports modules, and is 0 before it has started. */
    public long lastImport() {
        return folder.resolve("loaded").toFile().lastModified();
    }

    /** Whether the program has imported something that is there to compile. */
    public boolean hasImportedACompiler() {
        return Files.exists(folder.resolve("expected"));
    }

    /**
     * Speaks for a program that does not report.
     *
     * @param maySave whether the launcher is to start a JVM that watches its cache
     */
    public void standIn(boolean maySave) throws IOException {
        Files.writeString(folder.resolve("loaded"), "");
        if (maySave) {
            Files.writeString(folder.resolve("saved"), "");
        }
    }

    /** Whether the runtime is a version that the client cannot cache for. The program has told the user. */
    public boolean isUnsupported() {
        return Files.exists(folder.resolve("unsupported"));
    }

    public boolean isCompiling() throws IOException {
        for (Path file : Tree.children(folder)) {
            String name = file.getFileName().toString();
            if (name.startsWith(COMPILING) && Processes.isAlive(name.substring(COMPILING.length()))) {
                return true;
            }
        }
        return false;
    }

    /** A value that changes whenever a compilation ends, and is 0 before the first. */
    public long lastCompilation() {
        return folder.resolve("compiled").toFile().lastModified();
    }

    /** Whether a file was added to the cache since the last call. */
    public boolean takeSaved() throws IOException {
        return Files.deleteIfExists(folder.resolve("saved"));
    }
}
