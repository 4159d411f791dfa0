package org.compilebroker.load;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.util.FingerprintTrustManagerFactory;
import io.netty.handler.timeout.ReadTimeoutHandler;
import io.netty.util.concurrent.Future;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLException;
import org.compilebroker.client.artifact.Chunk;
import org.compilebroker.client.protocol.Connection;

/** Clients that share one thread. They go to the broker's port on loopback, whatever host its connection file names. */
@SuppressWarnings("FutureReturnValueIgnored") // Listeners complete the line's future.
final class Fleet implements AutoCloseable {
    private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    private final AtomicInteger busyReplies = new AtomicInteger();
    private final Connection broker;
    private final boolean encrypted;
    private final SslContext tls;

    Fleet(Connection broker, boolean encrypted) throws SSLException {
        this.broker = broker;
        this.encrypted = encrypted;
        tls = SslContextBuilder.forClient()
                .trustManager(FingerprintTrustManagerFactory.builder("SHA-256")
                        .fingerprints(broker.fingerprint().toString())
                        .build())
                .endpointIdentificationAlgorithm(null)
                .protocols("TLSv1.3")
                .ciphers(List.of("TLS_AES_128_GCM_SHA256"))
                .build();
    }

    /** Each has a full handshake: an engine that knows no peer resumes no session. */
    CompletableFuture<Line> connect() {
        CompletableFuture<Line> ready = new CompletableFuture<>();
        new Bootstrap()
                .group(loop)
                .channel(NioSocketChannel.class)
                .handler(new ChannelInitializer<Channel>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline().addLast(new ReadTimeoutHandler((int) Line.SILENCE.toSeconds()));
                        if (encrypted) {
                            SslHandler handler = tls.newHandler(channel.alloc());
                            handler.setHandshakeTimeoutMillis(0);
                            channel.pipeline().addLast(handler);
                        }
                        channel.pipeline()
                                .addLast(
                                        new HttpClientCodec(),
                                        new HttpObjectAggregator(Chunk.MAX_STORED_BYTES),
                                        new Line(channel, broker.token(), busyReplies));
                    }
                })
                .connect(InetAddress.getLoopbackAddress(), broker.address().port())
                .addListener((ChannelFutureListener) connected -> {
                    Channel channel = connected.channel();
                    if (connected.isSuccess() && encrypted) {
                        channel.pipeline()
                                .get(SslHandler.class)
                                .handshakeFuture()
                                .addListener(shaken -> settle(ready, shaken, channel));
                    } else {
                        settle(ready, connected, channel);
                    }
                });
        return ready;
    }

    private static void settle(CompletableFuture<Line> ready, Future<?> outcome, Channel channel) {
        if (outcome.isSuccess()) {
            ready.complete(channel.pipeline().get(Line.class));
        } else {
            ready.completeExceptionally(outcome.cause());
        }
    }

    int busyReplies() {
        return busyReplies.get();
    }

    @Override
    public void close() {
        loop.shutdownGracefully(0, 0, TimeUnit.SECONDS).awaitUninterruptibly();
    }
}
