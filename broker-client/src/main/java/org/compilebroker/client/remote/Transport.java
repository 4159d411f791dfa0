package org.compilebroker.client.remote;

import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.compilebroker.client.connection.PinnedTls;
import org.compilebroker.client.node.NodeClock;
import org.compilebroker.client.protocol.Connection;
import org.compilebroker.client.protocol.Problem;
import org.compilebroker.client.protocol.Routes;
import org.compilebroker.client.protocol.Units;
import org.jspecify.annotations.Nullable;

/**
 * Sends requests from any thread over a pool of connections. A broker that has never answered gets one try, so that a
 * job without one starts at once. One that has answered may be restarting, and gets {@link #SILENCE} to come back.
 * Every request of the protocol is safe to repeat.
 */
final class Transport implements AutoCloseable {
    private static final Duration SILENCE = Duration.ofSeconds(30);
    private static final Duration LAST_CHANCE = Duration.ofSeconds(2);
    /** An outage that ends sooner is not worth a line in a job's log. */
    private static final Duration UNANNOUNCED = Duration.ofSeconds(2);

    private static final Duration MAX_BACKOFF = Duration.ofSeconds(1);
    private static final int RETRIES_WHEN_HUNG_UP_ON = 2;

    private record Dial(FutureTask<Optional<HttpConnection>> task, long startNanos) {
        Optional<HttpConnection> await() throws IOException {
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
    private final Consumer<String> notices;
    private final NodeClock clock;
    private final AtomicBoolean toldOfBusyBroker = new AtomicBoolean();
    private final AtomicBoolean toldOfOutage = new AtomicBoolean();
    private final AtomicBoolean gaveUpOnBusyBroker = new AtomicBoolean();
    private final AtomicReference<@Nullable Dial> ahead = new AtomicReference<>();
    private final Deque<HttpConnection> idle = new ConcurrentLinkedDeque<>();
    private final Deque<HttpConnection> keptForHeartbeats = new ConcurrentLinkedDeque<>();
    private final Set<HttpConnection> open = ConcurrentHashMap.newKeySet();
    private @Nullable Connection connection;
    private @Nullable Dialer dialer;
    private @Nullable Credentials credentials;
    private volatile boolean hasAnswered;
    private volatile boolean closed;
    private volatile @Nullable Long silentSinceNanos;

    Transport(List<Path> connectionFiles, Consumer<String> notices, NodeClock clock) {
        this.clock = clock;
        this.connectionFiles = connectionFiles;
        this.notices = notices;
    }

    /** Opens the first connection in the background, after {@code first}. If that fails, the first request does. */
    void dialAhead(Runnable first) {
        FutureTask<Optional<HttpConnection>> task = new FutureTask<>(() -> {
            first.run();
            try {
                return Optional.of(dialer().dial(SILENCE));
            } catch (BrokerException e) {
                return Optional.empty(); // The connection file may be there by the first request.
            }
        });
        ahead.set(new Dial(task, clock.nanos()));
        Thread thread = new Thread(task, "dial-ahead");
        thread.setDaemon(true);
        thread.start();
    }

    Response send(Request request) throws BrokerException {
        return send(failures -> request);
    }

    /** @param request what to send after so many failed tries */
    Response send(IntFunction<Request> request) throws BrokerException {
        Backoff backoff = newBackoff();
        Response response = sendThroughOutages(request);
        while (backoff.pausesFor(response) && !closed) {
            response = sendThroughOutages(request);
        }
        return response;
    }

    Backoff newBackoff() {
        return new Backoff(this::tellOfBusyBroker, gaveUpOnBusyBroker, clock);
    }

    private void tellOfBusyBroker() {
        if (!toldOfBusyBroker.getAndSet(true)) {
            notices.accept(name() + " is busy; waiting up to " + Units.format(Backoff.PATIENCE) + " for a turn.");
        }
    }

    private Response sendThroughOutages(IntFunction<Request> request) throws BrokerException {
        // It counts for itself too, because heartbeats may pass where large requests never do.
        long startNanos = clock.nanos();
        for (int failures = 0; ; failures++) {
            try {
                return sendOnce(request.apply(failures), Collections.max(List.of(patience(), LAST_CHANCE)));
            } catch (BrokerException e) {
                startNanos = failures == 0 ? clock.nanos() : startNanos;
                boolean isOver = patience().isNegative() || clock.nanos() - startNanos > SILENCE.toNanos();
                // The second try is free: the first may have met a connection that the broker had closed as idle.
                if (e.isRefusal() || closed || (hasAnswered ? failures > 0 && isOver : !mayBeOverrun(e, failures))) {
                    throw e;
                }
                // Heartbeats go on beside the job, which does not wait for them.
                if (hasAnswered && !request.apply(failures).keepsALease()) {
                    tellOfOutage();
                }
                if (failures > 0 || !hasAnswered) {
                    clock.sleep(Duration.ofNanos(ThreadLocalRandom.current().nextLong(MAX_BACKOFF.toNanos())));
                }
            }
        }
    }

    private void tellOfOutage() {
        Duration left = patience();
        if (!left.isNegative() && SILENCE.minus(left).compareTo(UNANNOUNCED) >= 0 && !toldOfOutage.getAndSet(true)) {
            notices.accept(name() + " has stopped answering; trying again for up to " + Units.format(left) + ".");
        }
    }

    /** A broker past its limit of connections takes one and hangs up, as no absent broker does. */
    private synchronized boolean mayBeOverrun(BrokerException e, int failures) {
        return failures < RETRIES_WHEN_HUNG_UP_ON
                && e.getCause() instanceof IOException cause
                && dialer != null
                && dialer.wasAccepted()
                && isHangUp(cause);
    }

    private static boolean isHangUp(Throwable e) {
        return e instanceof EOFException
                || e instanceof SocketException
                || (e.getCause() != null && isHangUp(e.getCause()));
    }

    /** One short try, for a request that is not worth holding a job up for. */
    Response sendBriefly(Request request) throws BrokerException {
        return sendOnce(request, LAST_CHANCE);
    }

    private Response sendOnce(Request request, Duration silence) throws BrokerException {
        Dialer broker = dialer();
        Dial early = ahead.getAndSet(null);
        long startNanos = early == null ? clock.nanos() : early.startNanos();
        Deque<HttpConnection> pool = request.keepsALease() ? keptForHeartbeats : idle;
        HttpConnection http = pool.pollFirst();
        http = http == null ? idle.pollFirst() : http;
        try {
            if (http == null) {
                Optional<HttpConnection> opened = early == null ? Optional.empty() : early.await();
                http = opened.isPresent() ? opened.get() : broker.dial(silence);
                open.add(http);
                // One that was opened ahead may have been closed as idle since, and then deserves a second try.
                if (opened.isPresent()) {
                    hasAnswered = true;
                }
            }
            Response response = exchange(http, request, silence);
            hasAnswered = true;
            silentSinceNanos = null;
            if (http.isOpen()) {
                pool.addFirst(http);
            } else {
                open.remove(http);
            }
            return response;
        } catch (BrokerException e) {
            idle.addFirst(requireNonNull(http));
            throw e;
        } catch (IOException e) {
            if (silentSinceNanos == null) {
                // A reset is news from this moment; a timeout has been silence all along.
                long now = clock.nanos();
                silentSinceNanos = now - startNanos >= silence.toNanos() ? now - silence.toNanos() : now;
            }
            for (; http != null; http = idle.pollFirst()) {
                open.remove(http);
                http.close();
            }
            BrokerException failure = unreachable(e);
            followTheBroker();
            throw failure;
        }
    }

    /** It may be back on another host or port, which the connection file then names. */
    private synchronized void followTheBroker() {
        Connection last = requireNonNull(connection);
        try {
            Connection now = ConnectionFile.read(connectionFiles);
            // Also if the file is the same, as a dialer keeps to the one host that has worked, and not to a standby's.
            if (now.fingerprint().equals(last.fingerprint()) && (hasAnswered || !now.equals(last))) {
                connection = now;
                dialer = new Dialer(now);
            }
        } catch (BrokerException unreadable) {
            // The last address is still the best guess.
        }
    }

    private Response exchange(HttpConnection http, Request request, Duration silence) throws IOException {
        Credentials own = credentials();
        Credentials.Login login =
                credential -> http.exchange(Request.of("POST", Routes.LOGIN, credential), "", silence);
        String token = own.token(login);
        Response response = http.exchange(request, token, silence);
        return response.is(Problem.Code.UNAUTHORIZED) && own.forget(token)
                ? http.exchange(request, own.token(login), silence)
                : response;
    }

    private synchronized Credentials credentials() {
        return requireNonNull(credentials);
    }

    private Duration patience() {
        Long since = silentSinceNanos;
        return since == null ? SILENCE : SILENCE.minusNanos(clock.nanos() - since);
    }

    synchronized Connection connection() throws BrokerException {
        dialer();
        return requireNonNull(connection);
    }

    synchronized Dialer dialer() throws BrokerException {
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
        BrokerException absent = new BrokerException(
                name() + " cannot be reached (" + reasonOf(e) + ").",
                "Check 'broker-server status' on the login node.");
        absent.initCause(e);
        return absent;
    }

    static String reasonOf(IOException e) {
        return e instanceof UnknownHostException
                ? "its name is unknown here"
                : e instanceof SocketTimeoutException ? "it is silent" : String.valueOf(e.getMessage());
    }

    /** Also ends requests that other threads have under way. */
    @Override
    public void close() {
        closed = true;
        open.forEach(HttpConnection::close);
    }
}
