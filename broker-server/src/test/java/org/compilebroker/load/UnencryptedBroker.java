package org.compilebroker.load;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.compilebroker.client.protocol.Address;
import org.compilebroker.client.protocol.Connection;
import org.compilebroker.server.admin.Subsystems;
import org.compilebroker.server.auth.Authenticator;
import org.compilebroker.server.auth.Identity;
import org.compilebroker.server.broker.Broker;
import org.compilebroker.server.broker.Quotas;
import org.compilebroker.server.broker.Workers;
import org.compilebroker.server.http.ClientRoutes;
import org.compilebroker.server.http.Limits;
import org.compilebroker.server.http.Listeners;
import org.compilebroker.server.http.Spool;
import org.compilebroker.server.lease.LeaseTerms;
import org.compilebroker.server.store.OpenFiles;
import org.compilebroker.server.store.RocksStore;
import org.compilebroker.server.store.Store;

/**
 * The real routes, store and limits without TLS, which the product never offers. It tells what a waiter costs apart from
 * its encryption. The arguments are a folder for the store, and the connection file to write.
 */
public final class UnencryptedBroker {
    private static final Duration TICK = Duration.ofMillis(100);

    private UnencryptedBroker() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        LoadGenerator.endAtTheLatestAfter(LoadGenerator.LONGEST_RUN);
        InstantSource clock = InstantSource.system();
        Executor pool = Executors.newFixedThreadPool(2);
        Store store = RocksStore.open(Path.of(arguments[0]), clock, System.err::println);
        Broker broker = new Broker(
                store.catalog(),
                store.chunks(),
                new LeaseTerms(Duration.ofSeconds(15), Duration.ofHours(2)),
                () -> Duration.ofNanos(System.nanoTime()),
                new Workers(pool, pool, pool));
        Subsystems all = Subsystems.around(
                broker,
                store,
                new Quotas.Defaults(Quotas.UNLIMITED, Quotas.UNLIMITED),
                clock,
                Executors.newSingleThreadExecutor(),
                pool);
        Identity identity = Identity.generate();
        Listeners listeners =
                new Listeners(identity, Limits.within(Runtime.getRuntime().maxMemory(), OpenFiles.spare()), 2);
        ClientRoutes routes = new ClientRoutes(
                broker,
                all.entries(),
                all.space(),
                all.health(),
                listeners.downloadsFrom(store.chunks(), pool, new Spool(store.chunks(), pool, Path.of("/tmp"), 0)),
                new Authenticator(identity.ownerToken(), all.tokens(), Optional.empty()),
                namespace -> Optional.empty());
        int port = listeners.listen(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), Listeners.Audience.CLIENTS, false, routes);
        Connection connection = new Connection(
                new Address("127.0.0.1", port),
                List.of(),
                identity.fingerprint(),
                identity.ownerToken().reveal());
        Files.move(
                Files.write(Path.of(arguments[1] + ".new"), connection.toJson().toBytes()), Path.of(arguments[1]));
        while (true) {
            Thread.sleep(TICK.toMillis());
            broker.tick();
            listeners.sweep(TICK);
        }
    }
}
