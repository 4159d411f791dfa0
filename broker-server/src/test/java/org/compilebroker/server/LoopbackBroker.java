package org.compilebroker.server;

import static org.awaitility.Awaitility.await;

import io.netty.util.LeakPresenceDetector;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.compilebroker.client.artifact.Chunk;
import org.compilebroker.client.protocol.Address;
import org.compilebroker.client.protocol.Connection;
import org.compilebroker.client.protocol.PlainChunks;
import org.compilebroker.server.admin.AdminRoutes;
import org.compilebroker.server.admin.Subsystems;
import org.compilebroker.server.admin.UserRoutes;
import org.compilebroker.server.auth.Access;
import org.compilebroker.server.auth.Authenticator;
import org.compilebroker.server.auth.ChunkPrefixes;
import org.compilebroker.server.auth.Identity;
import org.compilebroker.server.auth.Token;
import org.compilebroker.server.broker.Broker;
import org.compilebroker.server.broker.Quotas;
import org.compilebroker.server.broker.SiteNamespace;
import org.compilebroker.server.broker.Workers;
import org.compilebroker.server.http.ClientRoutes;
import org.compilebroker.server.http.Downloads;
import org.compilebroker.server.http.Limits;
import org.compilebroker.server.http.Listeners;
import org.compilebroker.server.http.PlainRoutes;
import org.compilebroker.server.http.Router;
import org.compilebroker.server.http.Spool;
import org.compilebroker.server.lease.LeaseTerms;
import org.compilebroker.server.store.ChunkReader;
import org.compilebroker.server.store.Namespace;
import org.compilebroker.server.store.RocksStore;
import org.compilebroker.server.store.Store;

/** A real broker, store and listeners in the test's process, with two namespaces and a clock that the test moves. */
public final class LoopbackBroker implements AutoCloseable {
    public static final Duration TTL = Duration.ofSeconds(15);
    public static final Quotas.Defaults NO_LIMITS = new Quotas.Defaults(Quotas.UNLIMITED, Quotas.UNLIMITED);

    public static final Namespace SITE = new Namespace("site");
    public static final long SPOOL_BYTES = 16 << 20;
    private static final Identity IDENTITY = Identity.generate();
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    public final FakeClock clock = new FakeClock();
    public final List<String> notices = new ArrayList<>();
    public final Store store;
    public final Broker broker;
    public final Subsystems all;
    public final AdminRoutes adminRoutes;
    public final ChunkPrefixes prefixes;
    public final Spool spool;

    private final ExecutorService pool = Executors.newFixedThreadPool(2);
    private final ExecutorService upkeep = Executors.newSingleThreadExecutor();
    private final ExecutorService adminPool = Executors.newSingleThreadExecutor();
    private final List<WireClient> clients = new CopyOnWriteArrayList<>();
    private final Listeners listeners;
    private final int port;
    private final Router plainRoutes;
    private volatile Optional<Integer> plainPort = Optional.empty();
    private Token guest;

    public LoopbackBroker(Path folder) throws IOException {
        this(folder, NO_LIMITS);
    }

    public LoopbackBroker(Path folder, Quotas.Defaults limits) throws IOException {
        this(folder, limits, 100, Limits.Patience.USUAL);
    }

