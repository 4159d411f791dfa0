package org.compilebroker.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.compilebroker.e2e.RunSituation.Place;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Neither a command nor its caller can tell {@code run -- CMD} from CMD. */
class RunTransparencyIT {
    @RegisterExtension
    static final Sandbox SANDBOX = Sandbox.withSharedBroker();

    /** What a job script may have: descriptors and names that a launcher could use too, and variables that steer bash. */
    private static final String CALLER = """
            mkdir -p 'sub folder' && ln -sfn 'sub folder' link && cd link || exit
            umask 027
            ulimit -S -n 500
            trap '' HUP
            module() { echo "the function got $1"; }
            export -f module
            export TEXT=$'two\\nlines é' EMPTY= key=k cache=c root=r home=h result=r status=s child=c arguments=a
            export TMOUT=0.1 HOSTTYPE=x86_64-linux CDPATH=/ LC_ALL=C
            exec 3<<<'from descriptor 3' 9>&1 10>&1 11>&1 42>&1 200>&1
            export CALLER=$$
            exec env 'not-a.name=kept' "$@" bash -c "$REPORT" report '' 'a b' '*' '$HOME' --json -- $'\\351'
            """;

    private static final String REPORT = """
            pwd; pwd -P; umask; ulimit -n
            printf 'argument %q\\n' "$@"
            echo "stdin $(cat)"
            cat <&3
            module load
            for descriptor in 9 10 11 42 200; do echo "to descriptor $descriptor" >&$descriptor; done
            (cd /proc/$$/fd; echo descriptors *)
            cat /proc/self/status | grep -E '^Sig(Ign|Blk)'
            read -r _ _ _ _ group _ </proc/$$/stat
            echo "in the caller's process group: $((group == CALLER))"
            env | grep -v -E '^(CALLER|SHLVL|COMPILE_BROKER_[A-Z_]*|PYTHONPATH|NUMBA_CACHE_DIR|[A-Z]*_NUM_THREADS)=' | sort
            echo 'to stderr' >&2
            exit 37
            """;

    private static final List<String> SIGNALS = List.of("HUP", "INT", "QUIT", "TERM", "USR1", "USR2", "ALRM");

    private static final String SIGNAL_PRINTER = """
            import signal, sys

            wanted = {signal.Signals["SIG" + name] for name in sys.argv[1:]}
            signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
            print("ready", flush=True)
            while True:
                print(signal.sigwait(wanted).name[3:], flush=True)
            """;

    @ParameterizedTest
    @EnumSource
    void theCommandSeesAndLeavesWhatItWouldAlone(RunSituation situation) throws IOException {
        Place place = situation.arrange(SANDBOX);

        Finished alone = report(place);
        Finished underRun = report(place, "broker-client", "run", "--");

        assertThat(alone.out())
                .contains("stdin typed", "from descriptor 3", "the function got load", "not-a.name=kept");
        assertThat(underRun.out()).as(underRun.err()).isEqualTo(alone.out());
        assertThat(underRun.err()).contains(situation.announcement, "to stderr\n");
        assertThat(underRun.status()).isEqualTo(37);
    }

    @Test
    void aRankThatFollowsItsNodesLeaderIsAsTransparent() throws IOException {
        Place place = RunSituation.CUSTOM_HIT.arrange(SANDBOX);
        Node step = place.node().with("SLURM_JOB_ID", 17).with("SLURM_STEP_ID", 0);
        Place follower = new Place(step.with("SLURM_PROCID", 1), place.project());
        report(new Place(step.with("SLURM_PROCID", 0), place.project()), "broker-client", "run", "--");

        assertThat(report(follower, "broker-client", "run", "--")).isEqualTo(report(follower));
    }

    private static Finished report(Place place, String... launcher) throws IOException {
        return place.node()
                .with("REPORT", REPORT)
                .startProgram(place.project(), RunSituation.prefixed(launcher, "bash", "-c", CALLER, "caller"))
                .type("typed\n")
                .finish();
    }

    @ParameterizedTest
    @EnumSource
    void eachSignalArrivesOnceWhetherSentToThePidOrToTheGroup(RunSituation situation) throws IOException {
        Place place = situation.arrange(SANDBOX);
        String[] printer = {"run", "--", Outside.python().toString(), "-c", SIGNAL_PRINTER};
        Running running = place.node()
                .start(place.project(), RunSituation.prefixed(SIGNALS.toArray(String[]::new), printer))
                .awaitOut("ready")
                .awaitErr(situation.announcement);
        List<String> expected = new ArrayList<>(List.of("ready"));

        // The number of signals is odd, so each goes both ways. The last goes to the pid, and so follows any duplicate.
        for (int i = 0; i <= 2 * SIGNALS.size(); i++) {
            String signal = SIGNALS.get(i % SIGNALS.size());
            if (i % 2 == 0) {
                running.signal(signal);
            } else {
                running.signalGroup(signal);
            }
            expected.add(signal);
            running.awaitThat(signal + " arrives", () -> running.out().lines().count() >= expected.size());
        }

        assertThat(running.out().lines()).containsExactlyElementsOf(expected);
        running.signalGroup("KILL");
    }

    @ParameterizedTest
    @EnumSource(names = {"CUSTOM_HIT", "NUMBA_MISS", "NUMBA_HIT"})
    void aCommandThatASignalKillsIsSeenToDieOfIt(RunSituation situation) throws IOException {
        Place place = situation.arrange(SANDBOX);
        // Java and the shells cannot tell death by TERM from exit status 143, and a scheduler can.
        String observer = """
                import resource, subprocess, sys

                resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                for end in "kill -TERM $$", "kill -INT $$", "kill -SEGV $$", "kill -KILL $$":
                    print(subprocess.run(["broker-client", "run", "--", "sh", "-c", end]).returncode)
                """;

        Finished finished =
                place.node().runProgram(place.project(), Outside.python().toString(), "-c", observer);

        assertThat(finished.succeeded().out().lines()).containsExactly("-15", "-2", "-11", "-9");
    }

    @ParameterizedTest
    @EnumSource(names = {"CUSTOM_MISS", "CUSTOM_HIT", "NUMBA_MISS", "NUMBA_HIT"})
    void aRunningCommandKeepsNoOtherRankFromStarting(RunSituation situation) throws IOException {
        Place place = situation.arrange(SANDBOX);
        Node rank = place.node().with("SLURM_JOB_ID", 18).with("SLURM_STEP_ID", 0);
        Running first = rank.start(place.project(), "run", "--", "sh", "-c", "echo first; cat")
                .awaitOut("first");

        Finished second = rank.run(place.project(), "run", "--", "echo", "second");

        assertThat(second.succeeded().out()).isEqualTo("second\n");
        assertThat(first.process().isAlive()).isTrue();
        first.finish().succeeded();
    }

    @ParameterizedTest
    @EnumSource(names = {"CUSTOM_HIT", "NUMBA_MISS"})
    void aCommandThatCannotStartGetsTheStatusThatAShellGives(RunSituation situation) throws IOException {
        Place place = situation.arrange(SANDBOX);
        Path data = Files.writeString(place.project().path("data"), "");

        Finished missing = place.node().run(place.project(), "run", "--", "no-such-program");
        Finished notExecutable = place.node().run(place.project(), "run", "--", data.toString());

        assertThat(missing.status()).isEqualTo(127);
        assertThat(missing.err()).contains("no-such-program");
        assertThat(notExecutable.status()).isEqualTo(126);
    }
}
