package org.compilebroker.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.compilebroker.e2e.NumbaKernel.linesOf;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What one job compiles reaches the next, with no recipe and no change to the program. */
class NumbaSharingIT {
    @RegisterExtension
    final Sandbox sandbox = Sandbox.withSharedBroker();

    private NumbaKernel kernel;

    @BeforeEach
    void shareBroker() throws IOException {
        kernel = new NumbaKernel(sandbox);
    }

    @Test
    void nbodyHitsFromANewFolderOnAFreshNode() throws IOException {
        Project original = sandbox.project("original").withWorkload("numba-nbody");
        Finished cold = kernel.node("first").run(original, "run", "--", "python", "main.py");
        Project copy = sandbox.project("somewhere/else").withWorkload("numba-nbody");

        Finished warm = kernel.node("second").run(copy, "run", "--", "python", "main.py");

        String checksum = cold.succeeded().out().split(" ", -1)[0];
        assertThat(cold.out()).startsWith("checksum=").doesNotContain("misses=0");
        assertThat(warm.succeeded().out().split(" ", -1)).contains(checksum, "misses=0");
    }

    @Test
    void theSignaturesOfTwoJobsReachAFreshNodeAndOneWithAnOldGeneration() throws IOException {
        Node first = kernel.node("first");
        Running early = kernel.start(first, "3", NumbaKernel.PAUSE).awaitOut(NumbaKernel.PAUSED);
        Running beside = kernel.start(kernel.node("second"), NumbaKernel.PAUSE, "3.25");
        assertThat(linesOf(early.finish())).startsWith("6 compiled");
        assertThat(linesOf(beside.finish())).endsWith("6.5 compiled");

        assertThat(kernel.run(kernel.node("third"), "3.25", "3")).containsExactly("6.5 hit", "6 hit");
        assertThat(kernel.run(first, "3.25")).containsExactly("6.5 hit");
    }

    @Test
    void eachValueOfASweptGlobalGetsItsOwnCode() throws IOException {
        assertThat(kernel.run(kernel.node("first"), "1")).containsExactly("2 compiled");
        assertThat(kernel.run(kernel.node("second").with("FACTOR", 10), "1")).containsExactly("10 compiled");

        Node third = kernel.node("third");
        assertThat(kernel.run(third.with("FACTOR", 10), "1")).containsExactly("10 hit");
        assertThat(kernel.run(third, "1")).containsExactly("2 hit");
    }

    @Test
    void anEditToACalleeThatIsNoSourceIsObeyed() throws IOException {
        Project library = sandbox.project("library");
        String callee = "import numba\n\n@numba.njit\ndef offset():\n    return %d\n";
        Project project = sandbox.project("caller").write("main.py", """
                import numba, outside

                @numba.njit(cache=True)
                def caller():
                    return 1 + outside.offset()

                print(caller(), "compiled" if caller.stats.cache_misses else "hit")
                """);
        List<String> lines = new ArrayList<>();

        for (int offset : List.of(1, 100, 100)) {
            library.write("outside.py", callee.formatted(offset));
            Node node = kernel.node("node" + lines.size()).with("PYTHONPATH", library.folder());
            lines.addAll(linesOf(node.run(project, "run", "--", "python", "main.py")));
        }

        assertThat(lines).containsExactly("2 compiled", "101 compiled", "101 hit");
        assertThat(sandbox.broker().artifacts()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"fork", "spawn"})
    void whatWorkersCompileIsShared(String startMethod) throws IOException {
        Project project = kernel.project().write("pool.py", """
                import multiprocessing, sys
                import main

                if __name__ == "__main__":
                    with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
                        pool.map(main.call, [3, 3.25], chunksize=1)
                """);
        String[] command = {"run", "--", "python", "pool.py", startMethod};

        assertThat(linesOf(kernel.node("first").run(project, command)))
                .containsExactlyInAnyOrder("6 compiled", "6.5 compiled");
        assertThat(linesOf(kernel.node("second").run(project, command))).containsExactlyInAnyOrder("6 hit", "6.5 hit");
    }

    @Test
    void aFunctionThatLacksCacheTrueIsSharedUnlessThatIsTurnedOff() throws IOException {
        Project project = kernel.project();
        // By default, the public statistics of such a function show no hit.
        String program = Files.readString(project.path("main.py")).replace(".stats.cache_misses", "._cache_misses");
        project.write("main.py", program.replace("(cache=True)", ""));
        Node second = kernel.node("second");

        assertThat(kernel.run(kernel.node("first"), "3")).containsExactly("6 compiled");
        assertThat(kernel.run(second, "3")).containsExactly("6 hit");
        assertThat(linesOf(second.run(project, "run", "--cache-all", "--", "python", "main.py", "3")))
                .containsExactly("6 hit");
        assertThat(linesOf(second.run(project, "run", "--cache-all=false", "--", "python", "main.py", "3")))
                .containsExactly("6 compiled");
    }

    @Test
    void noCodeCrossesFromOneCpuToAnother() throws IOException {
        assertThat(kernel.run(kernel.node("modern"), "3")).containsExactly("6 compiled");

        assertThat(kernel.run(emulated("old", "Nehalem"), "3")).containsExactly("6 compiled");

        assertThat(kernel.run(kernel.node("another modern"), "3")).containsExactly("6 hit");
        assertThat(sandbox.broker().artifacts()).hasSize(2).allSatisfy(artifact -> {
            assertThat(artifact.count("generation")).isEqualTo(1);
            assertThat(artifact.count("files"))
                    .as("the code, its record and the hook's byte code")
                    .isEqualTo(3);
        });
    }

    /** A child escapes from qemu, so Java and Python are each wrapped. */
    private Node emulated(String name, String cpu) throws IOException {
        Project wrapper =
                sandbox.project(name).writeScript("python", """
                #!/bin/sh
                exec '%s' -cpu %s '%s' "$@"
                """.formatted(Outside.qemu(), cpu, Outside.python()));
        return sandbox.node(name).withCpu(cpu).withOnPath(wrapper.path("python"));
    }
}