    /** It has room in memory for one chunk at a time, each way. */
    public LoopbackBroker(Path folder, Quotas.Defaults limits, int connections, Limits.Patience patience)
            throws IOException {
        int chunk = Chunk.TARGET_BYTES;
        Limits capacity = new Limits(connections, 1, chunk, chunk, chunk, patience);
        store = RocksStore.open(folder, clock, notices::add);
        broker = new Broker(
                store.catalog(),
                store.chunks(),
                new SiteNamespace(Optional.of(SITE)),
                new LeaseTerms(TTL, Duration.ofHours(2)),
                clock,
                new Workers(pool, pool, pool));
        all = Subsystems.around(broker, store, limits, clock, upkeep, pool);

        listeners = new Listeners(IDENTITY, capacity, 1);
        Authenticator tokens = new Authenticator(IDENTITY.ownerToken(), all.tokens(), Optional.empty());
        ChunkReader chunks = broker.site().through(store.chunks());
        spool = new Spool(chunks, pool, folder, SPOOL_BYTES);
        Downloads downloads = listeners.downloadsFrom(chunks, pool, spool);
        prefixes = new ChunkPrefixes(IDENTITY, all.tokens());
        plainRoutes = new PlainRoutes(broker, downloads, prefixes);
        Router clientRoutes = new ClientRoutes(
                broker,
                all.entries(),
                all.space(),
                all.health(),
                downloads,
                tokens,
                namespace -> plainPort.map(at -> new PlainChunks(Optional.empty(), at, prefixes.of(namespace))));
        port = listen(Listeners.Audience.CLIENTS, new UserRoutes(all, tokens, clientRoutes, adminPool));
        adminRoutes = new AdminRoutes(all, IDENTITY.adminToken(), token -> connection(port, token.reveal()), adminPool);
    }

    /** Lets time pass for the connections, which it does not otherwise. */
    public void sweep(Duration passed) {
        listeners.sweep(passed);
    }

    public void stopListening() {
        listeners.close();
    }

    /** Opens the plain listener, which hits name from then on. */
    public WireClient plain() throws IOException {
        if (plainPort.isEmpty()) {
            plainPort = Optional.of(listeners.listen(ANY_PORT, Listeners.Audience.CLIENTS, false, plainRoutes));
        }
        WireClient client = WireClient.plain(plainPort.get());
        clients.add(client);
        return client;
    }

    private int listen(Listeners.Audience audience, Router router) throws IOException {
        return listeners.listen(ANY_PORT, audience, true, router);
    }

    public WireClient owner() throws IOException {
        return bearing(IDENTITY.ownerToken().reveal());
    }

    public WireClient guest() throws IOException {
        if (guest == null) {
            guest = all.tokens()
                    .create(new Access(new Namespace("guest"), false), "")
                    .token();
        }
        return bearing(guest.reveal());
    }

    public WireClient in(Namespace namespace) throws IOException {
        return bearing(
                all.tokens().create(new Access(namespace, false), "").token().reveal());
    }

    public WireClient bearing(String token) throws IOException {
        return connect(port, token);
    }

    public WireClient admin() throws IOException {
        return adminBearing(IDENTITY.adminToken().reveal());
    }

    public WireClient adminBearing(String token) throws IOException {
        return connect(listen(Listeners.Audience.ADMIN, adminRoutes), token);
    }

    private WireClient connect(int to, String token) throws IOException {
        WireClient client = new WireClient(connection(to, token));
        clients.add(client);
        return client;
    }

    public Connection ownersConnection() {
        return connection(port, IDENTITY.ownerToken().reveal());
    }

    private static Connection connection(int to, String token) {
        return new Connection(new Address("127.0.0.1", to), List.of(), IDENTITY.fingerprint(), token);
    }

    public void awaitWaiters(int count) {
        await().pollInterval(Duration.ofMillis(5))
                .until(() -> broker.leases().get(0).waiters() == count);
    }

    /** One round of upkeep, after all that was queued for its thread. */
    public void tidy() {
        Workers.run(upkeep, () -> {
                    all.space().tidy();
                    return null;
                })
                .join();
    }

    /** Fails if a buffer of Netty's has not been released. */
    @Override
    public void close() throws IOException {
        for (WireClient client : clients) {
            client.close();
        }
        listeners.close();
        spool.close();
        for (ExecutorService threads : List.of(adminPool, upkeep, pool)) {
            threads.shutdown();
            await().pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(1)).until(threads::isTerminated);
        }
        store.close();
        LeakPresenceDetector.check();
    }
}
