package org.compilebroker.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs the Python hook's own tests, which are in {@code broker-client/src/test/python}. */
class HookSuiteIT {
    private static final Duration LONGEST_RUN = Duration.ofMinutes(15);

    /** These are about the hook's files and its way into Python, and use nothing of Numba's that the others do not. */
    private static final String ALIKE_ON_EVERY_NUMBA = "test_store or racing or third_job or environment_has_moved"
            + " or as_a_module or unknown_numba or rearranges or failing_sitecustomize or folder_that_is_gone";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    /** Side by side, because each run keeps only one core busy. */
    @Test
    void theHooksTestsPassOnTheNewestNumbaAndTheOldest() throws IOException {
        Path newest = Outside.python();
        Path oldest = Outside.oldPython();

        List<Running> runs = List.of(
                startPytest("newest", newest, ""), startPytest("oldest", oldest, "not (" + ALIKE_ON_EVERY_NUMBA + ")"));
        Sandbox.patiently()
                .atMost(LONGEST_RUN)
                .until(() -> runs.stream().noneMatch(run -> run.process().isAlive()));

        assertThat(Running.finishAll(runs))
                .allSatisfy(
                        run -> assertThat(run.succeeded().out()).containsPattern("\\d+ passed(, \\d+ deselected)? in"));
    }

    private Running startPytest(String name, Path python, String selection) throws IOException {
        Node node = sandbox.node(name).withOnPath(python);
        Project scratch = sandbox.project(name);
        Finished search = node.runProgram(scratch, python.toString(), "-c", "import pytest, yaml");
        Outside.require(search.status() == 0, python + " lacks pytest or PyYAML");
        Path tests = Sandbox.CHECKOUT.resolve("broker-client/src/test/python");
        return node.startProgram(
                scratch,
                python.toString(),
                "-B",
                "-m",
                "pytest",
                "--quiet",
                "-pno:cacheprovider",
                "-k",
                selection,
                "--basetemp=" + scratch.path("tests"),
                tests.toString());
    }
}
