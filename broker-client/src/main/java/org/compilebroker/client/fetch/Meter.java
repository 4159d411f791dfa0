package org.compilebroker.client.fetch;

import java.util.concurrent.atomic.AtomicLong;
import org.compilebroker.client.node.Log;
import org.compilebroker.client.protocol.Units;

/** Shows how much of a transfer is done, for several threads. */
final class Meter {
    private final Log log;
    private final String verb;
    private final AtomicLong bytes = new AtomicLong();

    Meter(Log log, String verb) {
        this.log = log;
        this.verb = verb;
    }

    void add(int moreBytes) {
        log.progress(verb + ": " + Units.formatBytes(bytes.addAndGet(moreBytes)));
    }
}
