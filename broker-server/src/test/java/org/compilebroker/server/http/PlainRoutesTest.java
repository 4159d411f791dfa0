package org.compilebroker.server.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.compilebroker.client.artifact.Chunk;
import org.compilebroker.client.protocol.Claim;
import org.compilebroker.client.protocol.PlainChunks;
import org.compilebroker.client.protocol.Routes;
import org.compilebroker.key.Digest;
import org.compilebroker.key.Key;
import org.compilebroker.server.LoopbackBroker;
import org.compilebroker.server.Tree;
import org.compilebroker.server.WireClient;
import org.compilebroker.server.WireClient.Response;
import org.compilebroker.server.auth.Access;
import org.compilebroker.server.store.Namespace;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlainRoutesTest {
    private static final Key KEY = Tree.key("key");
    private static final Tree TREE = Tree.of("kernel");
    private static final Chunk CHUNK = TREE.contents().get(0);

    @TempDir
    Path folder;

    private LoopbackBroker server;
    private WireClient owner;
    private WireClient plain;

    @BeforeEach
    void start() throws IOException {
        open();
        owner.publish(KEY, TREE, false);
    }

    private void open() throws IOException {
        server = new LoopbackBroker(folder);
        owner = server.owner();
        plain = server.plain();
    }

    @AfterEach
    void stop() throws IOException {
        server.close();
    }

    private static PlainChunks offeredTo(WireClient client) throws IOException {
        return ((Claim.Hit) client.claim(KEY, "a")).plainChunks().orElseThrow();
    }

    @Test
    void aChunkNeedsNoTokenAndMayBeCachedForGood() throws IOException {
        Response chunk = plain.call("GET", offeredTo(owner).path(CHUNK.id())).ok();

        assertThat(chunk.body()).isEqualTo(CHUNK.stored());
        assertThat(chunk.headers().get("cache-control")).contains("public", "immutable");
    }

    @Test
    void aProxyMayAskInHttp10WithAnAbsoluteTarget() throws IOException {
        plain.write("GET http://login:81" + offeredTo(owner).path(CHUNK.id()) + " HTTP/1.0\r\n\r\n");

        assertThat(plain.receive().body()).isEqualTo(CHUNK.stored());
        assertThatThrownBy(plain::receive).isInstanceOf(EOFException.class);
    }

    @Test
    void allElseIsRefusedAndMayNotBeCached() throws IOException {
        WireClient guest = server.guest();
        guest.publish(KEY, Tree.of("other"), false);
        PlainChunks offer = offeredTo(owner);
        String path = offer.path(CHUNK.id());

        for (Response refusal : List.of(
                plain.call("GET", offer.path(Digest.of("missing"))),
                plain.call("GET", offeredTo(guest).path(CHUNK.id())),
                plain.call("GET", offeredTo(guest).path(CHUNK.id()).replace("guest", "owner")),
                plain.call("GET", "/-/" + CHUNK.id()),
                plain.call("GET", offer.prefix()),
                plain.call("PUT", path, CHUNK.stored()),
                plain.call("DELETE", path),
                plain.call("GET", Routes.chunk(CHUNK.id())),
                plain.call("GET", Routes.KEYS))) {
            assertThat(refusal.status()).isEqualTo(404);
            assertThat(refusal.headers()).containsEntry("cache-control", "no-store");
        }
    }

    @Test
    void aPrefixEndsWhenATokenOfItsNamespaceIsRevokedAndNotAtARestart() throws IOException {
        var issued = server.all.tokens().create(new Access(Namespace.OWNER, true), "");
        String revoked = offeredTo(server.bearing(issued.token().reveal())).path(CHUNK.id());

        server.all.tokens().revoke(issued.entry().id());

        assertThat(plain.call("GET", revoked).status()).isEqualTo(404);
        String current = offeredTo(owner).path(CHUNK.id());
        stop();
        open();
        assertThat(plain.call("GET", revoked).status()).isEqualTo(404);
        assertThat(plain.call("GET", current).body()).isEqualTo(CHUNK.stored());
    }
}
