package org.compilebroker.client.remote;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import org.compilebroker.client.protocol.Connection;
import org.compilebroker.client.protocol.Problem;
import org.compilebroker.client.protocol.Routes;
import org.compilebroker.client.remote.HttpConnection.Response;
import org.jspecify.annotations.Nullable;

/**
 * Sends requests from any thread over a pool of connections. A broker that has never answered gets one try, so that a
 * job without one starts at once. One that has answered may be restarting, and gets {@link #SILENCE} to come back.
 * Every request of the protocol is safe to repeat.
 */
final class Transport implements AutoCloseable {
    private static final Duration SILENCE = Duration.ofSeconds(30);
    private static final Duration LAST_CHANCE = Duration.ofSeconds(2);
    private static final Duration MAX_BACKOFF = Duration.ofSeconds(1);

    private record Dial(FutureTask<HttpConnection> task, long startNanos) {
        HttpConnection await() throws IOException {
            try {
                return task.get();
            } catch (ExecutionException e) {
                throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("interrupted");
            }
        }
    }

    private final List<Path> connectionFiles;
    private final AtomicReference<@Nullable Dial> ahead = new AtomicReference<>();
    private final Deque<HttpConnection> idle = new ConcurrentLinkedDeque<>();
    private final Set<HttpConnection> open = ConcurrentHashMap.newKeySet();
    private @Nullable Connection connection;
    private @Nullable Dialer dialer;
    private @Nullable Credentials credentials;
    private volatile boolean hasAnswered;
    private volatile boolean closed;
    private volatile @Nullable Long silentSinceNanos;

    Transport(List<Path> connectionFiles) {
        this.connectionFiles = connectionFiles;
    }

    /** Opens the first connection in the background. If that fails, the first request does. */
    void dialAhead() {
        FutureTask<HttpConnection> task = new FutureTask<>(() -> dialer().dial(SILENCE));
        ahead.set(new Dial(task, System.nanoTime()));
        Thread thread = new Thread(task, "dial-ahead");
        thread.setDaemon(true);
        thread.start();
    }

    /** @param body the body to send after so many failed tries */
    Response send(String method, String path, IntFunction<byte[]> body) throws BrokerException {
        for (int failures = 0; ; failures++) {
            try {
                return sendOnce(method, path, body.apply(failures), max(patience(), LAST_CHANCE));
            } catch (BrokerException e) {
                // The second try is free: the first may have met a connection that the broker had closed as idle.
                if (e.isRefusal()
                        || !hasAnswered
                        || closed
                        || (failures > 0 && patience().isNegative())) {
                    throw e;
                }
                if (failures > 0) {
                    LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(MAX_BACKOFF.toNanos()));
                }
            }
        }
    }

    /** One short try, for a request that is not worth holding a job up for. */
    Response sendBriefly(String method, String path, byte[] body) throws BrokerException {
        return sendOnce(method, path, body, LAST_CHANCE);
    }

    private Response sendOnce(String method, String path, byte[] body, Duration silence) throws BrokerException {
        Dialer broker = dialer();
        Dial early = ahead.getAndSet(null);
        long startNanos = early == null ? System.nanoTime() : early.startNanos();
        HttpConnection http = idle.pollFirst();
        try {
            if (http == null) {
                http = early == null ? broker.dial(silence) : early.await();
                open.add(http);
                // One that was opened ahead may have been closed as idle since, and then deserves a second try.
                if (early != null) {
                    hasAnswered = true;
                }
            }
            Response response = exchange(http, method, path, body, silence);
            hasAnswered = true;
            silentSinceNanos = null;
            idle.addFirst(http);
            return response;
        } catch (BrokerException e) {
            idle.addFirst(requireNonNull(http));
            throw e;
        } catch (IOException e) {
            if (silentSinceNanos == null) {
                // A reset is news from this moment; a timeout has been silence all along.
                long now = System.nanoTime();
                silentSinceNanos = now - startNanos >= silence.toNanos() ? now - silence.toNanos() : now;
            }
            for (; http != null; http = idle.pollFirst()) {
                open.remove(http);
                http.close();
            }
            throw unreachable(e);
        }
    }

    private Response exchange(HttpConnection http, String method, String path, byte[] body, Duration silence)
            throws IOException {
        Credentials own = credentials();
        Credentials.Login login = credential -> http.exchange("POST", Routes.LOGIN, "", credential, silence);
        String token = own.token(login);
        Response response = http.exchange(method, path, token, body, silence);
        return response.status() == Problem.Code.UNAUTHORIZED.status() && own.forget(token)
                ? http.exchange(method, path, own.token(login), body, silence)
                : response;
    }

    private synchronized Credentials credentials() {
        return requireNonNull(credentials);
    }

    private Duration patience() {
        Long since = silentSinceNanos;
        return since == null ? SILENCE : SILENCE.minusNanos(System.nanoTime() - since);
    }

    private static Duration max(Duration a, Duration b) {
        return a.compareTo(b) > 0 ? a : b;
    }

    private synchronized Dialer dialer() throws BrokerException {
        if (dialer == null) {
            connection = ConnectionFile.read(connectionFiles);
            credentials = new Credentials(connection);
            dialer = new Dialer(connection);
        }
        return dialer;
    }

    /** Such as {@code the broker at login:7001}, for messages. */
    synchronized String name() {
        return connection == null ? "the broker" : "the broker at " + connection.address();
    }

    private BrokerException unreachable(IOException e) {
        if (e.getCause() instanceof PinnedTls.WrongCertificateException) {
            return new BrokerException(
                    name() + " shows another certificate than the connection file names, so it was sent nothing.",
                    "Run 'broker-server start' on the login node, which writes a current connection file.");
        }
        String reason = e instanceof UnknownHostException
                ? "its name is unknown here"
                : e instanceof SocketTimeoutException ? "it is silent" : String.valueOf(e.getMessage());
        return new BrokerException(
                name() + " cannot be reached (" + reason + ").", "Check 'broker-server status' on the login node.");
    }

    /** Also ends requests that other threads have under way. */
    @Override
    public void close() {
        closed = true;
        open.forEach(HttpConnection::close);
    }
}
