package org.compilebroker.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.compilebroker.client.artifact.Chunk;
import org.compilebroker.client.protocol.Claim;
import org.compilebroker.client.protocol.JsonObject;
import org.compilebroker.client.protocol.Lease;
import org.compilebroker.client.protocol.PlainChunks;
import org.compilebroker.key.Key;
import org.compilebroker.load.Crowds;
import org.compilebroker.server.Tree;
import org.compilebroker.server.WireClient;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CapacityIT {
    private static final Key KEY = Tree.key("key");
    private static final Tree TREE = Tree.of("kernel");

    private final Installation broker;

    CapacityIT(@TempDir Path home) throws IOException {
        broker = new Installation(home).borrowCertificate();
    }

    @AfterEach
    void stop() {
        broker.close();
    }

    @Test
    void aStormOfNewClientsEndsWithNoErrorAndNoLostLease() throws IOException {
        broker.start().json();

        JsonObject storm = Crowds.storm(broker.connection(), 100, 0);

        assertThat(storm.count("errors")).isZero();
        assertThat(storm.count("lostLeases")).isZero();
    }

    @Test
    void moreSilentConnectionsThanItHasDescriptorsStopNeitherACommitNorANewClient() throws IOException {
        int descriptors = 256;
        broker.under("prlimit", "--nofile=" + descriptors)
                .start("--lease-ttl", "5m")
                .json();
        List<Socket> silent = new ArrayList<>();
        try (WireClient builder = broker.client()) {
            Lease lease = builder.lease(KEY, "a");
            while (silent.size() < descriptors) {
                silent.add(new Socket(
                        InetAddress.getLoopbackAddress(),
                        broker.connection().address().port()));
            }

            builder.upload(TREE.chunks());
            builder.commit(KEY, lease, TREE, false).ok();
            try (WireClient late = broker.client()) {
                assertThat(late.claim(KEY, "b")).isInstanceOf(Claim.Hit.class);
            }
        } finally {
            for (Socket socket : silent) {
                socket.close();
            }
        }
        assertThat(Files.readString(broker.data.log())).doesNotContain("Too many open files");
    }

    @Test
    void aPlainChunksUrlOutlivesAKillAndIsNeverLogged() throws IOException {
        String url = broker.start("--plain-chunks", "127.0.0.1:0").json().text("plainChunksUrl");
        PlainChunks offer;
        try (WireClient client = broker.client()) {
            client.publish(KEY, TREE, false);
            offer = ((Claim.Hit) client.claim(KEY, "a")).plainChunks().orElseThrow();
        }
        broker.kill();
        broker.start("--plain-chunks", "127.0.0.1:0").json();

        Chunk chunk = TREE.contents().get(0);
        try (WireClient plain = WireClient.plain(URI.create(url).getPort())) {
            assertThat(plain.call("GET", offer.path(chunk.id())).body()).isEqualTo(chunk.stored());
        }
        assertThat(url).isEqualTo("http://" + offer.host().orElseThrow() + ":" + offer.port());
        assertThat(Files.readString(broker.data.log())).doesNotContain(offer.prefix());
    }
}
