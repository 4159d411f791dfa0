package org.compilebroker.client.runtime.numba;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.compilebroker.client.artifact.Tree;
import org.compilebroker.client.node.Environment;
import org.compilebroker.key.Digest;
import org.compilebroker.key.Sources;

/** The Python files that replace Numba's cache. Each node runs its own copy, so no rank imports from shared storage. */
record Hook(Path installed) {
    static final String PROJECT_VARIABLE = "COMPILE_BROKER_HOOK_PROJECT";

    private static final String PACKAGE = "compile_broker_hook";
    private static final String COPY = ".*/compile-broker-\\d+(\\.\\w+)?/[-0-9a-f]+/hook";

    static Path copyIn(Path folder) {
        return folder.resolve("hook");
    }

    /** {@code PYTHONPATH} without the copies that an earlier {@code env} or {@code run} put there. */
    static List<String> usersPythonPath(Environment environment) {
        List<String> entries = new ArrayList<>();
        String path = environment.get("PYTHONPATH").orElse("");
        for (String entry : path.isEmpty() ? new String[0] : path.split(":", -1)) {
            if (!entry.matches(COPY)) {
                entries.add(entry);
            }
        }
        return entries;
    }

    /** Part of the key, because one hook cannot read another's entries. */
    Digest digest() throws IOException {
        return Sources.find(installed, List.of("**/*.py"), path -> false).hash().digest();
    }

    /** Adds whichever files the copy lacks. */
    void copyTo(Path folder) throws IOException {
        copy(installed, copyIn(folder));
    }

    /** Goes by names alone, as every look at the install is a call to the shared filesystem. */
    private static void copy(Path from, Path to) throws IOException {
        Files.createDirectories(to);
        for (Path source : Tree.children(from)) {
            String name = source.getFileName().toString();
            if (name.equals(PACKAGE)) {
                copy(source, to.resolve(name));
            } else if (name.endsWith(".py") && !Files.exists(to.resolve(name))) {
                Files.move(
                        Files.write(to.resolve("partial"), Files.readAllBytes(source)), to.resolve(name), ATOMIC_MOVE);
            }
        }
    }

    /** Whether a file is one that the hook has finished, and still starts with the SHA-256 of its rest. */
    static boolean isSoundEntry(Path file) {
        if (!file.toString().endsWith(".nbe") || !Files.isRegularFile(file, NOFOLLOW_LINKS)) {
            return false;
        }
        try {
            byte[] bytes = Files.readAllBytes(file);
            return bytes.length > Digest.BYTES
                    && Digest.of(Arrays.copyOfRange(bytes, Digest.BYTES, bytes.length))
                            .equals(Digest.fromBytes(Arrays.copyOf(bytes, Digest.BYTES)));
        } catch (IOException e) {
            return false;
        }
    }
}
