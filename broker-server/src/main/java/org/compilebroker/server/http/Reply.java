package org.compilebroker.server.http;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.FileRegion;
import io.netty.handler.codec.TooLongFrameException;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import org.compilebroker.client.protocol.JsonObject;
import org.compilebroker.client.protocol.MalformedMessageException;
import org.compilebroker.client.protocol.Problem;
import org.compilebroker.server.store.StoreException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A whole response.
 *
 * @param body only lent: sending it neither moves its indices nor releases it
 * @param file takes the place of the body, and is only lent too
 * @param problem what the body says, if it is a refusal
 */
public record Reply(
        int status,
        String contentType,
        ByteBuf body,
        Optional<FileRegion> file,
        Map<String, String> headers,
        Optional<Problem> problem) {
    private static final Logger LOG = LoggerFactory.getLogger(Reply.class);
    private static final int OK = 200;
    private static final String JSON = "application/json";
    private static final String CHUNK = "application/octet-stream";
    private static final Map<String, String> NOT_TO_BE_CACHED = Map.of("cache-control", "no-store");

    public static final Reply DONE = of(new JsonObject());

    public Reply(int status, String contentType, byte[] body) {
        this(status, contentType, Unpooled.wrappedBuffer(body), Optional.empty(), Map.of(), Optional.empty());
    }

    public Reply withStatus(int other) {
        return new Reply(other, contentType, body, file, headers, problem);
    }

    public Reply withHeaders(Map<String, String> more) {
        Map<String, String> all = new HashMap<>(headers);
        all.putAll(more);
        return new Reply(status, contentType, body, file, all, problem);
    }

    public static Reply of(String contentType, byte[] body) {
        return new Reply(OK, contentType, body);
    }

    public static Reply of(JsonObject json) {
        return new Reply(OK, JSON, json.toBytes());
    }

    static Reply ofChunk(ByteBuf stored, Map<String, String> headers) {
        return new Reply(OK, CHUNK, stored, Optional.empty(), headers, Optional.empty());
    }

    static Reply ofChunk(FileRegion stored, Map<String, String> headers) {
        return new Reply(OK, CHUNK, Unpooled.EMPTY_BUFFER, Optional.of(stored), headers, Optional.empty());
    }

    static Reply of(Problem problem) {
        return new Reply(
                problem.code().status(),
                JSON,
                Unpooled.wrappedBuffer(problem.toJson().toBytes()),
                Optional.empty(),
                NOT_TO_BE_CACHED,
                Optional.of(problem));
    }

    public static Reply of(Problem.Code code, String message) {
        return of(new Problem(code, message));
    }

    static Reply busy(String reason, Duration retryAfter) {
        return of(Problem.Code.BUSY, "the broker is busy: " + reason)
                .withHeaders(Map.of("retry-after", Long.toString(retryAfter.toSeconds())));
    }

    /** The decoder's own words could quote a token. */
    static Reply ofUnreadable(Throwable cause) {
        return cause instanceof TooLongFrameException
                ? of(Problem.Code.TOO_LARGE, "the request's head is too long, or has too many headers")
                : of(Problem.Code.BAD_REQUEST, "the request is not HTTP/1.1");
    }

    static Reply ofFailure(Throwable failure) {
        Throwable cause =
                failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
        if (cause instanceof MalformedMessageException) {
            return of(Problem.Code.BAD_REQUEST, "the body is refused: " + cause.getMessage());
        }
        if (cause instanceof ByteBudget.BusyException) {
            return busy("all its memory for such requests is in use", Duration.ofSeconds(1));
        }
        if (cause instanceof StoreException) {
            LOG.error("The store refused a write: {}", cause.getMessage());
            return of(Problem.Code.NO_SPACE, "the broker cannot write to its store; its disk may be full");
        }
        if (!(cause instanceof CancellationException)) {
            LOG.error("A request failed", cause);
        }
        return of(Problem.Code.INTERNAL, "the broker failed; its log has the cause");
    }

    HttpResponse toResponse(ByteBuf content, boolean keepAlive) {
        return described(
                new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(status), content),
                keepAlive);
    }

    HttpResponse toHead(boolean keepAlive) {
        return described(new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(status)), keepAlive);
    }

    private HttpResponse described(HttpResponse response, boolean keepAlive) {
        response.headers()
                .set(HttpHeaderNames.CONTENT_TYPE, contentType)
                .setInt(
                        HttpHeaderNames.CONTENT_LENGTH,
                        file.isPresent() ? (int) file.get().count() : body.readableBytes());
        headers.forEach(response.headers()::set);
        if (status == Problem.Code.UNAUTHORIZED.status()) {
            response.headers().set(HttpHeaderNames.WWW_AUTHENTICATE, "Bearer");
        }
        // Said either way, because HTTP/1.0 and HTTP/1.1 assume opposites.
        response.headers()
                .set(HttpHeaderNames.CONNECTION, keepAlive ? HttpHeaderValues.KEEP_ALIVE : HttpHeaderValues.CLOSE);
        return response;
    }
}
