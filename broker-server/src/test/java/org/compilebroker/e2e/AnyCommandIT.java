package org.compilebroker.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.compilebroker.e2e.NumbaKernel.HARD_EXIT;
import static org.compilebroker.e2e.NumbaKernel.PAUSE;
import static org.compilebroker.e2e.NumbaKernel.PAUSED;
import static org.compilebroker.e2e.NumbaKernel.linesOf;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A Python that the client could not know ahead attaches by itself. */
class AnyCommandIT {
    private static final String ENV = "eval \"$(broker-client env)\"; ";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private NumbaKernel kernel;

    @BeforeEach
    void shareBroker() throws IOException {
        kernel = new NumbaKernel(sandbox);
        sandbox.broker().share();
    }

    /** One for each JVM that has fetched. */
    static List<String> keysOf(Finished job) {
        return Pattern.compile(" ([0-9a-f]{12}) for ")
                .matcher(job.err())
                .results()
                .map(found -> found.group(1))
                .toList();
    }

    @Test
    void aWrapperAConsoleScriptAndMakeShareWithPlainPython() throws IOException {
        Project example = Examples.copy("any-command", sandbox.project("example"));
        String environment = Outside.python().getParent().getParent().toString();

        Finished first = sandbox.node("wrapper").run(example, "run", "--", "bash", "wrapper.sh", environment);

        assertThat(linesOf(first)).containsExactly("111 steps, compiled");
        assertThat(first.err()).contains("compiled 1 function").doesNotContain("nothing");
        for (List<String> command : List.of(List.of("./bin/simulate"), List.of("make"), List.of("python", "main.py"))) {
            Node node = kernel.node("node" + command.get(0).length());
            Finished later = node.runProgram(example, "sh", "-c", "broker-client run -- " + String.join(" ", command));
            assertThat(linesOf(later)).as("%s", command).containsExactly("111 steps, loaded");
            assertThat(keysOf(later)).hasSize(1).isEqualTo(keysOf(first));
            assertThat(later.err()).contains("hit, restored");
        }
    }

    @Test
    void eachPythonOfAScriptGetsAKeyOfItsOwnAndAnEditBetweenThemIsSeen() throws IOException {
        String script = """
                python main.py 3; '%s' main.py 3; python main.py 3
                sed -i 's/x \\* FACTOR/x + FACTOR/' main.py; python main.py 3
                """.formatted(Outside.oldPython());

        // The recipe's runtime has a cache prepared for the first Python, which the second must not take for its own.
        Finished job = kernel.node("node").run(kernel.project(), "run", "--runtime", "numba", "--", "sh", "-c", script);

        assertThat(linesOf(job)).containsExactly("6 compiled", "6 compiled", "6 hit", "5 compiled");
        assertThat(keysOf(job)).hasSize(2).doesNotHaveDuplicates();
    }

    @Test
    void theSummaryReachesTheJobsLogOnceThoughThePythonHasReplacedItsStderr() throws IOException {
        String script = "python -c 'import io, sys, main; sys.stderr = io.StringIO(); main.call(3)'";

        Finished job = kernel.node("node").run(kernel.project(), "run", "--", "sh", "-c", script);

        assertThat(job.succeeded().err()).containsOnlyOnce("compiled 1 function");
    }

    @Test
    void aScriptThatChangesAVariableOfTheKeyGetsAnotherKeyAndKeepsItsOwnVariables() throws IOException {
        String script = """
                cd / && OMP_NUM_THREADS=7 UNRELATED=1 python -c 'import numba' && cd "$OLDPWD"
                export NUMBA_OPT=1 MINE=$COMPILE_BROKER_CACHE/mine
                python -c 'import numba, os, subprocess; print(os.environ["MINE"]); os.system("python -c \\"import numba\\"")'
                """;

        Finished job = kernel.node("node").run(kernel.project(), "run", "--runtime", "numba", "--", "sh", "-c", script);

        assertThat(job.succeeded().out()).endsWith("/cache/mine\n");
        assertThat(keysOf(job)).hasSize(2).doesNotHaveDuplicates();
    }

    @Test
    void aDriverWithNoCompilerLetsThePythonsThatItStartsShare() throws IOException {
        String driver = Outside.program("/usr/bin/python3").toString();

        Finished job = kernel.node("node")
                .run(kernel.project(), "run", "--", driver, "-c", "import os; os.system('python main.py 3')");

        assertThat(job.succeeded().err()).contains("only other Pythons that it starts", "compiled 1 function");
    }

    @Test
    void pythonsOfOneRunShareAJvmUntilASourceChanges() throws IOException {
        String script = "python main.py 3 & python main.py 3; wait; echo >>main.py; python main.py 3";

        Finished job = kernel.node("node").run(kernel.project(), "run", "--", "sh", "-c", script);

        assertThat(linesOf(job)).containsExactlyInAnyOrder("6 compiled", "6 hit", "6 hit");
        assertThat(keysOf(job)).hasSize(2).doesNotHaveDuplicates();
    }

