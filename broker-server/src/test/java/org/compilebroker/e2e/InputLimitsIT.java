package org.compilebroker.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files that would take for ever to read. The client has 2 GB of address space, and 20 s of CPU. */
class InputLimitsIT {
    private static final String CAPPED = "\nulimit -v 2000000 -t 20\nexec broker-client ";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            rm broker.toml && mkfifo broker.toml                  ; is not a file
            truncate -s 1T broker.toml                            ; limit of 1 MiB
            printf 'env = %0999999d' 0 | tr 0 [ >>broker.toml     ; broker.toml:3: this is nested deeper
            printf '%0499999d = 1' 0 | sed s/0/a./g >>broker.toml ; broker.toml:3: this is nested deeper
            truncate -s 1T src/field.h5                           ; src/field.h5
            rm src/a.c && mkfifo src/a.c                          ; broker.toml:2: the source 'src' matches no file
            """)
    void aRecipeOrASourcePastALimitIsRefusedAtOnce(String spoil, String cause) throws IOException {
        Finished fetch = sh(spoil + CAPPED + "fetch");

        assertThat(fetch.status()).as(fetch.err()).isEqualTo(2);
        assertThat(fetch.err()).contains(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            mkfifo "$COMPILE_BROKER_CONNECTION"                      ; not a plain file
            truncate -s 1T "$COMPILE_BROKER_CONNECTION"              ; limit of 64 KiB
            export COMPILE_BROKER_CONNECTION='{"token": "hush-hush"}' ; holds JSON
            """)
    void aJobGoesOnWithoutAConnectionFileThatIsNone(String spoil, String cause) throws IOException {
        Finished fetch = sh(spoil + CAPPED + "fetch --json --build true");

        assertThat(fetch.outcome()).isEqualTo("fallback");
        assertThat(fetch.err()).contains(cause).doesNotContain("hush");
    }

    @Test
    void loopsPipesAndDevicesAmongTheSourcesArePassedOver() throws IOException {
        Finished key =
                sh("(cd src; mkfifo pipe; ln -s . here; ln -s loop loop; ln -s /dev/zero)" + CAPPED + "key --json");

        assertThat(key.json().object("parts").object("sources").names()).containsExactly("src/a.c");
    }

    private Finished sh(String script) throws IOException {
        Project project = sandbox.project("app")
                .write("broker.toml", "runtime = 'custom'\nsources = 'src'\n")
                .write("src/a.c", "");
        return sandbox.node("n1").runProgram(project, "bash", "-ec", script);
    }
}
