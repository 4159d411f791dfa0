package org.compilebroker.client.remote;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import org.compilebroker.client.protocol.Problem;

/** @param retryAfter present if the server is busy, and has done nothing */
record Response(int status, ByteBuffer content, Optional<Duration> retryAfter) {
    static final int OK = 200;

    byte[] body() {
        byte[] body = new byte[content.limit()];
        content.get(0, body);
        return body;
    }

    boolean is(Problem.Code refusal) {
        return status == refusal.status();
    }
}
