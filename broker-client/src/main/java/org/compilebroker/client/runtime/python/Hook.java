package org.compilebroker.client.runtime.python;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.compilebroker.client.artifact.Tree;
import org.compilebroker.client.node.Environment;

/** The Python files that make each compiler's cache safe to share. Each node has a copy, to spare shared storage. */
record Hook(Path archive) {
    /** The folder of {@code sitecustomize.py}, for a Python that does not find it on {@code PYTHONPATH}. */
    static final String VARIABLE = "COMPILE_BROKER_HOOK";

    static final String PROJECT_VARIABLE = "COMPILE_BROKER_HOOK_PROJECT";

    private static final String PACKAGE = "compile_broker_hook";
    private static final String COPY = ".*/compile-broker-\\d+(\\.\\w+)?/([-0-9a-f]+/hook|steps/.*/site)";

    static Path copyIn(Path folder) {
        return folder.resolve("hook");
    }

    /** {@code PYTHONPATH} without the copies that an earlier {@code env} or {@code run} put there. */
    static List<String> usersPythonPath(Environment environment) {
        List<String> entries = new ArrayList<>();
        String path = environment.get("PYTHONPATH").orElse("");
        for (String entry : path.isEmpty() ? new String[0] : path.split(":", -1)) {
            boolean isAnInstalls =
                    entry.endsWith("/lib/python/site") && Files.exists(Path.of(entry, "compile_broker_attach.py"));
            if (!entry.matches(COPY) && !isAnInstalls) {
                entries.add(entry);
            }
        }
        return entries;
    }

    /** Part of the key, because one hook cannot read another's entries. The build has put it first in the archive. */
    String digest() throws IOException {
        try (ZipInputStream zip = new ZipInputStream(Files.newInputStream(archive))) {
            if (zip.getNextEntry() == null) {
                throw new IOException(archive + " is damaged.\nInstall compile-broker again.");
            }
            return new String(zip.readAllBytes(), ISO_8859_1);
        }
    }

    /** Copies it, unless the copy is as long as it was when it was made: a crash or a cleaner may have cut it. */
    void copyTo(Path folder) throws IOException {
        Path copy = copyIn(folder);
        Path size = copy.resolve("size");
        if (Files.exists(size) && Files.readString(size, ISO_8859_1).equals(String.valueOf(bytesIn(copy)))) {
            return;
        }
        Files.createDirectories(copy.resolve(PACKAGE));
        long bytes = 0;
        try (ZipInputStream zip = new ZipInputStream(new ByteArrayInputStream(Files.readAllBytes(archive)))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                // Not cut first, since a running program may be reading one that is whole.
                try (RandomAccessFile file =
                        new RandomAccessFile(copy.resolve(entry.getName()).toFile(), "rw")) {
                    byte[] content = zip.readAllBytes();
                    file.write(content);
                    file.setLength(content.length);
                    bytes += content.length;
                }
            }
        }
        Files.writeString(size, String.valueOf(bytes));
    }

    private static long bytesIn(Path folder) throws IOException {
        long bytes = 0;
        for (Path file : Tree.children(folder)) {
            if (file.endsWith(PACKAGE)) {
                bytes += bytesIn(file);
            } else if (file.toString().endsWith(".py") || file.endsWith("digest")) {
                bytes += Files.size(file);
            }
        }
        return bytes;
    }
}
