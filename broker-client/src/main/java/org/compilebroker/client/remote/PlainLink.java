package org.compilebroker.client.remote;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.compilebroker.client.artifact.ChunkSource;
import org.compilebroker.client.protocol.Address;
import org.compilebroker.client.protocol.JsonObject;
import org.compilebroker.client.protocol.MalformedMessageException;
import org.compilebroker.client.protocol.PlainChunks;
import org.compilebroker.client.protocol.Problem;
import org.compilebroker.key.Digest;

/** Chunks in plain HTTP, from the broker's second port or through a site's proxy. It is sent no token. */
public final class PlainLink implements ChunkSource, AutoCloseable {
    /** The broker itself is there to ask, so this is given up much sooner. */
    private static final Duration SILENCE = Duration.ofSeconds(15);

    private static final Duration MAX_CHUNK_TIME = Duration.ofSeconds(30);

    private final Address peer;
    private final Address origin;
    private final String prefix;
    private final String name;
    private final Supplier<Backoff> backoffs;
    private final Deque<HttpConnection> idle = new ConcurrentLinkedDeque<>();

    private PlainLink(Address peer, Address origin, String prefix, String name, Supplier<Backoff> backoffs) {
        this.peer = peer;
        this.origin = origin;
        this.prefix = prefix;
        this.name = name;
        this.backoffs = backoffs;
    }

    static PlainLink direct(Address origin, PlainChunks chunks, Supplier<Backoff> backoffs) {
        return new PlainLink(origin, origin, chunks.prefix(), "the plain port at " + origin, backoffs);
    }

    /** Asks for whole URLs, which a forward proxy needs and a reverse proxy accepts. */
    static PlainLink through(Address proxy, Address origin, PlainChunks chunks, Supplier<Backoff> backoffs) {
        return new PlainLink(proxy, origin, "http://" + origin + chunks.prefix(), "the proxy at " + proxy, backoffs);
    }

    /** For messages. */
    public String name() {
        return name;
    }

    @Override
    public ByteBuffer get(Digest id, byte[] spare) throws IOException {
        Request request = Request.download(prefix + id, spare);
        Backoff backoff = backoffs.get();
        Response response = send(request);
        while (isFromABusyBroker(response) && backoff.pausesFor(response)) {
            response = send(request);
        }
        if (response.status() != Response.OK) {
            throw new ProtocolException("it answers " + response.status());
        }
        return response.content();
    }

    /** A proxy that is closed for maintenance says "retry after" too, and is not worth waiting for. */
    private static boolean isFromABusyBroker(Response response) {
        try {
            return response.retryAfter().isPresent()
                    && Problem.fromJson(JsonObject.parse(response.body())).code() == Problem.Code.BUSY;
        } catch (MalformedMessageException e) {
            return false;
        }
    }

    private Response send(Request request) throws IOException {
        HttpConnection used = idle.pollFirst();
        if (used != null) {
            try {
                return exchange(used, request);
            } catch (EOFException | SocketException e) {
                // A server may close a kept connection at any time.
            }
        }
        return exchange(connect(), request);
    }

    private HttpConnection connect() throws IOException {
        Socket socket = new Socket(Proxy.NO_PROXY);
        try {
            socket.connect(new InetSocketAddress(peer.host(), peer.port()), (int) Dialer.CONNECT_TIMEOUT.toMillis());
            return new HttpConnection(socket, socket, origin);
        } catch (IOException e) {
            socket.close();
            throw new IOException(Transport.reasonOf(e), e);
        }
    }

    private Response exchange(HttpConnection http, Request request) throws IOException {
        Future<?> alarm = http.closeAfter(MAX_CHUNK_TIME);
        try {
            Response response = http.exchange(request, "", SILENCE);
            if (http.isOpen()) {
                idle.addFirst(http);
            }
            return response;
        } catch (IOException e) {
            boolean timedOut = !http.isOpen() || e instanceof SocketTimeoutException;
            http.close();
            throw timedOut ? new IOException("it is silent or too slow", e) : e;
        } finally {
            alarm.cancel(false);
        }
    }

    @Override
    public void close() {
        idle.forEach(HttpConnection::close);
    }
}
