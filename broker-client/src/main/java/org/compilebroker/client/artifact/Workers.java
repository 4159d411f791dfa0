package org.compilebroker.client.artifact;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/** Works through an artifact's chunks on a few threads, each with one buffer, so memory stays flat. */
final class Workers {
    private static final int MAX_THREADS = 4;

    /** Each thread opens a TLS connection, which is only worth it with this many chunks to move. */
    private static final int CHUNKS_PER_THREAD = 4;

    interface Task {
        void run(int chunkIndex, byte[] buffer) throws IOException;
    }

    private Workers() {}

    /** Returns once every thread has ended. The first failure stops the rest, and is thrown. */
    static void forEachChunk(int chunks, int bufferBytes, Task task) throws IOException {
        AtomicInteger next = new AtomicInteger();
        AtomicReference<Throwable> failure = new AtomicReference<>();
        Runnable worker = () -> {
            try {
                byte[] buffer = new byte[bufferBytes];
                for (int i = next.getAndIncrement(); i < chunks && failure.get() == null; i = next.getAndIncrement()) {
                    task.run(i, buffer);
                }
            } catch (IOException | RuntimeException | Error e) {
                failure.compareAndSet(null, e);
            }
        };
        List<Thread> helpers = new ArrayList<>();
        for (int i = 1; i < Math.min(MAX_THREADS, chunks / CHUNKS_PER_THREAD); i++) {
            Thread helper = new Thread(worker, "chunks-" + i);
            helper.start();
            helpers.add(helper);
        }
        worker.run();
        join(helpers);
        if (failure.get() instanceof IOException e) {
            throw e;
        }
        if (failure.get() != null) {
            throw new IOException("a transfer failed: " + failure.get(), failure.get());
        }
    }

    private static void join(List<Thread> threads) throws InterruptedIOException {
        try {
            for (Thread thread : threads) {
                thread.join();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted during a transfer");
        }
    }
}
