package org.compilebroker.server.http;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelProgressiveFuture;
import io.netty.channel.ChannelProgressiveFutureListener;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.ssl.SslHandler;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Sends one reply. In plain HTTP the socket takes the body from where it lies, in memory or in a file. With TLS a large body is encrypted a
 * slice at a time, so a slow client holds one slice, and the event loop serves others between them.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A head that cannot be sent fails its body too.
final class ReplyWriter implements ChannelProgressiveFutureListener {
    static final int SLICE_BYTES = 64 << 10;

    private final Channel channel;
    private final ClientTimeout timeout;
    private final ByteBuf body;
    private final Consumer<Boolean> whenOver;
    private int writtenBytes;

    private ReplyWriter(Channel channel, ClientTimeout timeout, ByteBuf body, Consumer<Boolean> whenOver) {
        this.channel = channel;
        this.timeout = timeout;
        this.body = body;
        this.whenOver = whenOver;
    }

    /** @param whenOver is told whether all was sent */
    static void send(
            Channel channel,
            ClientTimeout timeout,
            Reply reply,
            boolean headOnly,
            boolean keepAlive,
            Consumer<Boolean> whenOver) {
        timeout.await(ClientTimeout.Awaited.TRANSFER);
        ByteBuf body = headOnly ? Unpooled.EMPTY_BUFFER : reply.body();
        if (reply.file().isPresent() && !headOnly) {
            channel.write(reply.toHead(keepAlive));
            ReplyWriter writer = new ReplyWriter(channel, timeout, body, whenOver);
            channel.write(
                    reply.file().get().retain(), channel.newProgressivePromise().addListener(writer));
            channel.writeAndFlush(LastHttpContent.EMPTY_LAST_CONTENT);
        } else if (body.readableBytes() <= SLICE_BYTES) {
            channel.writeAndFlush(reply.toResponse(body.retainedSlice(), keepAlive))
                    .addListener(sent -> whenOver.accept(sent.isSuccess()));
        } else {
            channel.write(reply.toHead(keepAlive));
            new ReplyWriter(channel, timeout, body, whenOver).writeNext();
        }
    }

    private void writeNext() {
        int left = body.readableBytes() - writtenBytes;
        int bytes = channel.pipeline().get(SslHandler.class) == null ? left : Math.min(left, SLICE_BYTES);
        ByteBuf slice = body.retainedSlice(writtenBytes, bytes);
        writtenBytes += bytes;
        channel.writeAndFlush(
                bytes == left ? new DefaultLastHttpContent(slice) : new DefaultHttpContent(slice),
                channel.newProgressivePromise().addListener(this));
    }

    @Override
    public void operationProgressed(ChannelProgressiveFuture write, long progress, long total) {
        timeout.await(ClientTimeout.Awaited.TRANSFER);
    }

    @Override
    public void operationComplete(ChannelProgressiveFuture write) {
        if (write.isSuccess() && writtenBytes < body.readableBytes()) {
            timeout.await(ClientTimeout.Awaited.TRANSFER);
            // Unlike a plain task, a scheduled one runs only after the loop has looked at its sockets again.
            channel.eventLoop()
                    .schedule(this::writeNext, 0, TimeUnit.NANOSECONDS)
                    .addListener(task -> {
                        if (task.isCancelled()) {
                            whenOver.accept(false);
                        }
                    });
        } else {
            whenOver.accept(write.isSuccess());
        }
    }
}
