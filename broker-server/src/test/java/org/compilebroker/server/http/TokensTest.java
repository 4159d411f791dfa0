package org.compilebroker.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.compilebroker.client.artifact.Chunk;
import org.compilebroker.client.protocol.ArtifactRef;
import org.compilebroker.client.protocol.Claim;
import org.compilebroker.client.protocol.JsonObject;
import org.compilebroker.client.protocol.Lease;
import org.compilebroker.client.protocol.Routes;
import org.compilebroker.key.Key;
import org.compilebroker.server.LoopbackBroker;
import org.compilebroker.server.Tree;
import org.compilebroker.server.WireClient;
import org.compilebroker.server.auth.Access;
import org.compilebroker.server.auth.Tokens;
import org.compilebroker.server.store.Namespace;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TokensTest {
    private static final Key KEY = Tree.key("key");
    private static final Tree TREE = Tree.of("a");

    private LoopbackBroker server;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        server = new LoopbackBroker(folder);
    }

    @AfterEach
    void stop() throws IOException {
        server.close();
    }

    @Test
    void aReadOnlyTokenFetchesAndChangesNothing() throws IOException {
        server.owner().publish(KEY, TREE, true);
        WireClient reader = server.bearing(issue(true).token().reveal());

        ArtifactRef artifact = ((Claim.Hit) reader.claim(KEY, "reader")).artifact();
        reader.restore(artifact);

        assertThat(artifact.extensible()).isFalse();
        Chunk chunk = TREE.contents().get(0);
        assertThat(List.of(
                        reader.post(
                                Tree.key("new"),
                                Routes.Action.CLAIM,
                                WireClient.request("reader", Duration.ZERO).toJson()),
                        reader.call("PUT", Routes.chunk(chunk.id()), chunk.stored()),
                        reader.post(
                                KEY,
                                Routes.Action.EXTEND,
                                new JsonObject().put("manifest", TREE.id().toString())),
                        reader.commit(KEY, new Lease(1, Duration.ZERO), TREE, true),
                        reader.call("DELETE", Routes.key(KEY))))
                .allMatch(response -> response.status() == 403);
        assertThat(server.broker.leases()).isEmpty();
        assertThat(reader.list()).hasSize(1);
    }

    @Test
    void aRevokedTokenStopsOnOpenConnectionsAndInParkedClaims() throws IOException {
        Tokens.Issued issued = issue(false);
        WireClient open = server.bearing(issued.token().reveal());
        WireClient parked = server.bearing(issued.token().reveal());
        server.owner().lease(KEY, "holder");
        open.list();
        parked.park(KEY, "waiter");
        server.awaitWaiters(1);

        server.all.tokens().revoke(issued.entry().id());

        assertThat(parked.receive().status()).isEqualTo(401);
        assertThat(open.call("GET", Routes.KEYS).status()).isEqualTo(401);
        assertThat(server.broker.leases().get(0).waiters()).isZero();
    }

    @Test
    void aBrokerWithoutMungeRefusesEveryLogin() throws IOException {
        byte[] login = new JsonObject().put("credential", "MUNGE:x:").toBytes();

        assertThat(server.bearing("").call("POST", Routes.LOGIN, login).status())
                .isEqualTo(401);
    }

    private Tokens.Issued issue(boolean readOnly) throws IOException {
        return server.all.tokens().create(new Access(Namespace.OWNER, readOnly), "");
    }
}
