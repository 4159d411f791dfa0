package org.compilebroker.server.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import org.compilebroker.client.protocol.JsonObject;
import org.compilebroker.client.protocol.MalformedMessageException;
import org.rocksdb.RocksDBException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A small map that outlives the broker, such as its tokens or its totals. It lives in memory, so no method but {@link
 * #save} touches the disk. Safe for any number of threads.
 */
public final class Notebook<T> {
    private static final Logger LOG = LoggerFactory.getLogger(Notebook.class);

    public interface Reader<T> {
        T read(JsonObject json) throws MalformedMessageException;
    }

    private final Database database;
    private final String prefix;
    private final Function<T, JsonObject> writer;
    private final NavigableMap<String, T> pages = new ConcurrentSkipListMap<>();
    private final Set<String> unsaved = ConcurrentHashMap.newKeySet();

    Notebook(Database database, String name, Reader<T> reader, Function<T, JsonObject> writer) throws RocksDBException {
        this.database = database;
        this.prefix = name + "/";
        this.writer = writer;
        database.scan(Table.NOTES, prefix.getBytes(UTF_8), (row, json) -> {
            try {
                pages.put(new String(row, UTF_8).substring(prefix.length()), reader.read(JsonObject.parse(json)));
            } catch (MalformedMessageException e) {
                LOG.warn("One of the {} is damaged, and is left out: {}", name, e.getMessage());
            }
        });
    }

    public Optional<T> get(String name) {
        return Optional.ofNullable(pages.get(name));
    }

    /** A live view, in the order of the names. */
    public NavigableMap<String, T> pages() {
        return Collections.unmodifiableNavigableMap(pages);
    }

    public void put(String name, T page) {
        pages.put(name, page);
        unsaved.add(name);
    }

    /** Puts the page, or combines it with the one that has this name, atomically. */
    public void merge(String name, T page, BinaryOperator<T> combine) {
        pages.merge(name, page, combine);
        unsaved.add(name);
    }

    public void remove(String name) {
        if (pages.remove(name) != null) {
            unsaved.add(name);
        }
    }

    /** Makes every change durable. After a failure they stay in force, and the next save tries again. */
    public void save() throws StoreException {
        write(true);
    }

    synchronized void write(boolean sync) throws StoreException {
        List<String> names = List.copyOf(unsaved);
        if (names.isEmpty() && !sync) {
            return;
        }
        try (Database.Batch batch = database.newBatch()) {
            for (String name : names) {
                unsaved.remove(name);
                T page = pages.get(name);
                byte[] row = (prefix + name).getBytes(UTF_8);
                if (page == null) {
                    batch.delete(Table.NOTES, row);
                } else {
                    batch.put(Table.NOTES, row, writer.apply(page).toBytes());
                }
            }
            if (sync) {
                batch.writeAndSync();
            } else {
                batch.write();
            }
        } catch (RocksDBException e) {
            unsaved.addAll(names);
            throw new StoreException("cannot save " + prefix, e);
        }
    }
}
