package org.compilebroker.server.cli;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;

/** Waits for what another process does. */
final class Polling {
    private static final Duration INTERVAL = Duration.ofMillis(25);

    interface Condition {
        boolean holds() throws IOException;
    }

    private Polling() {}

    /** False if the time ran out first. */
    static boolean until(Duration limit, Condition condition) throws IOException {
        long deadline = System.nanoTime() + limit.toNanos();
        while (!condition.holds()) {
            if (System.nanoTime() - deadline > 0) {
                return false;
            }
            try {
                Thread.sleep(INTERVAL.toMillis());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("interrupted while waiting");
            }
        }
        return true;
    }
}
