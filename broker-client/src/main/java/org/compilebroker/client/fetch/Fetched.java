package org.compilebroker.client.fetch;

import java.util.Optional;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.remote.HeldLease;

/**
 * A cache that is ready for use.
 *
 * @param shareable whether the broker would take what a program adds to it
 * @param lease held if the program is now the build
 */
public record Fetched(Outcome outcome, CacheFolder folder, boolean shareable, Optional<HeldLease> lease) {}
