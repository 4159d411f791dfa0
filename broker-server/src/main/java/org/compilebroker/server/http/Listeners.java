package org.compilebroker.server.http;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.timeout.IdleStateHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import org.compilebroker.server.auth.Identity;

/** The event loops, the memory that they share, and the ports that they serve. */
public final class Listeners implements AutoCloseable {
    /** The kernel lowers it to its own limit. */
    private static final int BACKLOG = 65_535;

    /** What a connection that is held back may already have read. */
    private static final int MAX_READ_BYTES = 32 << 10;

    /**
     * @param chunkBytes of chunks in flight, both ways, over all connections
     * @param messageBytes the same for large JSON messages
     * @param silence after which a connection that is idle or stalled is closed
     */
    public record Limits(long chunkBytes, long messageBytes, Duration silence) {
        /** A chunk in flight is held about twice, plain and encrypted, and parsed JSON takes several times its text. */
        public static Limits forHeap(long heapBytes) {
            return new Limits(heapBytes / 8, heapBytes / 64, Duration.ofMinutes(1));
        }
    }

    private final EventLoopGroup loops;
    private final SslContext tls;
    private final Duration silence;
    private final ByteBudget chunks;
    private final ByteBudget messages;

    public Listeners(Identity identity, Limits limits, int threads) throws SSLException {
        tls = SslContextBuilder.forServer(identity.privateKey(), identity.certificate())
                .sslProvider(SslProvider.JDK)
                .protocols("TLSv1.3")
                // Clients are short-lived processes, which never resume a session.
                .sessionCacheSize(64)
                .build();
        silence = limits.silence;
        chunks = new ByteBudget(limits.chunkBytes);
        messages = new ByteBudget(limits.messageBytes);
        loops = new MultiThreadIoEventLoopGroup(
                threads, new DefaultThreadFactory("http", true), NioIoHandler.newFactory());
    }

    /** Returns the port, which is a free one if {@code address} has 0. */
    public int listen(InetSocketAddress address, boolean encrypted, Router router) throws IOException {
        ChannelFuture bound = new ServerBootstrap()
                .group(loops)
                .channel(NioServerSocketChannel.class)
                .option(ChannelOption.SO_BACKLOG, BACKLOG)
                .option(ChannelOption.SO_REUSEADDR, true)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childOption(
                        ChannelOption.RECVBUF_ALLOCATOR, new AdaptiveRecvByteBufAllocator(512, 2048, MAX_READ_BYTES))
                .childHandler(new ChannelInitializer<Channel>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        serve(channel, encrypted, router);
                    }
                })
                .bind(address)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new IOException(bound.cause().getMessage(), bound.cause());
        }
        return ((InetSocketAddress) bound.channel().localAddress()).getPort();
    }

    private void serve(Channel channel, boolean encrypted, Router router) {
        // Next to the socket, where each TLS record that leaves counts as progress.
        channel.pipeline().addLast(new IdleStateHandler(0, 0, silence.toMillis(), TimeUnit.MILLISECONDS));
        if (encrypted) {
            SslHandler handler = tls.newHandler(channel.alloc());
            handler.setHandshakeTimeoutMillis(silence.toMillis());
            channel.pipeline().addLast(handler);
        }
        channel.pipeline().addLast(new HttpServerCodec(), new Conversation(channel, router, this::budgetFor));
    }

    private ByteBudget budgetFor(Route.Traffic traffic) {
        return switch (traffic) {
            case CHUNKS -> chunks;
            case MESSAGES -> messages;
        };
    }

    /** Closes every port and connection. */
    @Override
    public void close() {
        loops.shutdownGracefully(0, 5, TimeUnit.SECONDS).awaitUninterruptibly();
    }
}
