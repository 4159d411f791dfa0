package org.compilebroker.server.http;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.compilebroker.client.artifact.Chunk;
import org.compilebroker.client.protocol.Address;
import org.compilebroker.client.protocol.Connection;
import org.compilebroker.server.MovedClock;
import org.compilebroker.server.WireClient;
import org.compilebroker.server.auth.Authenticator;
import org.compilebroker.server.auth.Identity;
import org.compilebroker.server.auth.Token;
import org.compilebroker.server.broker.Broker;
import org.compilebroker.server.broker.Workers;
import org.compilebroker.server.lease.LeaseTerms;
import org.compilebroker.server.store.Namespace;
import org.compilebroker.server.store.RocksStore;

/** A real broker, store and listener in the test's process, with two namespaces and a clock that the test moves. */
final class LoopbackBroker implements AutoCloseable {
    static final Duration TTL = Duration.ofSeconds(15);

    private static final Identity IDENTITY = Identity.generate();
    private static final Token GUEST = Token.random();

    final MovedClock clock = new MovedClock();
    final RocksStore store;
    final Broker broker;

    private final ExecutorService pool = Executors.newFixedThreadPool(2);
    private final List<WireClient> clients = new ArrayList<>();
    private final Listeners listeners;
    private final int port;

    /** It has room for one chunk at a time. */
    LoopbackBroker(Path folder, Duration silence) throws IOException {
        store = RocksStore.open(folder);
        broker = new Broker(store, new LeaseTerms(TTL, Duration.ofHours(2)), clock, new Workers(pool, pool, pool));
        listeners = new Listeners(IDENTITY, new Listeners.Limits(Chunk.TARGET_BYTES, Chunk.TARGET_BYTES, silence), 1);
        Authenticator tokens =
                new Authenticator(Map.of(Namespace.OWNER, IDENTITY.ownerToken(), new Namespace("guest"), GUEST));
        port = listen(new ClientRoutes(broker, tokens));
    }

    private int listen(Router router) throws IOException {
        return listeners.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), true, router);
    }

    WireClient owner() throws IOException {
        return bearing(IDENTITY.ownerToken().reveal());
    }

    WireClient guest() throws IOException {
        return bearing(GUEST.reveal());
    }

    WireClient bearing(String token) throws IOException {
        WireClient client = new WireClient(connection(token));
        clients.add(client);
        return client;
    }

    Connection ownersConnection() {
        return connection(IDENTITY.ownerToken().reveal());
    }

    private Connection connection(String token) {
        return new Connection(new Address("127.0.0.1", port), List.of(), IDENTITY.fingerprint(), token);
    }

    void awaitWaiters(int count) {
        await().pollInterval(Duration.ofMillis(5))
                .until(() -> broker.leases().get(0).waiters() == count);
    }

    @Override
    public void close() throws IOException {
        for (WireClient client : clients) {
            client.close();
        }
        listeners.close();
        pool.shutdown();
        await().pollInterval(Duration.ofMillis(1)).until(pool::isTerminated);
        store.close();
    }
}
