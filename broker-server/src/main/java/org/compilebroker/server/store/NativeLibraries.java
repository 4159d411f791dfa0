package org.compilebroker.server.store;

import com.github.luben.zstd.util.Native;
import java.io.IOException;
import org.rocksdb.RocksDB;
import org.rocksdb.util.Environment;

/** Loads RocksDB and zstd, from where the launcher points them, so that a host that cannot says why at the start. */
final class NativeLibraries {
    private NativeLibraries() {}

    static void load() throws IOException {
        try {
            if (RocksDB.class.getResource("/" + Environment.getJniLibraryFileName("rocksdb")) == null) {
                // An install's jar has no natives, and RocksDB would report that in place of the loader's complaint.
                System.loadLibrary("rocksdbjni");
            }
            RocksDB.loadLibrary();
            Native.load();
        } catch (RuntimeException | LinkageError e) {
            throw new IOException(
                    "this host cannot load the store's native libraries: " + e.getMessage()
                            + "\nRun the broker on a host with glibc and the libstdc++ of GCC 6 or later,"
                            + " or name the folder of such a libstdc++ in LD_LIBRARY_PATH.",
                    e);
        }
    }
}