    @Test
    void aPythonThatEndsWithoutAWordHoldsNoPipeAndStillShares() throws IOException {
        String script = "output=$(python main.py 3 " + HARD_EXIT + " 2>&1); echo \"$output\" | tail -n 1; exit 7";

        Finished job = kernel.node("first").run(kernel.project(), "run", "--", "sh", "-c", script);

        assertThat(job.status()).isEqualTo(7);
        assertThat(job.out()).isEqualTo("6 compiled\n");
        assertThat(job.err()).contains("compiled 1 function");
        assertThat(kernel.run(kernel.node("second"), "3")).containsExactly("6 hit");
    }

    @Test
    void codeThatCrashesAWrappedPythonIsLeftBehind() throws IOException {
        Project project = kernel.project().write("job", "python -c \"import main, os; main.call(3); $1\"");
        kernel.node("first").run(project, "run", "--", "sh", "job").succeeded();

        Finished crashed = kernel.node("second").run(project, "run", "--", "sh", "job", "os.abort()");

        assertThat(crashed.out()).isEqualTo("6 hit\n");
        assertThat(crashed.err()).contains("crashed after it had loaded cached code");
        assertThat(linesOf(kernel.node("third").run(project, "run", "--", "sh", "job")))
                .containsExactly("6 compiled");
    }

    @Test
    void afterEnvEveryPythonSharesAndNothingOutlivesIt() throws IOException {
        Finished first = kernel.node("first").runProgram(kernel.project(), "sh", "-c", ENV + "python main.py 3");
        assertThat(linesOf(first)).containsExactly("6 compiled");
        assertThat(first.err()).contains("compiled 1 function");

        Running second = kernel.node("second")
                .startProgram(kernel.project(), "sh", "-c", ENV + "exec python main.py 3 " + PAUSE)
                .awaitOut(PAUSED);
        second.signal("KILL");

        assertThat(second.finish().out()).startsWith("6 hit");
        Sandbox.patiently()
                .until(() -> sandbox.processes().stream()
                        .noneMatch(process ->
                                process.info().commandLine().orElse("").contains("attach")));
    }

    @Test
    void aPythonThatImportsNoCompilerStartsNoJavaAndOneWithoutJavaStillRuns() throws IOException {
        Project project = kernel.project().writeScript("java", "#!/bin/sh\ntouch \"$0.started\"\nexit 1\n");
        String noJava = ENV + "export COMPILE_BROKER_JAVA=$PWD/java; ";
        Node node = kernel.node("node");

        Finished plain = node.runProgram(
                project,
                "sh",
                "-c",
                noJava + "python -c 'import importlib.util as u; print(u.find_spec(\"numba\").name)'");
        assertThat(plain).isEqualTo(new Finished(0, "numba\n", ""));
        assertThat(project.path("java.started")).doesNotExist();

        Finished compiling = node.runProgram(project, "sh", "-c", noJava + "python main.py 3");
        assertThat(linesOf(compiling)).containsExactly("6 compiled");
        assertThat(compiling.err()).contains("this Python runs without the cache");
    }

    @Test
    void theModuleMakesEveryPythonShare() throws IOException {
        Outside.require(Files.exists(Path.of("/usr/share/lmod/lmod/init/bash")), "Lmod is not installed");
        String load =
                ". /usr/share/lmod/lmod/init/bash; module use \"$0\"; module load compile-broker; python main.py 3";
        String modules = Sandbox.HOME.resolve("share/modulefiles").toString();

        assertThat(linesOf(kernel.node("first").runProgram(kernel.project(), "bash", "-c", load, modules)))
                .containsExactly("6 compiled");
        assertThat(kernel.run(kernel.node("second"), "3")).containsExactly("6 hit");
    }

    @Test
    void runsOptionsReachAPythonInAnotherFolder() throws IOException {
        Project project = kernel.project().write("my params.txt", "1").write("sub/empty", "");
        String[] command = {"run", "--source", "my params.txt", "--", "sh", "-c", "cd sub && python -c 'import numba'"};
        Node node = kernel.node("node");

        List<String> before = keysOf(node.run(project, command).succeeded());
        project.write("my params.txt", "2");

        assertThat(keysOf(node.run(project, command))).hasSize(1).isNotEqualTo(before);
    }

    @Test
    void theCacheOfACustomRecipeStaysWhereItsProgramExpectsIt() throws IOException {
        Project project = kernel.project().write("broker.toml", """
                runtime = "custom"
                sources = ["main.py"]
                build = 'echo built >"$COMPILE_BROKER_CACHE/result"'
                """).write("reader.py", """
                import os, numba
                print(open(os.environ["COMPILE_BROKER_CACHE"] + "/result").read(), end="")
                """);
        String script = "cd /; " + ENV + "cd \"$0\"; broker-client run -- python reader.py";

        assertThat(linesOf(kernel.node("node")
                        .runProgram(
                                project, "sh", "-c", script, project.folder().toString())))
                .containsExactly("built");
    }

    @Test
    void aCommandThatDropsTheHookIsToldSo() throws IOException {
        Finished job =
                kernel.node("node").run(kernel.project(), "run", "--", "sh", "-c", "PYTHONPATH=. python -c pass");

        assertThat(job.succeeded().err()).contains("no Python loaded the hook", "broker-client hook");
    }
}
