package org.compilebroker.client.fetch;

import java.time.Duration;

/**
 * How far a job relies on the broker.
 *
 * @param patience how long to wait for another's build
 * @param strict whether a broker that is absent or refuses is an error
 */
public record Policy(Duration patience, boolean strict) {}
