package org.compilebroker.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.compilebroker.client.artifact.Chunk;
import org.compilebroker.client.protocol.Claim;
import org.compilebroker.client.protocol.JsonObject;
import org.compilebroker.key.Key;
import org.compilebroker.server.Tree;
import org.compilebroker.server.WireClient;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SpaceIT {
    private static final long MIB = 1 << 20;

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicBoolean publishing = new AtomicBoolean(true);

    @AfterEach
    void stopThreads() {
        publishing.set(false);
        threads.shutdown();
    }

    @Test
    void theDataFolderStaysBoundedWhileTenTimesTheLimitIsPublished() throws Exception {
        long maxBytes = 32 * MIB;
        sandbox.broker().installation().atFullSpeed();
        sandbox.broker().start("--max-size", "32M");
        AdminApi admin = AdminApi.of(sandbox.broker());
        Future<Long> peakBytes = threads.submit(this::watchDataFolder);

        List<String> pinned = new ArrayList<>();
        try (WireClient client = sandbox.broker().installation().client()) {
            for (int round = 0; round < 10 * maxBytes / (4 * MIB); round++) {
                long seed = 4L * round;
                client.publish(
                        Tree.key("large " + round),
                        Tree.ofNoise(Chunk.TARGET_BYTES, seed, seed + 1, seed + 2, seed + 3),
                        false);
                // A chunk that stays for ever in every blob file, which must not keep the file.
                if (round % 2 == 0) {
                    Key small = Tree.key("small " + round);
                    client.publish(small, Tree.of("small " + round), false);
                    pinned.add(admin.call("PUT", "/artifacts/owner/" + small + "/pin")
                            .text("key"));
                }
            }
        }
        publishing.set(false);

        assertThat(peakBytes.get()).isBetween(maxBytes, maxBytes * 3 / 2 + 128 * MIB);
        assertThat(admin.call("GET", "/status").count("usedBytes")).isBetween(maxBytes - 8 * MIB, maxBytes);
        assertThat(restoreAllThatIsListed()).containsAll(pinned);
    }

    private long watchDataFolder() {
        AtomicLong peak = new AtomicLong();
        File data = sandbox.broker().installation().dataFolder().toFile();
        Sandbox.patiently().pollInterval(Duration.ofMillis(10)).until(() -> {
            peak.accumulateAndGet(sizeOf(data), Math::max);
            return !publishing.get();
        });
        return peak.get();
    }

    /** With java.io, to which a file that has just been deleted is empty and no error. */
    private static long sizeOf(File file) {
        File[] entries = file.listFiles();
        return entries == null
                ? file.length()
                : Stream.of(entries).mapToLong(SpaceIT::sizeOf).sum();
    }

    @Test
    void evictionThatRacesWithCommitsAndFetchesOfTheSameChunksLosesNothing() throws Exception {
        sandbox.broker().start("--max-size", "2M");
        List<Future<?>> nodes = new ArrayList<>();
        for (int seed = 0; seed < 4; seed++) {
            Random random = new Random(seed);
            nodes.add(threads.submit(() -> fetchOrBuildAtRandom(random)));
        }
        for (Future<?> node : nodes) {
            node.get();
        }

        JsonObject totals = AdminApi.of(sandbox.broker()).call("GET", "/status").object("totals");
        assertThat(totals.count("evictions")).isGreaterThan(20);
        assertThat(totals.count("hits")).isGreaterThan(20);
        assertThat(restoreAllThatIsListed()).isNotEmpty();
    }

    /** Neighbouring keys share a chunk, and all of them together are twice the limit. */
    private Void fetchOrBuildAtRandom(Random random) throws IOException {
        for (int round = 0; round < 60; round++) {
            int number = random.nextInt(40);
            Key key = Tree.key("key " + number);
            try (WireClient client = sandbox.broker().installation().client()) {
                Claim claim = client.fetch(key, "node " + random.nextLong());
                if (claim instanceof Claim.Hit hit) {
                    client.restore(hit.artifact());
                } else if (claim instanceof Claim.Granted granted) {
                    Tree tree = Tree.ofNoise(100_000, number, number + 1);
                    client.upload(tree.chunks());
                    client.commit(key, granted.lease(), tree, false).ok();
                }
            }
        }
        return null;
    }

    private List<String> restoreAllThatIsListed() throws IOException {
        List<String> keys = new ArrayList<>();
        try (WireClient client = sandbox.broker().installation().client()) {
            for (JsonObject artifact : client.list()) {
                keys.add(artifact.text("key"));
                client.restore(((Claim.Hit) client.claim(Key.parse(artifact.text("key")), "checker")).artifact());
            }
        }
        return keys;
    }

    @Test
    void theBrokersOwnRecordCountsWhenAJobIsToldWhetherItFits() throws IOException {
        sandbox.broker().start("--quota", "1K");

        Finished job =
                new GatedBuild(sandbox, "echo small >code").open().fetchOn("n1").finish();

        assertThat(job.outcome()).isEqualTo("fallback");
        assertThat(job.err()).contains("warning", "quota");
    }

    @Test
    void aJobOverItsQuotaWarnsAndRunsAndEvictsNothing() throws IOException {
        sandbox.broker().start("--quota", "2M");
        GatedBuild compressible = new GatedBuild(sandbox, "head -c 5000000 /dev/zero >code").open();
        GatedBuild large = new GatedBuild(sandbox, "head -c 5000000 /dev/urandom >code").open();
        Finished fitting = compressible.fetchOn("n1").finish();
        assertThat(fitting.outcome()).isEqualTo("built");

        Finished job = sandbox.node("n1")
                .run(large.project(), "run", "--", "sh", "-c", "wc -c <\"$COMPILE_BROKER_CACHE/code\"")
                .succeeded();

        assertThat(job.out()).isEqualTo("5000000\n");
        assertThat(job.err()).contains("warning", "quota");
        assertThat(restoreAllThatIsListed()).containsExactly(fitting.key());
    }
}
