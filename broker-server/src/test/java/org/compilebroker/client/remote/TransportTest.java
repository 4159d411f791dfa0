package org.compilebroker.client.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.compilebroker.client.node.SkippingClock;
import org.compilebroker.client.protocol.Routes;
import org.compilebroker.server.LoopbackBroker;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** It lives in the server's module, which has a broker to speak to. */
class TransportTest {
    private static final Request REQUEST = Request.of("GET", Routes.ROOM);

    private final SkippingClock clock = new SkippingClock();
    private final List<String> notices = new CopyOnWriteArrayList<>();
    private LoopbackBroker server;
    private Path connectionFile;
    private Transport transport;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        server = new LoopbackBroker(folder.resolve("store"));
        connectionFile = Files.write(
                folder.resolve("site.json"), server.ownersConnection().toJson().toBytes());
        transport = new Transport(List.of(connectionFile), notices::add, clock);
    }

    @AfterEach
    void stop() throws IOException {
        transport.close();
        server.close();
    }

    @Test
    void aBrokerThatHasNeverAnsweredGetsOneTry() {
        server.stopListening();

        assertThatThrownBy(() -> transport.send(REQUEST)).hasMessageContaining("cannot be reached");
        assertThat(clock.since(0)).isZero();
    }

    @Test
    void oneThatHasAnsweredGetsHalfAMinuteInAll() throws IOException {
        transport.send(REQUEST);
        server.stopListening();

        assertThatThrownBy(() -> transport.send(REQUEST)).hasMessageContaining("cannot be reached");
        assertThatThrownBy(() -> transport.send(REQUEST)).hasMessageContaining("cannot be reached");
        assertThat(clock.since(0)).isBetween(Duration.ofSeconds(30), Duration.ofSeconds(31));
        assertThat(notices).singleElement().asString().contains("has stopped answering; trying again for up to");
    }

    @Test
    void aBrokerThatIsBackOnAnotherPortIsFollowed(@TempDir Path folder) throws IOException {
        transport.send(REQUEST);
        try (LoopbackBroker successor = new LoopbackBroker(folder)) {
            server.stopListening();
            Files.write(connectionFile, successor.ownersConnection().toJson().toBytes());

            assertThat(transport.send(REQUEST).status()).isEqualTo(Response.OK);
            assertThat(transport.connection()).isEqualTo(successor.ownersConnection());
        }
    }

    @Test
    void aConnectionThatWasClosedAsIdleCostsNoPause() throws IOException {
        transport.send(REQUEST);
        server.sweep(Duration.ofDays(1));

        assertThat(transport.send(REQUEST).status()).isEqualTo(Response.OK);
        assertThat(clock.since(0)).isZero();
        assertThat(notices).isEmpty();
    }

    @Test
    void aConnectionFileThatAppearsAfterTheFirstDialIsUsed() throws Exception {
        Path aside = Files.move(connectionFile, connectionFile.resolveSibling("aside"));
        transport.dialAhead(() -> {});
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (thread.getName().equals("dial-ahead")) {
                thread.join();
            }
        }
        Files.move(aside, connectionFile);

        assertThat(transport.send(REQUEST).status()).isEqualTo(Response.OK);
    }
}
