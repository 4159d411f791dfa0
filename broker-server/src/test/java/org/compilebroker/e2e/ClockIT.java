package org.compilebroker.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A wall clock that jumps, as after a wrong answer from NTP, while a build is under way and a node waits for it. */
class ClockIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private Path clock;
    private Map<String, String> fakeTime;

    @BeforeEach
    void makeClock() throws IOException {
        Finished library = sandbox.node("any")
                .runProgram(
                        sandbox.project("any"),
                        Outside.program("faketime").toString(),
                        "-m",
                        "now",
                        "printenv",
                        "LD_PRELOAD");
        clock = sandbox.folder().resolve("clock");
        jumpTo("+0");
        fakeTime = Map.of(
                "LD_PRELOAD", library.succeeded().out().strip(),
                "FAKETIME_TIMESTAMP_FILE", clock.toString(),
                "FAKETIME_NO_CACHE", "1",
                "NO_FAKE_STAT", "1",
                "FAKETIME_DONT_FAKE_MONOTONIC", "1",
                // With it, a JVM's timed waits return at once.
                "FAKETIME_FORCE_MONOTONIC_FIX", "0");
    }

    @Test
    void theBrokersLeasesArtifactsAndFiguresOutliveItsJumps() throws IOException {
        fakeTime.forEach(sandbox.broker().installation()::with);
        sandbox.broker().start();

        assertOneBuildOutlives("+400d", sandbox.node("holder"), sandbox.node("waiter"));
        assertOneBuildOutlives("-400d", sandbox.node("holder"), sandbox.node("waiter"));

        Instant now = Instant.now();
        assertThat(sandbox.broker().artifacts())
                .extracting(artifact ->
                        Math.round(Duration.between(now, Instant.ofEpochMilli(artifact.count("createdMillis")))
                                        .toHours()
                                / 24.0))
                .containsExactlyInAnyOrder(400L, -400L);
        assertThat(sandbox.broker().status().object("totals").count("waited")).isEqualTo(2);
        assertThat(sandbox.broker().installation().run("status").err()).isEmpty();
    }

    @Test
    void aNodeKeepsItsLeaseAndItsPatienceThroughItsJumps() throws IOException {
        sandbox.broker().share();
        Node holder = withTheClock(sandbox.node("holder"));
        Node waiter = withTheClock(sandbox.node("waiter"));

        // The second pair starts in a time before the broker's certificate was made.
        assertOneBuildOutlives("-400d", holder, waiter);
        assertOneBuildOutlives("+400d", holder, waiter);

        Finished date = holder.runProgram(sandbox.project("any"), "date", "+%s");
        assertThat(Instant.ofEpochSecond(Long.parseLong(date.out().strip())))
                .isAfter(Instant.now().plus(Duration.ofDays(399)));
    }

    private void assertOneBuildOutlives(String jump, Node holder, Node waiter) throws IOException {
        GatedBuild build = new GatedBuild(sandbox);
        Running holding = build.fetchOn(holder)
                .awaitThat("it builds", () -> !build.builders().isEmpty());
        Running waiting = build.fetchOn(waiter);
        sandbox.broker().awaitWaiters(1);

        jumpTo(jump);
        // Long enough for a heartbeat, and for a round of the broker's upkeep.
        long heldMillis = heldMillis();
        Sandbox.patiently().pollInterval(Duration.ofSeconds(1)).until(() -> heldMillis() > heldMillis + 2000);
        build.open();

        assertThat(holding.finish().outcome()).isEqualTo("built");
        assertThat(waiting.finish().outcome()).isEqualTo("waited");
        assertThat(build.builders()).containsExactly("holder");
    }

    private long heldMillis() throws IOException {
        return sandbox.broker().leases().get(0).count("heldForMillis");
    }

    private Node withTheClock(Node node) {
        Node changed = node;
        for (Map.Entry<String, String> variable : fakeTime.entrySet()) {
            changed = changed.with(variable.getKey(), variable.getValue());
        }
        return changed;
    }

    private void jumpTo(String offset) throws IOException {
        Path next = Files.writeString(clock.resolveSibling("next"), offset + "\n");
        Files.move(next, clock, StandardCopyOption.ATOMIC_MOVE);
    }
}
