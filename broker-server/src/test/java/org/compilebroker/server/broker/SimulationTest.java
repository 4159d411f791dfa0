package org.compilebroker.server.broker;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SimulationTest {
    private static final int SCHEDULES = 10_000;

    private final Map<String, Integer> counts = new TreeMap<>();

    @Test
    void noScheduleHasTwoValidLeasesAFencedCommitOrAnUnansweredWaiter() {
        for (long seed = 0; seed < SCHEDULES; seed++) {
            assertThat(new Simulation(seed, Simulation.Fencing.ON, counts).run())
                    .as("seed %d", seed)
                    .isEmpty();
        }

        assertThat(counts)
                .containsKeys(
                        "Granted",
                        "Held",
                        "Hit",
                        "Miss",
                        "Failed",
                        "commit",
                        "fenced commit",
                        "failed write",
                        "restart")
                .allSatisfy((event, count) -> assertThat(count).as(event).isGreaterThan(500));
    }

    @Test
    void theSimulationCatchesCommitsThatAreNotFenced() {
        boolean caught = LongStream.range(0, SCHEDULES)
                .mapToObj(seed -> new Simulation(seed, Simulation.Fencing.BYPASSED, counts).run())
                .anyMatch(violations ->
                        violations.stream().anyMatch(found -> found.startsWith("a fenced commit was accepted")));

        assertThat(caught).isTrue();
    }
}
