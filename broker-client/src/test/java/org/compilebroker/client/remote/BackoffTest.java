package org.compilebroker.client.remote;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BackoffTest {
    private static final Duration ASKED = Duration.ofSeconds(2);

    @Test
    void nodesThatWereRefusedTogetherComeBackApartAndNeverEarly() {
        List<Duration> pauses = Stream.generate(() -> new Backoff().next(ASKED).orElseThrow())
                .limit(1000)
                .toList();

        assertThat(pauses).allSatisfy(pause -> assertThat(pause).isBetween(ASKED, ASKED.multipliedBy(2)));
        assertThat(pauses.stream().map(pause -> pause.toMillis() / 100).distinct())
                .hasSize(20);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 1, Integer.MAX_VALUE})
    void whateverIsAskedThePausesEndSoonAfterPatienceDoes(long seconds) {
        Backoff backoff = new Backoff();

        Duration total = Stream.generate(() -> backoff.next(Duration.ofSeconds(seconds)))
                .takeWhile(Optional::isPresent)
                .map(Optional::get)
                .reduce(Duration.ZERO, Duration::plus);

        assertThat(total).isBetween(Backoff.PATIENCE, Backoff.PATIENCE.plusMinutes(1));
    }
}
