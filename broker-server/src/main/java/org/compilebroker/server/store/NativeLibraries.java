package org.compilebroker.server.store;

import static java.util.Objects.requireNonNull;

import com.github.luben.zstd.util.Native;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.RocksDB;

/** Loads RocksDB and zstd, which by themselves would unpack into {@code /tmp}, and stay there after a kill. */
final class NativeLibraries {
    private NativeLibraries() {}

    /** Unpacks into the first place that allows execution, and deletes the files as soon as they are mapped. */
    static synchronized void load(Path preferredPlace) throws StoreException {
        Throwable firstFailure = null;
        for (Path place : List.of(preferredPlace, Path.of(System.getProperty("java.io.tmpdir")), Path.of("/dev/shm"))) {
            try {
                loadThrough(Files.createTempDirectory(place, "compile-broker-natives"));
                return;
            } catch (IOException | RuntimeException | LinkageError e) {
                firstFailure = firstFailure == null ? e : firstFailure;
            }
        }
        throw new StoreException(
                "cannot load native libraries from " + preferredPlace + ", the temporary folder or /dev/shm",
                requireNonNull(firstFailure));
    }

    private static void loadThrough(Path folder) throws IOException {
        try {
            NativeLibraryLoader.getInstance().loadLibrary(folder.toString());
            RocksDB.loadLibrary();
            Native.load(folder.toFile());
        } finally {
            // Failures are ignored: NFS keeps a hidden name for a file that is mapped.
            try (Stream<Path> files = Files.list(folder)) {
                files.forEach(file -> file.toFile().delete());
            }
            folder.toFile().delete();
        }
    }
}
