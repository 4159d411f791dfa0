package org.compilebroker.client.node;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.compilebroker.key.Digest;

/**
 * The right to change one cache folder, which ends with the process. It is one byte of a file that all folders share,
 * so that it outlives a folder's deletion. That file stays open, as closing it would drop all of this process's locks.
 */
public final class FolderLock implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(50);

    private static final Map<Path, FileChannel> FILES = new HashMap<>();

    private final FileLock lock;

    private FolderLock(FileLock lock) {
        this.lock = lock;
    }

    /** Empty if another process still has it after {@code patience}. */
    public static Optional<FolderLock> acquire(Path folder, Duration patience) throws IOException {
        long position =
                ByteBuffer.wrap(Digest.of(folder.getFileName().toString()).toBytes())
                                .getLong()
                        >>> 2;
        FileChannel channel = open(folder.resolveSibling("lock"));
        long start = System.nanoTime();
        FileLock lock = channel.tryLock(position, 1, false);
        while (lock == null && System.nanoTime() - start < patience.toNanos()) {
            LockSupport.parkNanos(POLL.toNanos());
            lock = channel.tryLock(position, 1, false);
        }
        return lock == null ? Optional.empty() : Optional.of(new FolderLock(lock));
    }

    private static synchronized FileChannel open(Path file) throws IOException {
        FileChannel channel = FILES.get(file);
        if (channel == null) {
            channel = FileChannel.open(file, CREATE, WRITE);
            FILES.put(file, channel);
        }
        return channel;
    }

    @Override
    public void close() throws IOException {
        lock.release();
    }
}
