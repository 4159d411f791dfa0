package org.compilebroker.server.http;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.FileRegion;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import org.compilebroker.client.artifact.Chunk;
import org.compilebroker.client.protocol.Units;
import org.compilebroker.server.store.ChunkId;
import org.compilebroker.server.store.ChunkReader;
import org.compilebroker.server.store.Namespace;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies of popular chunks in plain files, which the kernel sends with no copy of its own. RocksDB's files cannot serve
 * for that, since it does not say where a value lies.
 *
 * <p>It is a queue of {@link SpoolFile}s, of which the oldest goes to make room. Nothing depends on it: whatever goes
 * wrong with a file, it is dropped and its chunks come from the store again.
 */
public final class Spool implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Spool.class);

    private static final int FILES = 16;
    private static final int MAX_WAITING = 64;
    private static final Duration IDLE = Duration.ofMinutes(10);

    private record Place(SpoolFile file, long position, int bytes) {}

    private final ChunkReader chunks;
    private final Executor writers;
    private final Path folder;
    private final long capacityBytes;

    private final Map<ChunkId, Place> places = new HashMap<>();
    private final Deque<SpoolFile> oldestFirst = new ArrayDeque<>();
    private final Set<SpoolFile> droppedButSending = new HashSet<>();
    private final Set<ChunkId> askedForOnce = new LinkedHashSet<>();
    private final Set<ChunkId> waiting = new LinkedHashSet<>();
    private boolean isWriting;
    private boolean isResting;
    private Duration unusedFor = Duration.ZERO;

    /** @param writers threads that may block on the disk, of which it takes one at a time */
    public Spool(ChunkReader chunks, Executor writers, Path folder, long capacityBytes) {
        this.chunks = chunks;
        this.writers = writers;
        this.folder = folder;
        this.capacityBytes = capacityBytes;
        chunks.onChunkChange(this::forget);
    }

    /** Whoever gets a region releases it. */
    synchronized Optional<FileRegion> borrow(ChunkId id) {
        Place place = places.get(id);
        if (place == null) {
            return Optional.empty();
        }
        unusedFor = Duration.ZERO;
        return Optional.of(place.file().region(place.position(), place.bytes(), () -> drop(place.file())));
    }

    /**
     * Hears of a chunk that was sent from memory, and copies it at the second request. It remembers about as many as it
     * has room for, so a download that is larger than that does not churn it.
     */
    synchronized void noteRequest(ChunkId id, int bytes) {
        if (bytes <= ReplyWriter.SLICE_BYTES || bytes > capacityBytes / FILES || places.containsKey(id)) {
            return;
        }
        if (!askedForOnce.remove(id)) {
            askedForOnce.add(id);
            if (askedForOnce.size() > capacityBytes / Chunk.TARGET_BYTES) {
                askedForOnce.remove(askedForOnce.iterator().next());
            }
        } else if (!isResting && waiting.size() < MAX_WAITING && waiting.add(id) && !isWriting) {
            isWriting = true;
            writers.execute(this::writeNext);
        }
    }

    private void writeNext() {
        Optional<ChunkId> next = nextToWrite();
        if (next.isEmpty()) {
            return;
        }
        try {
            write(next.get());
        } catch (IOException | UncheckedIOException e) {
            LOG.warn(
                    "The spool in {} rests for {} min, because it cannot be written: {}",
                    folder,
                    IDLE.toMinutes(),
                    e.toString());
            rest();
        } finally {
            stopWaitingFor(next.get());
            writers.execute(this::writeNext);
        }
    }

    private synchronized Optional<ChunkId> nextToWrite() {
        isWriting = !waiting.isEmpty();
        return waiting.stream().findFirst();
    }

    private synchronized void stopWaitingFor(ChunkId id) {
        waiting.remove(id);
    }

    private void write(ChunkId id) throws IOException {
        int bytes = chunks.chunkSize(id.namespace(), id.digest()).orElse(0);
        Optional<SpoolFile> file = bytes == 0 ? Optional.empty() : fileWithRoomFor(bytes);
        if (file.isEmpty()) {
            return;
        }
        try {
            copy(id, bytes, file.get());
        } finally {
            file.get().release();
        }
    }

    private void copy(ChunkId id, int bytes, SpoolFile file) throws IOException {
        ByteBuf buffer = UnpooledByteBufAllocator.DEFAULT.directBuffer(bytes, bytes);
        try {
            if (chunks.readUnverified(id, buffer.nioBuffer(0, bytes))) {
                enter(id, new Place(file, file.append(buffer.nioBuffer(0, bytes)), bytes));
            }
        } finally {
            buffer.release();
        }
    }

    /** Retained for the caller. Empty while slow clients hold on to the files that would make room. */
    private Optional<SpoolFile> fileWithRoomFor(int bytes) throws IOException {
        synchronized (this) {
            SpoolFile newest = oldestFirst.peekLast();
            if (newest != null && newest.bytes() + bytes <= capacityBytes / FILES) {
                newest.retain();
                return Optional.of(newest);
            }
            if (oldestFirst.size() == FILES) {
                drop(oldestFirst.getFirst());
            }
            droppedButSending.removeIf(file -> file.refCnt() == 0);
            if (oldestFirst.size() + droppedButSending.size() >= FILES) {
                return Optional.empty();
            }
        }
        if (isDiskShort()) {
            throw new IOException("its disk has less than " + Units.formatBytes(capacityBytes) + " free");
        }
        SpoolFile file = SpoolFile.in(folder);
        synchronized (this) {
            oldestFirst.add(file);
            file.retain();
        }
        return Optional.of(file);
    }

    private boolean isDiskShort() {
        return folder.toFile().getUsableSpace() < capacityBytes;
    }

    /** Unless the chunk has changed, or the file was dropped, while it was being written. */
    private synchronized void enter(ChunkId id, Place place) {
        if (waiting.contains(id) && oldestFirst.contains(place.file())) {
            places.put(id, place);
            unusedFor = Duration.ZERO;
        }
    }

    private synchronized void forget(ChunkId id) {
        places.remove(id);
        waiting.remove(id);
    }

    synchronized void forgetAllOf(Namespace namespace) {
        places.keySet().removeIf(id -> id.namespace().equals(namespace));
        waiting.removeIf(id -> id.namespace().equals(namespace));
    }

    private synchronized void drop(SpoolFile file) {
        if (oldestFirst.remove(file)) {
            places.values().removeIf(place -> place.file().equals(file));
            droppedButSending.add(file);
            file.release();
        }
    }

    /** Lets this much time pass. A spool gives its space back if nobody uses it, or others need that space. */
    public synchronized void age(Duration passed) {
        unusedFor = unusedFor.plus(passed);
        if (unusedFor.compareTo(IDLE) >= 0) {
            rest();
            isResting = false;
        } else if (!oldestFirst.isEmpty() && isDiskShort()) {
            rest();
        }
    }

    private synchronized void rest() {
        List.copyOf(oldestFirst).forEach(this::drop);
        waiting.clear();
        isResting = true;
        unusedFor = Duration.ZERO;
    }

    @Override
    public void close() {
        rest();
    }
}
