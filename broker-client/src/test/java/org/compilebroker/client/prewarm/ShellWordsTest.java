package org.compilebroker.client.prewarm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class ShellWordsTest {
    @Test
    void shReadsJoinedWordsBackUnchanged() throws IOException {
        List<String> words = List.of("plain", "", "a b", "it's", "\"$HOME\"", "`id`", "!!", "100%", "~", "*", "\\\n");

        Process sh = new ProcessBuilder("sh", "-c", "printf '%s\\0' " + ShellWords.join(words)).start();

        assertThat(new String(sh.getInputStream().readAllBytes(), UTF_8)).isEqualTo(String.join("\0", words) + "\0");
    }

    @Test
    void theProgramOfACommandIsFoundBehindAssignmentsAndQuotes() {
        assertThat(ShellWords.programIn("N='1 2' \"/my env\"/bin/python -O my\\ main.py>log"))
                .startsWith("/my env/bin/python", "-O", "my main.py");
    }
}
