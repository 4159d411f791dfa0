package org.compilebroker.server.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.channel.FileRegion;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.compilebroker.client.protocol.Problem;
import org.compilebroker.key.Digest;
import org.compilebroker.server.store.ChunkId;
import org.compilebroker.server.store.Namespace;

/** Serves chunks, for every listener that offers them. */
public final class Downloads {
    private final ChunkCache chunks;

    private final Spool spool;

    Downloads(ChunkCache chunks, Spool spool) {
        this.chunks = chunks;
        this.spool = spool;
    }

    Route route(ChunkId id) {
        return download(exchange -> serve(Download.of(id), Map.of(), exchange));
    }

    /** @param headers for the chunk, and not for a refusal */
    Route plainRoute(ChunkId id, Map<String, String> headers) {
        return download(exchange -> {
            Optional<FileRegion> spooled = spool.borrow(id);
            if (spooled.isPresent()) {
                exchange.onEnd(spooled.get()::release);
                return completedFuture(Reply.ofChunk(spooled.get(), headers));
            }
            return serve(Download.of(id), headers, exchange).thenApply(reply -> {
                spool.noteRequest(id, reply.body().readableBytes());
                return reply;
            });
        });
    }

    private static Route download(Function<Exchange, CompletableFuture<Reply>> reply) {
        return new Route.Accepted(
                Route.Traffic.DOWNLOADS,
                0,
                (body, exchange) ->
                        exchange.reserve(ReplyWriter.SLICE_BYTES).thenCompose(room -> reply.apply(exchange)));
    }

    /** For a request of {@link Route.Traffic#BATCHES}. */
    CompletableFuture<Reply> batch(Namespace namespace, List<Digest> ids, Exchange exchange) {
        return ids.isEmpty()
                ? completedFuture(Reply.of(Problem.Code.BAD_REQUEST, "a batch names at least one chunk"))
                : serve(new Download(namespace, ids, true), Map.of(), exchange);
    }

    private CompletableFuture<Reply> serve(Download download, Map<String, String> headers, Exchange exchange) {
        ChunkCache.Entry chunk = chunks.borrow(download);
        exchange.onEnd(() -> chunks.giveBack(chunk));
        return chunk.bytes()
                .thenApply(found -> found.map(bytes -> Reply.ofChunk(bytes, headers))
                        .orElseGet(() -> Reply.of(
                                Problem.Code.NOT_FOUND,
                                "chunk " + download.chunks().get(0).abbreviated() + " is missing or unreadable")));
    }

    /** A client has found damage, which may be in memory or in the spool alone. */
    void distrust(Namespace namespace) {
        chunks.forgetAllOf(namespace);
        spool.forgetAllOf(namespace);
    }
}
