package org.compilebroker.server.lease;

import java.time.Duration;

/**
 * @param ttl how long a lease outlives its last heartbeat
 * @param maxHold how long it lasts at most, whatever the heartbeats
 */
public record LeaseTerms(Duration ttl, Duration maxHold) {
    public LeaseTerms {
        if (ttl.compareTo(Duration.ZERO) <= 0 || maxHold.compareTo(Duration.ZERO) <= 0) {
            throw new IllegalArgumentException("ttl and maxHold must be positive");
        }
    }
}
