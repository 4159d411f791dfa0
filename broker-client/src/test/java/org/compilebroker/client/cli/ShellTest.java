package org.compilebroker.client.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

class ShellTest {
    @Property(tries = 30)
    void bashReadsAQuotedTextAsOneUnchangedWord(
            @ForAll @Size(min = 1, max = 20)
                    List<
                                    @StringLength(max = 8)
                                    @Chars({'\'', '"', '\\', '$', '`', '!', '*', ' ', '\n', 'é', 'a'}) String>
                            texts)
            throws IOException {
        String words = String.join(" ", texts.stream().map(Shell.SH::quote).toList());

        Process bash = new ProcessBuilder("bash", "-c", "printf '%s\\0' " + words).start();

        assertThat(new String(bash.getInputStream().readAllBytes(), UTF_8)).isEqualTo(String.join("\0", texts) + "\0");
    }

    @Test
    void aShellMayBeNamedAsTheShellVariableNamesIt() throws UsageException {
        assertThat(Shell.named("/bin/bash")).isEqualTo(Shell.SH);
        assertThat(Shell.named("/bin/csh")).isEqualTo(Shell.TCSH);
        assertThatThrownBy(() -> Shell.named("tsch")).hasMessageContaining("Did you mean 'tcsh'?");
    }
}
