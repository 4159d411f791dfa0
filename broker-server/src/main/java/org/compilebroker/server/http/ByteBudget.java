package org.compilebroker.server.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A bound on the bytes that all connections together hold in memory. First come, first served. */
final class ByteBudget {
    /** The demand has waited too long, and nothing was taken. */
    static final class BusyException extends Exception {
        private static final long serialVersionUID = 1;

        private BusyException() {
            super(null, null, false, false);
        }
    }

    private record Demand(long bytes, Duration madeAt, CompletableFuture<Void> granted) {}

    private final long capacityBytes;
    private final Duration patience;
    private final Queue<Demand> demands = new ArrayDeque<>();
    private long takenBytes;
    private Duration now = Duration.ZERO;

    ByteBudget(long capacityBytes, Duration patience) {
        this.capacityBytes = capacityBytes;
        this.patience = patience;
    }

    /**
     * Completes when the bytes are the caller's, or with a {@link BusyException}. More than the capacity is granted
     * when nothing else is taken.
     */
    synchronized CompletableFuture<Void> take(long bytes) {
        if (demands.isEmpty() && fits(bytes)) {
            takenBytes += bytes;
            return completedFuture(null);
        }
        Demand demand = new Demand(bytes, now, new CompletableFuture<>());
        demands.add(demand);
        return demand.granted;
    }

    void giveBack(long bytes) {
        synchronized (this) {
            takenBytes -= bytes;
        }
        grantWhatFits();
    }

    synchronized boolean isContended() {
        return !demands.isEmpty();
    }

    /** Lets this much time pass, and refuses those who have then waited too long. */
    void age(Duration passed) {
        synchronized (this) {
            now = now.plus(passed);
        }
        for (Demand late = nextIf(this::isLate); late != null; late = nextIf(this::isLate)) {
            late.granted.completeExceptionally(new BusyException());
        }
        grantWhatFits();
    }

    private void grantWhatFits() {
        for (Demand next = nextIf(this::tryToTake); next != null; next = nextIf(this::tryToTake)) {
            next.granted.complete(null);
        }
    }

    private synchronized @Nullable Demand nextIf(Predicate<Demand> condition) {
        return !demands.isEmpty() && condition.test(demands.element()) ? demands.remove() : null;
    }

    private boolean isLate(Demand demand) {
        return now.minus(demand.madeAt).compareTo(patience) > 0;
    }

    private boolean tryToTake(Demand demand) {
        boolean fits = fits(demand.bytes);
        takenBytes += fits ? demand.bytes : 0;
        return fits;
    }

    private boolean fits(long bytes) {
        return takenBytes == 0 || takenBytes + bytes <= capacityBytes;
    }
}
