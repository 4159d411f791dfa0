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
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import javax.net.ssl.SSLException;
import org.compilebroker.server.auth.Identity;
import org.compilebroker.server.store.ChunkReader;

/** The event loops, the memory that they share, and the ports that they serve. */
public final class Listeners implements AutoCloseable {
    private static final int MAX_SIGNERS = 2;

    /** The kernel lowers it to its own limit. */
    private static final int BACKLOG = 65_535;

    /** What a connection that is held back may already have read. */
    private static final int MAX_READ_BYTES = 32 << 10;

    /** The admin's are apart from the clients', so that the dashboard works in a crowd. */
    private static final int MAX_ADMIN_CONNECTIONS = 64;

    /** Whom a port serves. */
    public enum Audience {
        CLIENTS,
        ADMIN
    }

    private final EventLoopGroup loops;
    private final ExecutorService signers;
    private final SslContext tls;
    private final MemoryBudgets budgets;
    private final ConnectionLimiter clients;
    private final ConnectionLimiter admins;
    private final List<ChunkCache> caches = new CopyOnWriteArrayList<>();

    public Listeners(Identity identity, Limits limits, int threads) throws SSLException {
        tls = SslContextBuilder.forServer(identity.privateKey(), identity.certificate())
                .sslProvider(SslProvider.JDK)
                .protocols("TLSv1.3")
                // Clients are short-lived processes, which never resume a session.
                .sessionCacheSize(64)
                .build();
        budgets = MemoryBudgets.of(limits);
        clients = new ConnectionLimiter(limits.connections(), limits.patience());
        admins = new ConnectionLimiter(Math.min(MAX_ADMIN_CONNECTIONS, limits.connections()), limits.patience());
        int signerCount = Math.min(threads, MAX_SIGNERS);
        signers = Executors.newFixedThreadPool(signerCount, new DefaultThreadFactory("handshake", true));
        loops = new MultiThreadIoEventLoopGroup(
                threads, new DefaultThreadFactory("http", true), NioIoHandler.newFactory());
        // Each starts its thread now, while `ulimit -u` is known to leave room.
        IntStream.range(0, signerCount).forEach(signer -> signers.execute(() -> {}));
        loops.forEach(loop -> loop.execute(() -> {}));
    }

    /**
     * Hangs up on slow clients, and refuses the requests that have waited too long. To be called about once a second.
     * Time is counted in sweeps, so that none passes for a client while the broker itself is stopped.
     */
    public void sweep(Duration interval) {
        boolean shortOfMemory = budgets.anyIsContended();
        clients.age(interval, shortOfMemory);
        admins.age(interval, shortOfMemory);
        budgets.age(interval);
    }

    /** @param readers threads that may block on the disk */
    public Downloads downloadsFrom(ChunkReader chunks, Executor readers, Spool spool) {
        ChunkCache cache = new ChunkCache(chunks, readers, budgets.cache());
        caches.add(cache);
        return new Downloads(cache, spool);
    }

    /** Returns the port, which is a free one if {@code address} has 0. */
    public int listen(InetSocketAddress address, Audience audience, boolean encrypted, Router router)
            throws IOException {
        ConnectionLimiter limiter = audience == Audience.ADMIN ? admins : clients;
        RequestDecoder.HeadLimits heads = audience == Audience.ADMIN
                ? RequestDecoder.HeadLimits.OF_BROWSERS
                : RequestDecoder.HeadLimits.OF_CLIENTS;
        ChannelFuture bound = new ServerBootstrap()
                .group(loops)
                .channel(NioServerSocketChannel.class)
                .option(ChannelOption.SO_BACKLOG, BACKLOG)
                .option(ChannelOption.SO_REUSEADDR, true)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childOption(
                        ChannelOption.RECVBUF_ALLOCATOR, new AdaptiveRecvByteBufAllocator(512, 2048, MAX_READ_BYTES))
                .handler(limiter)
                .childHandler(new ChannelInitializer<Channel>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        ClientTimeout timeout = limiter.enter(channel);
                        if (encrypted) {
                            Handshake.begin(channel, tls, timeout, signers);
                        }
                        channel.pipeline()
                                .addLast(
                                        new RequestDecoder(heads),
                                        new HttpResponseEncoder(),
                                        new ConnectionHandler(channel, router, budgets, limiter, timeout));
                    }
                })
                .bind(address)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new IOException(bound.cause().getMessage(), bound.cause());
        }
        return ((InetSocketAddress) bound.channel().localAddress()).getPort();
    }

    /** Closes every port and connection, and frees their memory. */
    @Override
    public void close() {
        loops.shutdownGracefully(0, 5, TimeUnit.SECONDS).awaitUninterruptibly();
        signers.shutdownNow();
        caches.forEach(ChunkCache::close);
    }
}
