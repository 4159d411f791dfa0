package org.compilebroker.server.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.function.Consumer;
import org.compilebroker.client.artifact.Tree;
import org.rocksdb.RocksDBException;
import org.rocksdb.Status;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets a broker start on a store that RocksDB can no longer open. */
public final class Recovery {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

    private Recovery() {}

    /** As {@link RocksStore#open}, but a store whose own records are damaged gives way to an empty one. */
    public static RocksStore openOrReplace(Path folder, InstantSource clock, Consumer<String> notices)
            throws IOException {
        try {
            return RocksStore.open(folder, clock);
        } catch (StoreException e) {
            if (!(e.getCause() instanceof RocksDBException cause)
                    || cause.getStatus() == null
                    || cause.getStatus().getCode() != Status.Code.Corruption) {
                throw e;
            }
            Path aside = setAside(folder);
            LOG.error("The store is damaged, and is now {}: {}", aside, cause.getMessage());
            notices.accept("the store was damaged, so it starts empty. Its records are in " + aside
                    + ".\nJobs build their artifacts again. Tokens from `token create` and quotas must be made again.");
            return RocksStore.open(folder, clock);
        }
    }

    /** Without its chunks, whose space the new store needs. */
    private static Path setAside(Path folder) throws IOException {
        Path aside = folder.resolveSibling(folder.getFileName() + ".damaged");
        Tree.delete(aside);
        for (Path file : Tree.children(Files.move(folder, aside))) {
            if (file.toString().endsWith(".blob")) {
                Files.delete(file);
            }
        }
        return aside;
    }
}
