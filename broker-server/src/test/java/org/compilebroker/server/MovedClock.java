package org.compilebroker.server;

import java.time.Duration;
import org.compilebroker.server.lease.MonotonicClock;

/** A clock that moves only when a test moves it. */
public final class MovedClock implements MonotonicClock {
    private volatile Duration now = Duration.ZERO;

    @Override
    public Duration now() {
        return now;
    }

    public synchronized void advance(Duration by) {
        now = now.plus(by);
    }
}
