package org.compilebroker.server.cli;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import java.util.Set;
import org.compilebroker.client.protocol.JsonObject;

/** Small files that only their owner can read, and that a reader sees whole or not at all. */
final class PrivateFiles {
    static final Set<PosixFilePermission> FOLDER_MODE = PosixFilePermissions.fromString("rwx------");

    private static final int MAX_BYTES = 1 << 20;

    private PrivateFiles() {}

    static void createFolders(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            FileAttribute<?> mode = PosixFilePermissions.asFileAttribute(FOLDER_MODE);
            Files.createDirectories(folder, mode);
        }
    }

    static Optional<byte[]> read(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return Optional.of(in.readNBytes(MAX_BYTES));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    /** Write, sync, rename. */
    static void replace(Path file, JsonObject json) throws IOException {
        replace(file, json, true);
    }

    /** For a file that is worthless after the host's crash, and must not wait for a busy disk. */
    static void replaceUnsynced(Path file, JsonObject json) throws IOException {
        replace(file, json, false);
    }

    private static void replace(Path file, JsonObject json, boolean sync) throws IOException {
        // A temporary file has mode 600 from its first moment.
        Path draft = Files.createTempFile(file.getParent(), "." + file.getFileName(), ".tmp");
        try {
            Files.writeString(draft, json + "\n", sync ? StandardOpenOption.SYNC : StandardOpenOption.WRITE);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }
}
