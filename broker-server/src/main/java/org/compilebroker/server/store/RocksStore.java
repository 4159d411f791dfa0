package org.compilebroker.server.store;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.compilebroker.client.artifact.Chunk;
import org.compilebroker.client.protocol.Commit;
import org.compilebroker.client.protocol.JsonObject;
import org.compilebroker.client.protocol.MalformedMessageException;
import org.compilebroker.key.Digest;
import org.compilebroker.key.Section;
import org.rocksdb.RocksDBException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The store in RocksDB. Every write holds this object's lock, because each reads and then changes the counts in {@link
 * ChunkUse}; RocksDB would queue them for its one log anyway. Reads take no lock.
 */
public final class RocksStore implements Store, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RocksStore.class);
    private static final byte[] EPOCH = "epoch".getBytes(US_ASCII);
    private static final byte[] NOTHING = {};

    private final Database database;
    private final long epoch;
    private final Map<ArtifactId, Artifact> index = new ConcurrentHashMap<>();

    private RocksStore(Database database) throws RocksDBException {
        this.database = database;
        try (Database.Batch batch = database.newBatch()) {
            epoch = 1
                    + database.get(Table.DEFAULT, EPOCH)
                            .map(bytes -> ByteBuffer.wrap(bytes).getLong())
                            .orElse(0L);
            batch.put(
                    Table.DEFAULT,
                    EPOCH,
                    ByteBuffer.allocate(Long.BYTES).putLong(epoch).array());
            batch.writeAndSync();
            database.scan(Table.ARTIFACTS, NOTHING, (row, json) -> addToIndex(json));
        } catch (RocksDBException e) {
            database.close();
            throw e;
        }
    }

    /** Opens the store in {@code folder}, or makes one. The caller sees to it that no other broker has it open. */
    public static RocksStore open(Path folder) throws IOException {
        NativeLibraries.load(Files.createDirectories(folder));
        try {
            return new RocksStore(new Database(folder));
        } catch (RocksDBException e) {
            throw new StoreException("cannot open the store in " + folder, e);
        }
    }

    private void addToIndex(byte[] json) {
        try {
            Artifact artifact = Artifact.fromJson(JsonObject.parse(json));
            index.put(artifact.id(), artifact);
        } catch (MalformedMessageException e) {
            LOG.warn("An artifact's record is damaged, so it will be built again: {}", e.getMessage());
        }
    }

    @Override
    public long epoch() {
        return epoch;
    }

    @Override
    public Optional<Artifact> find(ArtifactId id) {
        return Optional.ofNullable(index.get(id));
    }

    @Override
    public Stream<Artifact> artifacts() {
        return index.values().stream();
    }

    @Override
    public Optional<Map<String, Section>> parts(ArtifactId id) {
        try {
            Optional<byte[]> json = database.get(Table.PARTS, Table.row(id));
            return json.isEmpty() ? Optional.empty() : Optional.of(Commit.partsFromJson(JsonObject.parse(json.get())));
        } catch (RocksDBException | MalformedMessageException e) {
            LOG.warn("The parts of {} are unreadable: {}", id, e.getMessage());
            return Optional.empty();
        }
    }

    @Override
    public synchronized void putChunk(Namespace namespace, Chunk chunk) throws StoreException {
        byte[] row = Table.row(namespace, chunk.id());
        try (Database.Batch batch = database.newBatch()) {
            ChunkUse use = useOf(row).orElse(ChunkUse.NONE).uploaded(chunk.stored().length, Instant.now());
            batch.put(Table.CHUNKS, row, chunk.stored());
            batch.put(Table.USES, row, use.toBytes());
            batch.write();
        } catch (RocksDBException e) {
            throw new StoreException("cannot store chunk " + chunk.id().abbreviated(), e);
        }
    }

    @Override
    public OptionalInt chunkSize(Namespace namespace, Digest id) {
        return read(Table.USES, namespace, id).stream()
                .mapToInt(use -> ChunkUse.fromBytes(use).storedBytes())
                .findAny();
    }

    @Override
    public Optional<byte[]> readChunk(Namespace namespace, Digest id) {
        return read(Table.CHUNKS, namespace, id);
    }

    private Optional<byte[]> read(Table table, Namespace namespace, Digest chunk) {
        try {
            return database.get(table, Table.row(namespace, chunk));
        } catch (RocksDBException e) {
            LOG.warn("Chunk {}/{} is unreadable: {}", namespace, chunk.abbreviated(), e.getMessage());
            return Optional.empty();
        }
    }

    @Override
    public boolean create(Artifact artifact, List<Digest> uploads, Map<String, Section> parts) throws StoreException {
        return write(artifact, uploads, Optional.of(Commit.partsToJson(parts).toBytes()));
    }

    @Override
    public boolean update(Artifact artifact, List<Digest> uploads) throws StoreException {
        return write(artifact, uploads, Optional.empty());
    }

    private synchronized boolean write(Artifact artifact, List<Digest> uploads, Optional<byte[]> parts)
            throws StoreException {
        ArtifactId id = artifact.id();
        Map<Digest, Integer> timesUploaded = new HashMap<>();
        uploads.forEach(chunk -> timesUploaded.merge(chunk, 1, Integer::sum));
        try (Database.Batch batch = database.newBatch()) {
            for (Map.Entry<Digest, Integer> upload : timesUploaded.entrySet()) {
                if (!hold(id, upload.getKey(), upload.getValue(), batch)) {
                    return false;
                }
            }
            if (parts.isPresent()) {
                batch.put(Table.PARTS, Table.row(id), parts.get());
            }
            batch.put(Table.ARTIFACTS, Table.row(id), artifact.toJson().toBytes());
            batch.writeAndSync();
        } catch (RocksDBException e) {
            throw new StoreException("cannot store artifact " + id, e);
        }
        index.put(id, artifact);
        return true;
    }

    private boolean hold(ArtifactId id, Digest chunk, int uploads, Database.Batch batch) throws RocksDBException {
        byte[] row = Table.row(id.namespace(), chunk);
        Optional<ChunkUse> use = useOf(row);
        if (use.isEmpty()) {
            return false;
        }
        byte[] holding = Table.row(id.namespace(), id.key().digest(), chunk);
        int newHolders = database.get(Table.HOLDINGS, holding).isPresent() ? 0 : 1;
        batch.put(Table.HOLDINGS, holding, NOTHING);
        batch.put(
                Table.USES,
                row,
                use.get()
                        .withUploadsTaken(uploads)
                        .withHoldersChangedBy(newHolders)
                        .toBytes());
        return true;
    }

    @Override
    public boolean remove(ArtifactId id) throws StoreException {
        if (!index.containsKey(id)) {
            return false;
        }
        erase(id);
        try {
            database.compact(Table.CHUNKS);
        } catch (RocksDBException e) {
            LOG.warn("The space of {} is not given back yet: {}", id, e.getMessage());
        }
        return true;
    }

    private synchronized void erase(ArtifactId id) throws StoreException {
        try (Database.Batch batch = database.newBatch()) {
            List<byte[]> holdings = new ArrayList<>();
            database.scan(Table.HOLDINGS, Table.row(id), (row, nothing) -> holdings.add(row));
            for (byte[] holding : holdings) {
                batch.delete(Table.HOLDINGS, holding);
                letGo(Table.row(id.namespace(), Table.lastDigestOf(holding)), batch);
            }
            batch.delete(Table.PARTS, Table.row(id));
            batch.delete(Table.ARTIFACTS, Table.row(id));
            batch.writeAndSync();
        } catch (RocksDBException e) {
            throw new StoreException("cannot remove artifact " + id, e);
        }
        index.remove(id);
    }

    private void letGo(byte[] chunkRow, Database.Batch batch) throws RocksDBException {
        ChunkUse use = useOf(chunkRow).orElse(ChunkUse.NONE).withHoldersChangedBy(-1);
        if (use.isNeeded()) {
            batch.put(Table.USES, chunkRow, use.toBytes());
        } else {
            batch.delete(Table.USES, chunkRow);
            batch.delete(Table.CHUNKS, chunkRow);
        }
    }

    private Optional<ChunkUse> useOf(byte[] chunkRow) throws RocksDBException {
        return database.get(Table.USES, chunkRow).map(ChunkUse::fromBytes);
    }

    /** No other call may be under way or follow: RocksDB would crash the process. */
    @Override
    public void close() {
        database.close();
    }
}
