package org.compilebroker.load;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpVersion;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.compilebroker.client.artifact.Chunk;
import org.compilebroker.client.protocol.Claim;
import org.compilebroker.client.protocol.ClaimRequest;
import org.compilebroker.client.protocol.Claimant;
import org.compilebroker.client.protocol.JsonObject;
import org.compilebroker.client.protocol.Lease;
import org.compilebroker.client.protocol.Offer;
import org.compilebroker.client.protocol.Purpose;
import org.compilebroker.client.protocol.Routes;
import org.compilebroker.key.Key;
import org.compilebroker.server.Tree;

/** One client's connection. Like a real client, it retries what is busy, and gives up on 30 s of silence. */
@SuppressWarnings("FutureReturnValueIgnored") // Every failure reaches the reply's future.
final class Line extends SimpleChannelInboundHandler<FullHttpResponse> {
    static final Duration SILENCE = Duration.ofSeconds(30);

    private static final Purpose PURPOSE = new Purpose("nbody", "numba", "haswell-0");

    private final Channel channel;
    private final String token;
    private final AtomicInteger busyReplies;
    private volatile Runnable sending;
    private volatile CompletableFuture<byte[]> reply = new CompletableFuture<>();

    Line(Channel channel, String token, AtomicInteger busyReplies) {
        this.channel = channel;
        this.token = token;
        this.busyReplies = busyReplies;
    }

    /** One at a time. It fails unless the status is 200 in the end. */
    CompletableFuture<byte[]> call(HttpMethod method, String path, byte[] body) {
        CompletableFuture<byte[]> answer = new CompletableFuture<>();
        reply = answer;
        sending = () -> {
            FullHttpRequest request =
                    new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, method, path, Unpooled.wrappedBuffer(body));
            request.headers()
                    .set(HttpHeaderNames.AUTHORIZATION, "Bearer " + token)
                    .setInt(HttpHeaderNames.CONTENT_LENGTH, body.length);
            channel.writeAndFlush(request, channel.voidPromise());
        };
        sending.run();
        return answer;
    }

    CompletableFuture<byte[]> post(Key key, Routes.Action action, JsonObject body) {
        return call(HttpMethod.POST, Routes.action(key, action), body.toBytes());
    }

    CompletableFuture<Claim> claim(Key key, String node) {
        return lastReplyToClaim(key, node).thenApply(Line::claimIn);
    }

    /** Claims again for as long as another holds the lease. Parsing thousands would take the CPU from the broker. */
    CompletableFuture<byte[]> lastReplyToClaim(Key key, String node) {
        ClaimRequest request =
                new ClaimRequest(new Claimant(node, node, "7", ""), Offer.BUILD, Routes.MAX_POLL, Optional.of(PURPOSE));
        return post(key, Routes.Action.CLAIM, request.toJson())
                .thenCompose(json -> new String(json, StandardCharsets.UTF_8).contains("\"held\"")
                        ? lastReplyToClaim(key, node)
                        : CompletableFuture.completedFuture(json));
    }

    static Claim claimIn(byte[] json) {
        try {
            return Claim.fromJson(JsonObject.parse(json));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Lease lease(Key key) {
        return ((Claim.Granted) claim(key, "builder").join()).lease();
    }

    void upload(Tree tree) {
        for (Chunk chunk : tree.chunks()) {
            call(HttpMethod.PUT, Routes.chunk(chunk.id()), chunk.stored()).join();
        }
    }

    void commit(Key key, Lease lease, Tree tree) {
        post(key, Routes.Action.COMMIT, tree.commit(lease.fencingToken(), false).toJson())
                .join();
    }

    /** The lease comes last, so that it needs no heartbeat. */
    void publish(Key key, Tree tree) {
        upload(tree);
        commit(key, lease(key), tree);
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpResponse response) {
        Integer retryAfter = response.headers().getInt(HttpHeaderNames.RETRY_AFTER);
        if (retryAfter != null) {
            busyReplies.incrementAndGet();
            context.executor().schedule(sending, retryAfter, TimeUnit.SECONDS);
        } else if (response.status().code() == 200) {
            reply.complete(ByteBufUtil.getBytes(response.content()));
        } else {
            reply.completeExceptionally(new IOException(response.content().toString(StandardCharsets.UTF_8)));
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        reply.completeExceptionally(failure);
        context.close();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        reply.completeExceptionally(new EOFException("the broker hung up"));
    }
}
