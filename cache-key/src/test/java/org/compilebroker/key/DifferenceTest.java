package org.compilebroker.key;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.compilebroker.key.Difference.Change;
import org.junit.jupiter.api.Test;

class DifferenceTest {
    private static final Architecture BROADWELL = cpu("broadwell", "avx2", "hle", "rtm");
    private static final Map<String, String> FILES = Map.of("a.py", "1", "b.py", "2");

    private static Architecture cpu(String name, String... features) {
        return Architecture.of("x86_64-unknown-linux-gnu", "glibc 2.36", name, List.of(features));
    }

    private static Difference fromBroadwellTo(Architecture architecture, Map<String, String> files) {
        Section none = Section.of(Map.of());
        return Difference.between(
                new KeyParts(BROADWELL, none, Section.of(FILES), none).sections(),
                new KeyParts(architecture, none, Section.of(files), none).sections());
    }

    @Test
    void equalKeysDoNotDiffer() {
        assertThat(fromBroadwellTo(BROADWELL, FILES).isEmpty()).isTrue();
    }

    @Test
    void eachFileThatChangedWentOrCameIsNamed() {
        assertThat(fromBroadwellTo(BROADWELL, Map.of("a.py", "9", "c.py", "3")).changes())
                .containsExactly(
                        new Change("sources", "a.py", Optional.of("1"), Optional.of("9")),
                        new Change("sources", "b.py", Optional.of("2"), Optional.empty()),
                        new Change("sources", "c.py", Optional.empty(), Optional.of("3")));
    }

    @Test
    void cpuFeaturesAreComparedOneByOne() {
        Architecture other = cpu("broadwell", "avx2").withAdditions(Map.of("svml", "loads"));

        assertThat(fromBroadwellTo(other, FILES).changes())
                .extracting(Change::name)
                .containsExactly("feature/hle", "feature/rtm", "with/svml");
    }

    @Test
    void anotherCpuIsFartherThanOneEditAndNearerThanTwo() {
        assertThat(fromBroadwellTo(cpu("zen2", "sha", "clzero"), FILES).distance())
                .isGreaterThan(fromBroadwellTo(BROADWELL, Map.of("a.py", "1")).distance())
                .isLessThan(fromBroadwellTo(BROADWELL, Map.of()).distance());
    }
}
