package org.compilebroker.server.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.compilebroker.client.protocol.Problem;
import org.compilebroker.key.Digest;
import org.compilebroker.server.broker.Broker;
import org.compilebroker.server.store.Namespace;

/** Serves chunks, for every listener that offers them. */
public final class Downloads {
    private final Broker broker;

    public Downloads(Broker broker) {
        this.broker = broker;
    }

    CompletableFuture<Reply> serve(Namespace namespace, Digest id, Exchange exchange) {
        return broker.chunkSize(namespace, id)
                .thenCompose(size -> size.isEmpty()
                        ? completedFuture(Optional.<byte[]>empty())
                        : exchange.reserve(size.getAsInt()).thenCompose(room -> broker.readChunk(namespace, id)))
                .thenApply(stored -> stored.map(Reply::ofChunk)
                        .orElseGet(() -> Reply.of(
                                Problem.Code.NOT_FOUND, "chunk " + id.abbreviated() + " is missing or unreadable")));
    }
}
