package org.compilebroker.key;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class KeyTest {
    private static final String TRIPLE = "x86_64-unknown-linux-gnu";
    private static final String LIBC = "glibc 2.36";
    private static final List<String> FEATURES = List.of("avx2", "fma", "sse2");
    private static final Architecture HASWELL = Architecture.of(TRIPLE, LIBC, "haswell", FEATURES);
    private static final Section SOFTWARE = Section.of(Map.of("python", "3.12.4", "package/numba", "0.60.0"));
    private static final Section SOURCES = Section.of(Map.of(
            "main.py",
            Digest.of("print(1)\n").toString(),
            "sim/données.py",
            Digest.of("").toString()));
    private static final Section SETTINGS = Section.of(Map.of("runtime", "numba", "build", "python warmup.py"));
    private static final Section EMPTY = Section.of(Map.of());

    // These digits come from Python's hashlib and the documented encoding, not from this code. If they change, every
    // stored artifact becomes a miss, and old and new clients stop sharing.
    @Test
    void keysAreThoseOfTheDocumentedEncoding() {
        KeyParts parts = new KeyParts(HASWELL, SOFTWARE, SOURCES, SETTINGS);

        assertThat(HASWELL.id()).isEqualTo("haswell-192174eea924");
        assertThat(parts.inputs().digest())
                .hasToString("b66ab1dadff2be87c27e2e511c16c59e833758e055c0c2439622b8a476431ecc");
        assertThat(parts.key()).hasToString("2c88484851f163ce58b931c7f56b0589c3add74abd79991e40f9c6ad20e1f449");
        assertThat(keyOn(HASWELL.withAdditions(Map.of("svml", "loadable"))))
                .hasToString("ac0faebae1ad52cd9be875a347ea58f62eca10d5dda458b274aa815b771d3263");
    }

    @Test
    void everyFieldOfTheArchitectureChangesTheKeyAndTheId() {
        List<Architecture> architectures = List.of(
                HASWELL,
                Architecture.of("aarch64-unknown-linux-gnu", LIBC, "haswell", FEATURES),
                Architecture.of(TRIPLE, "glibc 2.17", "haswell", FEATURES),
                Architecture.of(TRIPLE, LIBC, "broadwell", FEATURES),
                Architecture.of(TRIPLE, LIBC, "haswell", List.of("avx2", "sse2")),
                HASWELL.withAdditions(Map.of("svml", "loadable")),
                HASWELL.withAdditions(Map.of("svml", "absent")));

        assertThat(architectures).map(KeyTest::keyOn).doesNotHaveDuplicates();
        assertThat(architectures).map(Architecture::id).doesNotHaveDuplicates();
    }

    @Test
    void anAdditionCannotStandInForAFieldOfTheArchitecture() {
        Architecture broadwell = Architecture.of(TRIPLE, LIBC, "broadwell", FEATURES);
        Map<String, String> addition = Map.of("cpu", "haswell");

        assertThat(keyOn(broadwell.withAdditions(addition))).isNotEqualTo(keyOn(HASWELL.withAdditions(addition)));
    }

    @Test
    void theOrderAndRepetitionOfFeaturesDoNotMatter() {
        Architecture shuffled = Architecture.of(TRIPLE, LIBC, "haswell", List.of("sse2", "avx2", "fma", "avx2"));

        assertThat(keyOn(shuffled)).isEqualTo(keyOn(HASWELL));
    }

    @Test
    void theSameValuesInAnotherSectionGiveAnotherKey() {
        assertThat(Stream.of(
                        new KeyParts(HASWELL, EMPTY, EMPTY, EMPTY),
                        new KeyParts(HASWELL, SETTINGS, EMPTY, EMPTY),
                        new KeyParts(HASWELL, EMPTY, SETTINGS, EMPTY),
                        new KeyParts(HASWELL, EMPTY, EMPTY, SETTINGS)))
                .map(KeyParts::key)
                .doesNotHaveDuplicates();
    }

    @Test
    void aKeyIsReadBackFromItsText() {
        Key key = keyOn(HASWELL);

        assertThat(Key.parse(key.toString())).isEqualTo(key).hasSameHashCodeAs(key);
    }

    private static Key keyOn(Architecture architecture) {
        return new KeyParts(architecture, SOFTWARE, SOURCES, SETTINGS).key();
    }
}
