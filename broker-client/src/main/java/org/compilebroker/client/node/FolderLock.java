package org.compilebroker.client.node;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.compilebroker.key.Digest;

/**
 * The right to change one cache folder, which ends with the process. It is one byte of a file that all folders share,
 * so that it outlives a folder's deletion. Closing a file drops all of a process's locks on it: hold one at a time.
 */
public final class FolderLock implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(50);

    private final FileChannel channel;

    private FolderLock(FileChannel channel) {
        this.channel = channel;
    }

    /** Empty if another process still has it after {@code patience}. */
    public static Optional<FolderLock> acquire(Path folder, Duration patience) throws IOException {
        long position =
                ByteBuffer.wrap(Digest.of(folder.getFileName().toString()).toBytes())
                                .getLong()
                        >>> 2;
        FileChannel channel = FileChannel.open(folder.resolveSibling("lock"), CREATE, WRITE);
        long start = System.nanoTime();
        while (channel.tryLock(position, 1, false) == null) {
            if (System.nanoTime() - start >= patience.toNanos()) {
                channel.close();
                return Optional.empty();
            }
            LockSupport.parkNanos(POLL.toNanos());
        }
        return Optional.of(new FolderLock(channel));
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
