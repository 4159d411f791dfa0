package org.compilebroker.server.lease;

import java.time.Duration;
import org.compilebroker.client.protocol.Claimant;

/** A valid lease, as an onlooker sees it. */
public record LeaseStatus<K>(K key, Claimant holder, Duration heldFor, int waiters) {}
