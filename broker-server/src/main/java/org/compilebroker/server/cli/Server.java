package org.compilebroker.server.cli;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.compilebroker.client.protocol.Address;
import org.compilebroker.client.protocol.Connection;
import org.compilebroker.client.protocol.PlainChunks;
import org.compilebroker.probe.Munge;
import org.compilebroker.server.admin.AdminRoutes;
import org.compilebroker.server.admin.Subsystems;
import org.compilebroker.server.admin.UserRoutes;
import org.compilebroker.server.auth.Authenticator;
import org.compilebroker.server.auth.ChunkPrefixes;
import org.compilebroker.server.auth.Identity;
import org.compilebroker.server.auth.MungeLogins;
import org.compilebroker.server.auth.Token;
import org.compilebroker.server.broker.Broker;
import org.compilebroker.server.broker.SiteNamespace;
import org.compilebroker.server.broker.Workers;
import org.compilebroker.server.http.ClientRoutes;
import org.compilebroker.server.http.Downloads;
import org.compilebroker.server.http.Limits;
import org.compilebroker.server.http.Listeners;
import org.compilebroker.server.http.Listeners.Audience;
import org.compilebroker.server.http.PlainRoutes;
import org.compilebroker.server.http.Router;
import org.compilebroker.server.http.Spool;
import org.compilebroker.server.lease.MonotonicClock;
import org.compilebroker.server.store.ChunkReader;
import org.compilebroker.server.store.OpenFiles;
import org.compilebroker.server.store.Store;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running broker: its parts, put together in order and closed in reverse. */
final class Server implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);
    private static final Duration TICK = Duration.ofMillis(100);
    private static final Duration UPKEEP = Duration.ofSeconds(1);
    private static final Duration SPOOL_UPKEEP = Duration.ofMinutes(1);
    private static final Duration LAST_WORK = Duration.ofSeconds(10);

    // With the JVM's and RocksDB's own, the broker stays within 40 threads. Some sites allow a user only 128.
    private static final int MAX_EVENT_LOOPS = 3;
    private static final int TRANSFER_THREADS = 2;
    private static final int READ_THREADS = 3;
    private static final int LOOKUP_THREADS = 2;
    private static final int CHANGE_THREADS = 2;
    private static final int ADMIN_THREADS = 2;

    private interface PeriodicTask {
        void run() throws IOException;
    }

    private final ArrayDeque<AutoCloseable> parts = new ArrayDeque<>();
    private final List<ExecutorService> pools = new ArrayList<>();
    private final long originNanos = System.nanoTime();
    private final MonotonicClock clock = () -> Duration.ofNanos(System.nanoTime() - originNanos);
    private boolean closed;

    /** Returns once clients are served. Whatever the outcome, {@link #close} must follow. */
    synchronized Endpoints open(Settings settings) throws CommandException, IOException {
        if (closed) {
            throw CommandException.failed("stopped before it was ready.");
        }
        DataFolder data = settings.data();
        DataFolderLock folderLock = own(DataFolderLock.take(data));
        settings.connectionFile().checkReplaceableBy(data);
        if (settings.siteFile().isPresent()) {
            settings.siteFile().get().checkReplaceableBy(data);
        }
        Identity identity = data.identityOrNew();
        Optional<MungeLogins> logins =
                settings.siteFile().isPresent() ? Optional.of(logins(identity)) : Optional.empty();
        ScheduledExecutorService timer = pool("timer", 1);
        Subsystems all = start(data.openStore(), settings, timer);
        // Again, because opening a store takes long enough for another broker to start.
        settings.connectionFile().checkReplaceableBy(data);
        Endpoints endpoints = listen(settings, identity, all, logins, timer);
        Connection connection = endpoints.connectionWith(identity.ownerToken());
        settings.connectionFile().write(connection, data);
        if (settings.siteFile().isPresent()) {
            settings.siteFile().get().write(connection.withoutToken(), data);
        }
        folderLock.announce(endpoints);
        LOG.info("Serving {} at {}, and its admin at {}", data, endpoints.address(), endpoints.adminUrl());
        return endpoints;
    }

    private MungeLogins logins(Identity identity) throws CommandException {
        try {
            Munge munge = Munge.load();
            munge.encode("");
            return new MungeLogins(munge, identity.fingerprint(), clock, pool("munge", 1));
        } catch (IOException e) {
            throw CommandException.failed("--munge needs MUNGE on this host, but " + e.getMessage()
                    + ".\nStart munged, or name its socket in " + Munge.SOCKET_VARIABLE + ".");
        }
    }

    private Subsystems start(Store store, Settings settings, ScheduledExecutorService timer) throws IOException {
        parts.push(() -> closeWhenIdle(store));
        ScheduledExecutorService changes = pool("change", CHANGE_THREADS);
        ScheduledExecutorService upkeep = pool("upkeep", 1);
        Workers workers = new Workers(pool("transfer", TRANSFER_THREADS), changes, pool("check", 1));
        Broker broker = new Broker(
                store.catalog(),
                store.chunks(),
                new SiteNamespace(settings.siteNamespace()),
                settings.terms(),
                clock,
                workers);
        Subsystems all = Subsystems.around(
                broker, store, settings.limits(), InstantSource.system(), upkeep, pool("lookup", LOOKUP_THREADS));
        repeat(timer, TICK, broker::tick);
        repeat(changes, UPKEEP, store.statistics()::save);
        // For a change that could not be saved when it was made.
        repeat(changes, UPKEEP, store.adminState()::save);
        repeat(upkeep, UPKEEP, all.space()::tidy);
        return all;
    }

    /** A failure is logged once, and does not end the repetition. */
    private static void repeat(ScheduledExecutorService pool, Duration interval, PeriodicTask task) {
        AtomicBoolean failing = new AtomicBoolean();
        Runnable round = () -> {
            try {
                task.run();
                failing.set(false);
            } catch (IOException | RuntimeException e) {
                if (!failing.getAndSet(true) && !pool.isShutdown()) {
                    LOG.warn("The broker's upkeep fails", e);
                }
            }
        };
        var unused = pool.scheduleWithFixedDelay(round, 0, interval.toMillis(), TimeUnit.MILLISECONDS);
    }

    private Endpoints listen(
            Settings settings,
            Identity identity,
            Subsystems all,
            Optional<MungeLogins> logins,
            ScheduledExecutorService timer)
            throws CommandException, IOException {
        Runtime jvm = Runtime.getRuntime();
        Listeners listeners = own(new Listeners(
                identity,
                Limits.within(jvm.maxMemory(), OpenFiles.spare()),
                Math.min(jvm.availableProcessors(), MAX_EVENT_LOOPS)));
        repeat(timer, UPKEEP, () -> listeners.sweep(UPKEEP));
        Authenticator authenticator = new Authenticator(identity.ownerToken(), all.tokens(), logins);
        ChunkReader chunks = all.broker().site().through(all.store().chunks());
        Executor readers = pool("read", READ_THREADS);
        Spool spool = own(new Spool(chunks, readers, settings.spoolFolder(), settings.spoolBytes()));
        repeat(timer, SPOOL_UPKEEP, () -> spool.age(SPOOL_UPKEEP));
        Downloads downloads = listeners.downloadsFrom(chunks, readers, spool);
        ChunkPrefixes prefixes = new ChunkPrefixes(identity, all.tokens());
        DataFolder.Ports kept = settings.data().keptPorts();

        // First, because hits name its port.
        Optional<ListenAddress> plain = settings.plainChunks();
        int plainPort = plain.isEmpty()
                ? kept.plainChunks()
                : portOf(plain.get()
                        .listen(
                                listeners,
                                kept.plainChunks(),
                                Audience.CLIENTS,
                                false,
                                new PlainRoutes(all.broker(), downloads, prefixes)));
        Router clientRoutes = new ClientRoutes(
                all.broker(),
                all.entries(),
                all.space(),
                all.health(),
                downloads,
                authenticator,
                namespace -> plain.map(at -> new PlainChunks(at.onlyHost(), plainPort, prefixes.of(namespace))));
        Executor adminThreads = pool("admin", ADMIN_THREADS);
        Router userRoutes = new UserRoutes(all, authenticator, clientRoutes, adminThreads);
        int port = portOf(settings.clients().listen(listeners, kept.clients(), Audience.CLIENTS, true, userRoutes));

        Address address = settings.clients().publicAddress(port);
        List<String> otherHosts = settings.clients().otherHosts();
        Function<Token, Connection> connections =
                token -> new Connection(address, otherHosts, identity.fingerprint(), token.reveal());
        Router adminRoutes = new AdminRoutes(all, identity.adminToken(), connections, adminThreads);
        boolean adminTls = !settings.admin().ip().isLoopbackAddress();
        int adminPort = portOf(settings.admin().listen(listeners, kept.admin(), Audience.ADMIN, adminTls, adminRoutes));
        settings.data().keep(new DataFolder.Ports(port, adminPort, plainPort));
        settings.data().keepServedOptions(settings.options());

        String scheme = adminTls ? "https://" : "http://";
        return new Endpoints(
                address,
                otherHosts,
                identity.fingerprint(),
                scheme + settings.admin().publicAddress(adminPort),
                scheme + settings.admin().localAddress(adminPort),
                plain.isEmpty() ? "" : "http://" + plain.get().publicAddress(plainPort),
                settings.connectionFile().toString(),
                settings.siteFile().map(ConnectionFile::toString).orElse(""));
    }

    private static int portOf(ListenAddress.Bound bound) {
        bound.notice().ifPresent(ServerMain::tell);
        return bound.port();
    }

    private <T extends AutoCloseable> T own(T part) {
        parts.push(part);
        return part;
    }

    private ScheduledExecutorService pool(String name, int threads) {
        ScheduledThreadPoolExecutor pool =
                new ScheduledThreadPoolExecutor(threads, new DefaultThreadFactory(name, true));
        // Now, because the user's other programs may have used up `ulimit -u` by the time that they are needed.
        pool.prestartAllCoreThreads();
        pools.add(pool);
        return pool;
    }

    private void closeWhenIdle(Store store) throws InterruptedException {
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
