package org.compilebroker.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.compilebroker.e2e.GatedBuild.builderOf;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.compilebroker.client.protocol.Connection;
import org.compilebroker.e2e.FaultyRelay.Fault;
import org.compilebroker.e2e.FaultyRelay.Way;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Faults that a job can only sit out, for the 30 s after which a broker counts as absent. All do so side by side. */
class SilentBrokerIT {
    /** Silence may meet a request that is under way, and then its retry. */
    private static final Duration BOUND = Duration.ofMinutes(2);

    private static final int CHUNKY_BYTES = 600_000;
    private static final int LESS_THAN_A_CHUNK = 100_000;

    @RegisterExtension
    static final Sandbox stopped = new Sandbox();

    @RegisterExtension
    static final Sandbox relayed = new Sandbox();

    private static final List<FaultyRelay> relays = new ArrayList<>();
    private static final Map<String, Running> jobs = new HashMap<>();
    private static final Map<String, CompletableFuture<Duration>> times = new HashMap<>();
    private static GatedBuild interrupted;
    private static long brokerPid;

    @BeforeAll
    static void startTheJobs() throws IOException {
        relayed.broker().share();
        CopyBuild published = CopyBuild.of(relayed, "published", CHUNKY_BYTES);
        published.fetch(relayed.node("builder"));
        stopped.broker().start();
        brokerPid = stopped.broker().status().count("pid");
        interrupted = new GatedBuild(stopped);
        Running holder = interrupted.holdOn("holder");
        Running waiter = interrupted.fetchOn("waiter");
        stopped.broker().awaitWaiters(1);

        signalTheBroker("STOP");
        interrupted.open();
        watch("holder", holder);
        watch("waiter", waiter);
        watch("newcomer", CopyBuild.of(stopped, "new", 1000).startJob(stopped.node("newcomer")));
        for (Fault fault : List.of(Fault.DROP, Fault.RESET)) {
            for (Way way : Way.values()) {
                String name = fault + " " + way;
                Connection broker = relayed.broker().connection();
                FaultyRelay relay = new FaultyRelay(broker.address(), fault, way, LESS_THAN_A_CHUNK);
                relays.add(relay);
                CopyBuild build = way == Way.TO_NODE ? published : CopyBuild.of(relayed, name, CHUNKY_BYTES);
                watch(name, build.startJob(relay.before(relayed.node(name), broker)));
            }
        }
    }

    private static void watch(String name, Running job) {
        long start = System.nanoTime();
        jobs.put(name, job);
        times.put(name, job.process().onExit().thenApply(ended -> Duration.ofNanos(System.nanoTime() - start)));
    }

    private static void signalTheBroker(String signal) throws IOException {
        stopped.node("login")
                .runProgram(stopped.project("any"), "bash", "-c", "kill -s " + signal + " " + brokerPid)
                .succeeded();
    }

    @AfterAll
    static void closeRelays() throws IOException {
        for (FaultyRelay relay : relays) {
            relay.close();
        }
    }

    @Test
    void everyJobOutlivesAStoppedBrokerWhichGetsTheirWorkOnceItGoesOn() throws IOException {
        for (String name : List.of("holder", "waiter")) {
            Finished fetch = jobs.get(name).finish();
            assertThat(fetch.outcome()).isEqualTo("fallback");
            assertThat(builderOf(fetch)).isEqualTo(name);
            assertWentOnAlone(name, fetch.err());
        }
        assertWentOnAlone("newcomer", CopyBuild.logOf(jobs.get("newcomer")));

        signalTheBroker("CONT");

        // It first grants the claims that were queued for it, and those leases must run out.
        Sandbox.patiently().pollInterval(Duration.ofSeconds(5)).until(() -> {
            interrupted.fetchOn("holder").finish().succeeded();
            return !stopped.broker().artifacts().isEmpty();
        });
        assertThat(builderOf(interrupted.fetchOn("late").finish())).isEqualTo("holder");
        assertThat(interrupted.builders()).containsExactly("holder", "waiter");
    }

    /** Heartbeats and claims do pass, as on a path whose MTU is too small. */
    @ParameterizedTest
    @ValueSource(strings = {"DROP TO_NODE", "DROP TO_BROKER", "RESET TO_NODE", "RESET TO_BROKER"})
    void aJobBuildsForItselfWhereNoChunkEverPasses(String name) throws IOException {
        assertWentOnAlone(name, CopyBuild.logOf(jobs.get(name)));
    }

    private static void assertWentOnAlone(String name, String log) {
        assertThat(log).contains("cannot be reached").containsOnlyOnce("goes on without the broker");
        assertThat(times.get(name).join()).as(name).isLessThan(BOUND);
    }
}
