package org.compilebroker.server.cli;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.compilebroker.server.admin.AdminRoutes;
import org.compilebroker.server.auth.Authenticator;
import org.compilebroker.server.auth.Identity;
import org.compilebroker.server.broker.Broker;
import org.compilebroker.server.broker.Workers;
import org.compilebroker.server.http.ClientRoutes;
import org.compilebroker.server.http.Listeners;
import org.compilebroker.server.http.Router;
import org.compilebroker.server.lease.LeaseTerms;
import org.compilebroker.server.store.Namespace;
import org.compilebroker.server.store.RocksStore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running broker: its parts, put together in order and closed in reverse. */
final class Server implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);
    private static final Duration TICK = Duration.ofMillis(100);
    private static final Duration LAST_WORK = Duration.ofSeconds(10);

    // Few, because a login node may allow a user only a hundred threads.
    private static final int MAX_EVENT_LOOPS = 4;
    private static final int TRANSFER_THREADS = 4;
    private static final int CHANGE_THREADS = 2;

    private final ArrayDeque<AutoCloseable> parts = new ArrayDeque<>();
    private final List<ExecutorService> pools = new ArrayList<>();
    private boolean closed;

    /** Returns once clients are served. Whatever the outcome, {@link #close} must follow. */
    synchronized Endpoints open(Settings settings) throws CommandException, IOException {
        if (closed) {
            throw CommandException.failed("stopped before it was ready.");
        }
        DataFolder data = settings.data();
        Occupancy occupancy = own(Occupancy.take(data));
        settings.connectionFile().checkReplaceableBy(data);
        Identity identity = data.identityOrNew();
        Broker broker = startBroker(RocksStore.open(data.store()), settings.terms());
        // Again, because opening a store takes long enough for another broker to start.
        settings.connectionFile().checkReplaceableBy(data);
        Endpoints endpoints = listen(settings, identity, broker);
        settings.connectionFile().write(endpoints.connectionWith(identity.ownerToken()), data);
        occupancy.announce(endpoints);
        LOG.info("Serving {} at {}, and its admin at {}", data, endpoints.address(), endpoints.adminUrl());
        return endpoints;
    }

    private Broker startBroker(RocksStore store, LeaseTerms terms) {
        parts.push(() -> closeWhenIdle(store));
        Workers workers =
                new Workers(pool("transfer", TRANSFER_THREADS), pool("change", CHANGE_THREADS), pool("check", 1));
        long origin = System.nanoTime();
        Broker broker = new Broker(store, terms, () -> Duration.ofNanos(System.nanoTime() - origin), workers);
        var unused = pool("lease", 1).scheduleWithFixedDelay(broker::tick, 0, TICK.toMillis(), TimeUnit.MILLISECONDS);
        return broker;
    }

    private Endpoints listen(Settings settings, Identity identity, Broker broker) throws CommandException, IOException {
        Runtime jvm = Runtime.getRuntime();
        Listeners listeners = own(new Listeners(
                identity,
                Listeners.Limits.forHeap(jvm.maxMemory()),
                Math.min(jvm.availableProcessors(), MAX_EVENT_LOOPS)));
        Router clientRoutes =
                new ClientRoutes(broker, new Authenticator(Map.of(Namespace.OWNER, identity.ownerToken())));
        Router adminRoutes = new AdminRoutes(broker, identity.adminToken());
        boolean adminTls = !settings.admin().ip().isLoopbackAddress();

        DataFolder.Ports kept = settings.data().keptPorts();
        int port = portOf(settings.clients().listen(listeners, kept.clients(), true, clientRoutes));
        int adminPort = portOf(settings.admin().listen(listeners, kept.admin(), adminTls, adminRoutes));
        settings.data().keep(new DataFolder.Ports(port, adminPort));

        String scheme = adminTls ? "https://" : "http://";
        return new Endpoints(
                settings.clients().publicAddress(port),
                settings.clients().otherHosts(),
                identity.fingerprint(),
                scheme + settings.admin().publicAddress(adminPort),
                scheme + settings.admin().localAddress(adminPort),
                settings.connectionFile().toString());
    }

    private static int portOf(Binding.Bound bound) {
        bound.notice().ifPresent(ServerMain::tell);
        return bound.port();
    }

    private <T extends AutoCloseable> T own(T part) {
        parts.push(part);
        return part;
    }

    private ScheduledExecutorService pool(String name, int threads) {
        ScheduledExecutorService pool = Executors.newScheduledThreadPool(threads, new DefaultThreadFactory(name, true));
        pools.add(pool);
        return pool;
    }

    private void closeWhenIdle(RocksStore store) throws InterruptedException {
        pools.forEach(ExecutorService::shutdown);
        for (ExecutorService pool : pools) {
            if (!pool.awaitTermination(LAST_WORK.toMillis(), TimeUnit.MILLISECONDS)) {
                // Closing under a running call would crash. The heartbeat stays, as the store is still open.
                LOG.warn("The store is still busy; halting, which loses nothing that was acknowledged");
                Runtime.getRuntime().halt(0);
            }
        }
        store.close();
        LOG.info("The store is closed");
    }

    @Override
    public synchronized void close() {
        closed = true;
        while (!parts.isEmpty()) {
            try {
                parts.pop().close();
            } catch (Exception e) {
                LOG.warn("Closing failed", e);
            }
        }
    }
}
