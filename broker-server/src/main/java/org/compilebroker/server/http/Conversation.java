package org.compilebroker.server.http;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.timeout.IdleStateEvent;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.compilebroker.client.protocol.MalformedMessageException;
import org.compilebroker.client.protocol.Problem;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection, serving one request at a time, all on its event loop.
 *
 * <p>What arrives goes into an inbox, and the socket is read only while the inbox is empty. That one rule holds back a
 * body for which there is no room yet and a client that pipelines, and still notices when a parked client hangs up.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every failure ends in a reply or in channelInactive.
final class Conversation extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(Conversation.class);

    /** A client with a hit may be downloading elsewhere, from the plain listener or a proxy, for a long time. */
    private static final int SILENCES_OF_A_HOLDER = 60;

    private enum Phase {
        AWAITING_HEAD,
        /** The broker's turn: waiting for room, for a lease or for the disk. */
        WORKING,
        RECEIVING,
        /** Refused. Closing on unread bytes would reset the connection, and the client would never see why. */
        DISCARDING,
        REPLYING
    }

    private record Upload(byte[] body, ByteBuffer unfilled, Route.Handler handler, Exchange exchange) {}

    private final Channel channel;
    private final Router router;
    private final Function<Route.Traffic, ByteBudget> budgets;
    private final Queue<HttpObject> inbox = new ArrayDeque<>(2);
    private final Holds holds = new Holds();
    private Phase phase = Phase.AWAITING_HEAD;
    private boolean keepAlive;
    private int silences;
    private @Nullable Upload upload;
    private @Nullable Exchange handled;

    Conversation(Channel channel, Router router, Function<Route.Traffic, ByteBudget> budgets) {
        this.channel = channel;
        this.router = router;
        this.budgets = budgets;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        inbox.add((HttpObject) message);
        readInbox();
    }

    private void readInbox() {
        while (!inbox.isEmpty() && phase != Phase.WORKING && phase != Phase.REPLYING) {
            HttpObject message = inbox.remove();
            try {
                read(message);
            } finally {
                ReferenceCountUtil.release(message);
            }
        }
        channel.config().setAutoRead(inbox.isEmpty());
    }

    private void read(HttpObject message) {
        if (message.decoderResult().isFailure()) {
            endUpload();
            keepAlive = false;
            send(Reply.of(Problem.Code.BAD_REQUEST, "the request is not HTTP/1.1, or its head is too large"), () -> {});
        } else if (message instanceof HttpRequest request) {
            begin(request);
        } else if (upload != null) {
            receive((HttpContent) message, upload);
        } else if (message instanceof LastHttpContent) {
            // An empty write completes after the refusal has, so a client that never reads cannot pile up refusals.
            phase = Phase.REPLYING;
            channel.pipeline()
                    .context(HttpServerCodec.class)
                    .writeAndFlush(Unpooled.EMPTY_BUFFER)
                    .addListener(sent -> next(sent.isSuccess()));
        }
    }

    private void begin(HttpRequest request) {
        keepAlive = HttpUtil.isKeepAlive(request);
        long bodyBytes = HttpUtil.getContentLength(request, 0L);
        Route route = router.route(RequestHead.of(request));
        if (!(route instanceof Route.Accepted accepted)) {
            refuse(request, Reply.of(((Route.Refused) route).problem()));
        } else if (HttpUtil.isTransferEncodingChunked(request)) {
            refuse(request, Reply.of(Problem.Code.BAD_REQUEST, "a body needs a Content-Length"));
        } else if (bodyBytes > accepted.maxBodyBytes()) {
            refuse(
                    request,
                    Reply.of(Problem.Code.TOO_LARGE, "this route takes at most " + accepted.maxBodyBytes() + " bytes"));
        } else {
            admit(accepted, (int) bodyBytes, HttpUtil.is100ContinueExpected(request));
        }
    }

    private void refuse(HttpRequest request, Reply refusal) {
        // A client that waited for leave to send may or may not send now, so the next head could not be found.
        keepAlive &= !HttpUtil.is100ContinueExpected(request);
        phase = Phase.DISCARDING;
        channel.writeAndFlush(refusal.toResponse(keepAlive));
    }

    private void admit(Route.Accepted route, int bodyBytes, boolean awaitsLeave) {
        Exchange exchange = new Exchange(budgets.apply(route.traffic()), channel.eventLoop(), holds);
        CompletableFuture<Void> room = exchange.reserve(bodyBytes);
        Runnable startReceiving = () -> {
            if (!channel.isActive()) {
                exchange.end();
                return;
            }
            phase = Phase.RECEIVING;
            byte[] body = new byte[bodyBytes];
            upload = new Upload(body, ByteBuffer.wrap(body), route.handler(), exchange);
            if (awaitsLeave) {
                channel.writeAndFlush(new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.CONTINUE));
            }
        };
        if (room.isDone()) {
            startReceiving.run();
        } else {
            phase = Phase.WORKING;
            room.thenRun(startReceiving).thenRun(this::readInbox).exceptionally(failure -> {
                exchange.end();
                abandon(failure);
                return null;
            });
        }
    }

    private void receive(HttpContent content, Upload current) {
        for (ByteBuffer piece : content.content().nioBuffers()) {
            current.unfilled.put(piece);
        }
        if (content instanceof LastHttpContent) {
            Exchange exchange = current.exchange;
            upload = null;
            handled = exchange;
            phase = Phase.WORKING;
            handle(current)
                    .exceptionally(Reply::ofFailure)
                    .thenAcceptAsync(reply -> send(reply, exchange::end), channel.eventLoop());
        }
    }

    private static CompletableFuture<Reply> handle(Upload upload) {
        try {
            return upload.handler.handle(upload.body, upload.exchange);
        } catch (MalformedMessageException | RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private void send(Reply reply, Runnable whenSent) {
        phase = Phase.REPLYING;
        handled = null;
        channel.writeAndFlush(reply.toResponse(keepAlive)).addListener(sent -> {
            whenSent.run();
            next(sent.isSuccess());
        });
    }

    private void next(boolean sent) {
        if (!sent || !keepAlive) {
            channel.close();
            return;
        }
        phase = Phase.AWAITING_HEAD;
        if (!inbox.isEmpty()) {
            channel.eventLoop().execute(this::readInbox);
        }
    }

    private void endUpload() {
        if (upload != null) {
            upload.exchange.end();
            upload = null;
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof IdleStateEvent idle && phase != Phase.WORKING) {
            silences = idle.isFirst() ? 1 : silences + 1;
            if (phase != Phase.AWAITING_HEAD || holds.isEmpty() || silences >= SILENCES_OF_A_HOLDER) {
                channel.close();
            }
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        abandon(failure);
    }

    private void abandon(Throwable failure) {
        // Resets and failed handshakes are routine, and anyone who reaches the port could fill the log with them.
        if (!(failure instanceof IOException || failure.getCause() instanceof IOException)) {
            LOG.warn("Closing the connection from {}", channel.remoteAddress(), failure);
        }
        channel.close();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        endUpload();
        if (handled != null) {
            handled.hangUp();
        }
        holds.close();
        inbox.forEach(ReferenceCountUtil::release);
        inbox.clear();
    }
}
