package org.compilebroker.server.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.compilebroker.client.artifact.Chunk;
import org.compilebroker.client.protocol.Claim;
import org.compilebroker.client.protocol.Lease;
import org.compilebroker.client.protocol.Problem;
import org.compilebroker.client.protocol.Routes;
import org.compilebroker.key.Key;
import org.compilebroker.server.LoopbackBroker;
import org.compilebroker.server.Tree;
import org.compilebroker.server.WireClient;
import org.compilebroker.server.store.ArtifactId;
import org.compilebroker.server.store.Namespace;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A store with room for three artifacts of one chunk each, in which a namespace may have two or three. */
class SpaceTest {
    private static final int CHUNK_BYTES = 100_000;
    private static final long THREE = 350_000;
    private static final long TWO = 250_000;

    private LoopbackBroker server;
    private WireClient owner;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        server = new LoopbackBroker(folder, new Quotas.Defaults(THREE, Quotas.UNLIMITED));
        owner = server.owner();
    }

    @AfterEach
    void stop() throws IOException {
        server.close();
    }

    @Test
    void theLeastRecentlyUsedGoesFirstButNeverOneThatIsPinned() throws IOException {
        publish(owner, 1, 2, 3);
        server.broker.pin(idOf(1), true).join();
        server.broker
                .claim(idOf(2), WireClient.request("reader", Duration.ZERO))
                .join();

        publish(owner, 4);

        assertThat(stored()).containsExactlyInAnyOrder(keyOf(1), keyOf(2), keyOf(4));
    }

    @Test
    void anArtifactStaysUntilItsFetcherHangsUp() throws IOException {
        publish(owner, 1);
        WireClient fetcher = server.owner();
        Claim.Hit hit = (Claim.Hit) fetcher.claim(keyOf(1), "fetcher");

        publish(owner, 2, 3, 4, 5, 6);

        fetcher.restore(hit.artifact());
        fetcher.close();
        await().pollInterval(Duration.ofMillis(5))
                .until(() -> server.broker.evict(idOf(1)).join());
    }

    @Test
    void aCommitKeepsTheChunksThatItSharesWithAnEvictedArtifact() throws IOException {
        publish(owner, 1);
        Lease lease = owner.lease(Tree.key("sharer"), "slow");
        owner.upload(treeOf(1).chunks());

        publish(server.guest(), 2, 3, 4, 5);

        assertThat(stored()).doesNotContain(keyOf(1));
        owner.restore(owner.commit(Tree.key("sharer"), lease, treeOf(1), false).artifact());
    }

    @Test
    void aQuotaEvictsOnlyWithinItsNamespace() throws IOException {
        server.all.quotas().set(new Namespace("guest"), TWO);
        publish(owner, 1);

        publish(server.guest(), 2, 3, 4);

        assertThat(stored()).containsExactlyInAnyOrder(keyOf(1), keyOf(3), keyOf(4));
    }

    @Test
    void anUploadIsRefusedWhenAllElseIsPinned() throws IOException {
        publish(owner, 1, 2, 3);
        IntStream.of(1, 2, 3).forEach(n -> server.broker.pin(idOf(n), true).join());
        Chunk chunk = Tree.noise(4, CHUNK_BYTES);

        assertThat(owner.call("PUT", Routes.chunk(chunk.id()), chunk.stored()).problem())
                .isEqualTo(Problem.Code.NO_SPACE);
        assertThat(owner.call("GET", Routes.ROOM).json().count("roomBytes")).isLessThan(CHUNK_BYTES);
        assertThat(stored()).hasSize(3);
    }

    @Test
    void aLoweredQuotaIsEnforcedWithoutAnUpload() throws IOException {
        publish(owner, 1, 2, 3);

        server.all.quotas().set(Namespace.OWNER, TWO);
        server.tidy();

        assertThat(stored()).containsExactlyInAnyOrder(keyOf(2), keyOf(3));
    }

    @Test
    void anUploadIsCollectedOnlyOnceNoLeaseCanBeItsOwn() throws IOException {
        Lease lease = owner.lease(keyOf(1), "holder");
        owner.upload(treeOf(1).chunks());
        for (int beats = 0; beats < 20; beats++) {
            server.clock.advance(LoopbackBroker.TTL.dividedBy(2));
            server.broker.heartbeat(idOf(1), lease.fencingToken());
        }
        server.tidy();
        assertThat(server.store.totalBytes()).isGreaterThan(CHUNK_BYTES);

        server.clock.advance(LoopbackBroker.TTL);
        server.tidy();

        assertThat(server.store.totalBytes()).isZero();
        assertThat(owner.download(treeOf(1).id()).status()).isEqualTo(404);
    }

    @Test
    void aLongBuildDoesNotKeepTheUploadsThatAnotherAbandoned() throws IOException {
        Lease lease = owner.lease(keyOf(1), "slow");
        owner.upload(treeOf(2).chunks());

        for (int beats = 0; beats < 61; beats++) {
            server.clock.advance(Duration.ofSeconds(10));
            server.broker.heartbeat(idOf(1), lease.fencingToken());
        }
        server.tidy();

        assertThat(server.broker.leases()).hasSize(1);
        assertThat(server.store.totalBytes()).isZero();
    }

    @Test
    void abandonedUploadsGoBeforeAnyArtifact() throws IOException {
        publish(owner, 1, 2);
        owner.upload(treeOf(9).chunks());
        server.clock.advance(Duration.ofSeconds(1));

        publish(owner, 3);

        assertThat(stored()).hasSize(3);
    }

    private void publish(WireClient client, int... numbers) throws IOException {
        for (int number : numbers) {
            client.publish(keyOf(number), treeOf(number), false);
            server.clock.advance(Duration.ofSeconds(1));
        }
    }

    private List<Key> stored() {
        return server.broker.artifacts().map(artifact -> artifact.id().key()).toList();
    }

    private static Tree treeOf(int number) {
        return Tree.ofNoise(CHUNK_BYTES, number);
    }

    private static Key keyOf(int number) {
        return Tree.key("key " + number);
    }

    private static ArtifactId idOf(int number) {
        return new ArtifactId(Namespace.OWNER, keyOf(number));
    }
}
