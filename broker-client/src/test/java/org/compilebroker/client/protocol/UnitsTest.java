package org.compilebroker.client.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnitsTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            0,        PT0S
            500ms,    PT0.5S
            90s,      PT1M30S
            15m,      PT15M
            15 Min,   PT15M
            1.5h,     PT1H30M
            1h30m,    PT1H30M
            2d,       PT48H
            00:15:00, PT15M
            36:01:02, PT36H1M2S
            1-02:00:00, PT26H
            .5 hours, PT30M
            1 hr 5 minutes, PT1H5M
            3600000ms, PT1H
            """)
    void aDurationIsReadAsPeopleWriteIt(String text, Duration expected) {
        assertThat(Units.parseDuration(text)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "15",
                "15:00",
                "1h30",
                "-5s",
                "1,5h",
                "5w",
                "1 5m",
                "999999d",
                "s",
                "00:60:00",
                "99999999999999999999d"
            })
    void aDurationThatWouldTakeAGuessIsRefused(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Units.parseDuration(text))
                .withMessageContainingAll("'" + text + "'", "15m");
    }

    @ParameterizedTest
    @CsvSource({"PT0.45S, 0.4 s", "PT119S, 119.0 s", "PT2M, 2 min", "PT3H10M, 3 h", "PT72H, 3 days"})
    void aDurationIsShownInAUnitThatFits(Duration duration, String expected) {
        assertThat(Units.format(duration)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"0, 0 B", "1023, 1023 B", "1024, 1.0 KiB", "1572864, 1.5 MiB", "9223372036854775807, 8.0 EiB"})
    void aSizeIsShownInAUnitThatFits(long bytes, String expected) {
        assertThat(Units.formatBytes(bytes)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "4096, 4096",
        "64k, 65536",
        "64M, 67108864",
        "1.5GiB, 1610612736",
        "20 GB, 20000000000",
        "7B, 7",
        "7 bytes, 7",
        ".5k, 512",
        "1P, 1125899906842624"
    })
    void aSizeIsReadAsPeopleWriteIt(String text, long bytes) {
        assertThat(Units.parseBytes(text)).isEqualTo(bytes);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-1", "G", "10 apples", "1e9", "1.5", "1,5G", "99999999999T"})
    void whatIsNoSizeIsRefused(String text) {
        assertThatThrownBy(() -> Units.parseBytes(text)).hasMessageContaining("is not a size");
    }
}
