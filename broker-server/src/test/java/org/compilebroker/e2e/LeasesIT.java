package org.compilebroker.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.compilebroker.e2e.GatedBuild.builderOf;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A holder that dies, stalls or fails. */
@Tag("deadlines")
class LeasesIT {
    private static final Duration TTL = Duration.ofSeconds(3);

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @BeforeEach
    void shareBroker() throws IOException {
        sandbox.broker().share("--lease-ttl", TTL.toSeconds() + "s");
    }

    @Test
    void oneWaiterTakesOverFromAKilledHolderWithinTheTtlAndTwoSeconds() throws IOException {
        GatedBuild build = new GatedBuild(sandbox);
        Running holder = build.holdOn("holder");
        List<Running> waiters = waiters(build, 3);

        holder.signalGroup("KILL");
        long killed = System.nanoTime();
        Sandbox.patiently().until(() -> build.builders().size() > 1);

        assertThat(Duration.ofNanos(System.nanoTime() - killed)).isLessThan(TTL.plusSeconds(2));
        String heir = build.builders().get(1);
        build.openFor(heir);
        List<Finished> finished = Running.finishAll(waiters);
        assertThat(finished).extracting(Finished::outcome).containsExactlyInAnyOrder("built", "waited", "waited");
        assertThat(finished).extracting(GatedBuild::builderOf).containsOnly(heir);
        assertThat(build.builders()).containsExactly("holder", heir);

        assertThat(builderOf(build.fetchOn("holder").finish()))
                .as("what the killed node gets, in place of its half-made cache")
                .isEqualTo(heir);
    }

    @Test
    void aPausedHolderWhoseLeaseHasPassedOnFinishesItsBuildButCannotCommit() throws IOException {
        GatedBuild build = new GatedBuild(sandbox);
        Running paused = build.holdOn("paused");
        Running heir = build.fetchOn("heir");
        sandbox.broker().awaitWaiters(1);
        paused.signalGroup("STOP");
        heir.awaitThat("the lease passes on", () -> build.builders().contains("heir"));

        // The heir is still building, so only the fencing token stands between the old holder and the first commit.
        build.openFor("paused");
        paused.signalGroup("CONT");

        assertThat(builderOf(paused.finish())).isEqualTo("paused");
        assertThat(sandbox.broker().artifacts()).isEmpty();
        build.open();
        assertThat(heir.finish().outcome()).isEqualTo("built");
        assertThat(builderOf(build.fetchOn("late").finish())).isEqualTo("heir");
    }

    @Test
    void aHolderKeepsItsLeaseForLongerThanTheTtl() throws IOException {
        GatedBuild build = new GatedBuild(sandbox);
        Running holder = build.holdOn("holder");
        Running waiter = waiters(build, 1).get(0);

        Sandbox.patiently()
                .until(() -> build.builders().size() > 1
                        || sandbox.broker().leases().get(0).count("heldForMillis") > 2 * TTL.toMillis());
        build.open();

        assertThat(holder.finish().outcome()).isEqualTo("built");
        assertThat(waiter.finish().outcome()).isEqualTo("waited");
    }

    @Test
    void aFailingBuildIsRetriedOnceAndEveryWaiterGetsItsLog() throws IOException {
        GatedBuild build = new GatedBuild(sandbox, """
                echo 'compiling model.c'
                echo 'model.c:7: error: no such type' >&2
                exit 9
                """);
        List<Running> nodes = new ArrayList<>(List.of(build.holdOn("holder")));
        nodes.addAll(waiters(build, 5));

        build.open();

        assertThat(Running.finishAll(nodes)).allSatisfy(node -> {
            assertThat(node.status()).as(node.err()).isOne();
            assertThat(node.err()).contains("compiling model.c", "model.c:7: error: no such type");
        });
        assertThat(build.builders()).hasSize(2);
        assertThat(sandbox.broker().artifacts()).isEmpty();
    }

    private List<Running> waiters(GatedBuild build, int count) throws IOException {
        List<Running> waiters = new ArrayList<>();
        for (int i = 1; i <= count; i++) {
            waiters.add(build.fetchOn("waiter" + i));
        }
        sandbox.broker().awaitWaiters(count);
        return waiters;
    }
}
