package org.compilebroker.client.runtime;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Tells a program that has started early when its cache is ready. The program waits for the lock on a file. If the file
 * is still there by then, the fetch has failed or was killed, and the program does without the cache.
 */
public final class PendingFetch implements AutoCloseable {
    private final Path file;
    private final FileChannel locked;

    private PendingFetch(Path file, FileChannel locked) {
        this.file = file;
        this.locked = locked;
    }

    public static PendingFetch begin(RunFolder run) throws IOException {
        FileChannel channel = FileChannel.open(run.fetching(), CREATE, WRITE);
        channel.lock();
        return new PendingFetch(run.fetching(), channel);
    }

    public void succeed() throws IOException {
        Files.deleteIfExists(file);
    }

    @Override
    public void close() throws IOException {
        locked.close();
    }
}
