package org.compilebroker.server.http;

import io.netty.handler.codec.TooLongFrameException;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.util.AsciiString;

/** Netty's decoder, with a limit on the number of headers too: each takes far more heap than its few bytes. */
final class RequestDecoder extends HttpRequestDecoder {
    /** The most that a request's head may have. */
    record HeadLimits(int lineBytes, int headerBytes, int headers) {
        /** Thousands of these may be half received at once. */
        static final HeadLimits OF_CLIENTS = new HeadLimits(2 << 10, 4 << 10, 32);

        /** A portal passes its own cookies on. */
        static final HeadLimits OF_BROWSERS = new HeadLimits(8 << 10, 32 << 10, 128);
    }

    private final int maxHeaders;
    private int headers;

    RequestDecoder(HeadLimits limits) {
        super(new HttpDecoderConfig()
                .setMaxInitialLineLength(limits.lineBytes)
                .setMaxHeaderSize(limits.headerBytes)
                .setMaxChunkSize(ReplyWriter.SLICE_BYTES));
        maxHeaders = limits.headers;
    }

    @Override
    protected HttpMessage createMessage(String[] initialLine) throws Exception {
        headers = 0;
        return super.createMessage(initialLine);
    }

    @Override
    protected AsciiString splitHeaderName(byte[] line, int start, int length) {
        if (++headers > maxHeaders) {
            throw new TooLongFrameException("the request has more than " + maxHeaders + " headers");
        }
        return super.splitHeaderName(line, start, length);
    }
}
