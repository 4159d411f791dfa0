package org.compilebroker.client.runtime.numba;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.compilebroker.client.node.Environment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NumbaSettingsTest {
    @TempDir
    private Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"NUMBA_OPT", "NUMBA_BOUNDSCHECK", "NUMBA_CPU_NAME", "NUMBA_OF_A_LATER_RELEASE"})
    void aVariableThatMayShapeCodeCountsByItsValue(String name) throws IOException {
        assertThat(with(name, "1")).isNotEmpty().isEqualTo(with(name, "1")).isNotEqualTo(with(name, "0"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"NUMBA_NUM_THREADS", "NUMBA_THREADING_LAYER", "NUMBA_CACHE_DIR", "OMP_NUM_THREADS"})
    void aVariableThatDiffersBetweenJobsAndShapesNoCodeIsLeftOut(String name) throws IOException {
        assertThat(with(name, "1")).isEmpty();
    }

    @Test
    void theConfigurationFileCountsOnlyByWhatShapesCode() throws IOException {
        Map<String, String> plain = withFile("opt: 2\n");

        assertThat(withFile("# tuned\r\nnum_threads: 8\r\n\r\nopt: 2 \r\n")).isEqualTo(plain);
        assertThat(withFile("opt: 3\n")).isNotEqualTo(plain);
        assertThat(withFile("{num_threads: 8, opt: 2}")).isNotEqualTo(withFile("{num_threads: 8, opt: 3}"));
        assertThat(withFile("num_threads: 8\n")).isEmpty();
    }

    private Map<String, String> with(String name, String value) throws IOException {
        return NumbaSettings.read(new Environment(Map.of("PWD", folder.toString(), name, value)));
    }

    private Map<String, String> withFile(String text) throws IOException {
        Files.writeString(folder.resolve(".numba_config.yaml"), text);
        return NumbaSettings.read(new Environment(Map.of("PWD", folder.toString())));
    }
}
