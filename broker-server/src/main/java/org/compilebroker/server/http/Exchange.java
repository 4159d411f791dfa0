package org.compilebroker.server.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;

/** What one request holds from its head to the last byte of its reply. */
public final class Exchange {
    /** No more than a connection's own buffers, so heartbeats and claims need not queue for it. */
    private static final int UNCOUNTED_BYTES = 16 << 10;

    private final ByteBudget budget;
    private final Executor eventLoop;
    private final Holds holds;
    private final AtomicLong reservedBytes = new AtomicLong();
    private Runnable onHangUp = () -> {};

    Exchange(ByteBudget budget, Executor eventLoop, Holds holds) {
        this.holds = holds;
        this.budget = budget;
        this.eventLoop = eventLoop;
    }

    /**
     * Completes, on the event loop, when this many bytes may be held. Only one of body and reply may be large: an
     * exchange that waited while it held bytes could deadlock with others.
     */
    CompletableFuture<Void> reserve(long bytes) {
        if (bytes <= UNCOUNTED_BYTES) {
            return completedFuture(null);
        }
        return budget.take(bytes).thenRunAsync(() -> reservedBytes.addAndGet(bytes), eventLoop);
    }

    /** Its connection's. */
    Holds holds() {
        return holds;
    }

    void onHangUp(Runnable action) {
        onHangUp = action;
    }

    void hangUp() {
        onHangUp.run();
    }

    void end() {
        long bytes = reservedBytes.getAndSet(0);
        if (bytes > 0) {
            budget.giveBack(bytes);
        }
    }
}
