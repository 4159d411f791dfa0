package org.compilebroker.client.runtime.numba;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.compilebroker.client.artifact.Entry;
import org.compilebroker.client.artifact.Tree;
import org.compilebroker.client.node.Environment;
import org.compilebroker.key.Digest;
import org.compilebroker.key.Sources;

/** The Python files that replace Numba's cache. Each node runs its own copy, so no rank imports from shared storage. */
record Hook(Path installed) {
    static final String PROJECT_VARIABLE = "COMPILE_BROKER_HOOK_PROJECT";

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
        Path copy = Files.createDirectories(copyIn(folder));
        for (Entry entry : Tree.scan(installed, path -> !path.endsWith("__pycache__"))) {
            Path target = copy.resolve(entry.path());
            if (entry instanceof Entry.Folder) {
                Files.createDirectories(target);
            } else if (!Files.exists(target)) {
                Path partial = copy.resolve("partial");
                Files.copy(installed.resolve(entry.path()), partial, REPLACE_EXISTING);
                Files.move(partial, target, ATOMIC_MOVE);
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
