package org.compilebroker.client.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.node.NodeClock;
import org.compilebroker.client.node.Reservations;
import org.compilebroker.key.Digest;
import org.compilebroker.key.Key;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What Java writes, as bash reads it. */
class VerdictFileTest {
    private static final String AWKWARD = "it's $(touch made) `x` \\ *\n";
    private static final List<String> WORDS = List.of("run", "--", "python", "main.py", "--steps=1");

    @TempDir
    Path scratch;

    @ParameterizedTest(name = "{0} {1}")
    @CsvSource(delimiter = '|', textBlock = """
            true                    | run -- python main.py --steps=1 | true
            true                    | run -- python main.py --steps=2 | true
            UNREAD=1                | run -- python main.py           | true
            NUMBA_NUM_THREADS=4     | run -- python main.py           | true
            true                    | run -- python other.py          | false
            true                    | run -- python                   | false
            ORDER=3                 | run -- python main.py           | false
            unset ORDER             | run -- python main.py           | false
            ABSENT=                 | run -- python main.py           | false
            NUMBA_BOUNDSCHECK=1     | run -- python main.py           | false
            unset NUMBA_OPT         | run -- python main.py           | false
            rm staged/reserved/key* | run -- python main.py           | false
            rm -r code              | run -- python main.py           | false
            """)
    void itAppliesOnlyWhereJavaWouldHaveReadTheSame(String change, String words, boolean applies) throws Exception {
        write(Map.of());

        assertThat(bash("ORDER=2 NUMBA_OPT=1; " + change + "; . verdict; _cb_applies " + words
                        + " && echo true || echo false"))
                .isEqualTo(applies + "\n");
    }

    @Test
    void theUsersTextStaysText() throws Exception {
        write(Map.of());

        assertThat(bash(". verdict; printf '%s|' $_cb_role \"$_cb_report\" \"${_cb_head[@]}\" \"${_cb_exports[@]}\""))
                .isEqualTo("exec|" + AWKWARD + "|" + AWKWARD + "|NAME=" + AWKWARD + "|");
        assertThat(scratch.resolve("made")).doesNotExist();
    }

    @Test
    void nothingOfAFileThatWasCutIsRun() throws Exception {
        write(Map.of());

        assertThat(bash("truncate -s -3 verdict; . verdict 2>/dev/null; echo \"[$_cb_role]\""))
                .isEqualTo("[]\n");
    }

    @ParameterizedTest
    @CsvSource({"true, 0", "touch -d @1001 source, 1", "touch -d @999 source, 1", "rm source, 1", "rm mtime.*, 1"})
    void aRankThatComesAgainNoticesAnyMtimeThatMoved(String change, int status) throws Exception {
        FileTime mtime = FileTime.fromMillis(1_000_000);
        write(Map.of(Files.setLastModifiedTime(Files.createFile(scratch.resolve("source")), mtime), mtime));

        assertThat(bash(change + "; . unchanged; echo $?")).isEqualTo(status + "\n");
    }

    private void write(Map<Path, FileTime> evidence) throws IOException {
        Environment environment = new Environment(Map.of("ORDER", "2", "NUMBA_OPT", "1", "UNREAD", "0"));
        environment.dependOn(List.of("ORDER", "ABSENT"));
        environment.namesStartingWith("NUMBA_");
        List<CacheFolder> folders = new ArrayList<>();
        for (String name : List.of("staged", "code")) {
            Key key = new Key(Digest.of(name));
            folders.add(new CacheFolder(scratch.resolve(name), key));
            new Reservations(scratch.resolve(name))
                    .add(key, "", Reservations.Later.NOTHING, Optional.empty(), NodeClock.SYSTEM);
        }
        Verdict verdict = new Verdict(
                Verdict.Role.EXEC,
                0,
                AWKWARD,
                Map.of("NAME", AWKWARD),
                2,
                List.of(AWKWARD),
                4,
                folders,
                Optional.of(evidence));
        new EvidenceFile(scratch, false).write(verdict.evidence());
        new VerdictFile(scratch, WORDS, environment, Optional.empty()).write(verdict);
    }

    private String bash(String script) throws IOException {
        ProcessBuilder bash = new ProcessBuilder("bash", "-c", script).directory(scratch.toFile());
        bash.environment().keySet().retainAll(Set.of("PATH"));
        return new String(bash.start().getInputStream().readAllBytes(), UTF_8);
    }
}
