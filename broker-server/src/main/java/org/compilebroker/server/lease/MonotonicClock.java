package org.compilebroker.server.lease;

import java.time.Duration;

/** Time that neither jumps nor runs backwards, whatever is done to the wall clock. */
@FunctionalInterface
public interface MonotonicClock {
    /** The time since some fixed moment. */
    Duration now();
}
