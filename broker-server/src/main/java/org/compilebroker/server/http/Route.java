package org.compilebroker.server.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.compilebroker.client.protocol.MalformedMessageException;
import org.compilebroker.client.protocol.Problem;

/** What to do with a request whose body has not been read. */
public sealed interface Route {
    /** Each kind of traffic has a budget of its own, so that messages never wait behind chunks. */
    enum Traffic {
        MESSAGES,
        CHUNKS
    }

    /** Runs on an event loop, so it must not block. */
    @FunctionalInterface
    interface Handler {
        CompletableFuture<Reply> handle(byte[] body, Exchange exchange) throws MalformedMessageException;
    }

    record Accepted(Traffic traffic, int maxBodyBytes, Handler handler) implements Route {}

    record Refused(Problem problem) implements Route {}

    static Route answering(Supplier<Reply> reply) {
        return new Accepted(Traffic.MESSAGES, 0, (body, exchange) -> completedFuture(reply.get()));
    }

    static Route refused(Problem.Code code, String message) {
        return new Refused(new Problem(code, message));
    }

    static Route unknown() {
        return refused(Problem.Code.NOT_FOUND, "this broker has no such route");
    }
}
