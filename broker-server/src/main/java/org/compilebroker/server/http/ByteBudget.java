package org.compilebroker.server.http;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A bound on the bytes that all connections together hold in memory. First come, first served. */
final class ByteBudget {
    private record Demand(long bytes, CompletableFuture<Void> granted) {}

    private final long capacityBytes;
    private final Queue<Demand> demands = new ArrayDeque<>();
    private long takenBytes;

    ByteBudget(long capacityBytes) {
        this.capacityBytes = capacityBytes;
    }

    /** Completes when the bytes are the caller's. More than the capacity is granted when nothing else is taken. */
    CompletableFuture<Void> take(long bytes) {
        Demand demand = new Demand(bytes, new CompletableFuture<>());
        synchronized (this) {
            demands.add(demand);
        }
        grantWhatFits();
        return demand.granted;
    }

    void giveBack(long bytes) {
        synchronized (this) {
            takenBytes -= bytes;
        }
        grantWhatFits();
    }

    private void grantWhatFits() {
        for (Demand demand = nextThatFits(); demand != null; demand = nextThatFits()) {
            demand.granted.complete(null);
        }
    }

    private synchronized @Nullable Demand nextThatFits() {
        Demand next = demands.peek();
        if (next == null || (takenBytes > 0 && takenBytes + next.bytes > capacityBytes)) {
            return null;
        }
        takenBytes += next.bytes;
        return demands.remove();
    }
}
