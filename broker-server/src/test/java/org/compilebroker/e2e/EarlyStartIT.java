package org.compilebroker.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A program starts before its fetch has ended. The broker is stopped, so that the fetch cannot end by itself. */
class EarlyStartIT {
    private static final String NUMBA = """
            import os
            from sim.series import total
            print("imported", os.environ["COMPILE_BROKER_CACHE"], flush=True)
            print(f"total={total(10)} misses={len(total.stats.cache_misses)}")
            """;
    private static final String[] PYTHON = {"run", "--", "python", "main.py"};
    private static final String[] JULIA = {"run", "--", "julia", "--startup-file=no", "--project=.", "main.jl"};

    @RegisterExtension
    static final Sandbox sandbox = new Sandbox();

    private static Project series;
    private static long brokerPid;

    @BeforeAll
    static void publish() throws IOException {
        sandbox.broker().start();
        brokerPid = sandbox.broker().status().count("pid");
        series = sandbox.project("series").withWorkload("numba-tiny").write("main.py", NUMBA);
        assertThat(pythonNode("first").run(series, PYTHON).succeeded().out()).contains("misses=1");
    }

    @AfterEach
    void wakeTheBroker() throws IOException {
        signal("CONT", brokerPid);
    }

    @Test
    void ranksImportDuringTheFetchAndWaitForTheirFirstEntry() throws IOException {
        Node step = pythonNode("ranks").with("SLURM_JOB_ID", 1).with("SLURM_STEP_ID", 0);
        signal("STOP", brokerPid);

        Running leader = step.with("SLURM_PROCID", 0).start(series, PYTHON).awaitOut("imported " + step.local());
        Running follower = step.with("SLURM_PROCID", 1).start(series, PYTHON).awaitOut("imported " + step.local());
        assertThat(leader.err()).isEmpty();
        signal("CONT", brokerPid);

        assertThat(follower.finish().succeeded().out()).endsWith("total=385 misses=0\n");
        assertThat(follower.err()).isEmpty();
        assertThat(leader.finish().succeeded().out()).endsWith("total=385 misses=0\n");
        assertThat(leader.err()).contains("hit, restored", "loaded 1 function");
    }

    @Test
    void soDoesAPythonThatAScriptHasStarted() throws IOException {
        series.writeScript("wrapper", "#!/bin/sh\npython main.py\n");
        signal("STOP", brokerPid);

        Running job =
                pythonNode("wrapped").start(series, "run", "--", "./wrapper").awaitOut("imported");
        signal("CONT", brokerPid);

        assertThat(job.finish().succeeded().out()).endsWith("total=385 misses=0\n");
    }

    @Test
    void aProgramWhoseFetchIsKilledCompilesForItselfAndTheNextRankFetchesAgain() throws IOException {
        signal("STOP", brokerPid);
        Node step = pythonNode("killed").with("SLURM_JOB_ID", 2).with("SLURM_STEP_ID", 0);
        Running job = step.with("SLURM_PROCID", 0).start(series, PYTHON).awaitOut("imported");

        childOf(job, "/java").orElseThrow().destroyForcibly();

        assertThat(job.finish().succeeded().out()).endsWith("total=385 misses=1\n");
        assertThat(job.err()).contains("the fetch did not finish");
        signal("CONT", brokerPid);
        assertThat(step.with("SLURM_PROCID", 1).run(series, PYTHON).out()).endsWith("misses=0\n");
    }

    @Test
    void aJobThatIsCancelledDoesNotWaitForItsFetch() throws IOException {
        signal("STOP", brokerPid);
        Running job = pythonNode("cancelled").start(series, PYTHON).awaitOut("imported");
        ProcessHandle java = childOf(job, "/java").orElseThrow();

        job.signal("TERM");

        assertThat(job.finish().status()).isEqualTo(143);
        java.onExit().join();
        assertThat(job.err()).isEmpty();
    }

    @Test
    void juliaStartsDuringTheFetchAndFallsBackOnItsOwnDepotIfThatIsKilled() throws IOException {
        JuliaLab lab = JuliaLab.create(sandbox, Outside.julia(), "lab");
        lab.project()
                .write("main.jl", "print(Base.isprecompiled(Base.identify_package(\"Developed\")), DEPOT_PATH[1])");
        Node node = lab.on(sandbox.node("julia"));

        List<Running> cold = List.of(startJuliaOnAFreshNode(node, lab), startJulia(node, lab));
        signal("CONT", brokerPid);
        assertThat(Running.finishAll(cold))
                .allSatisfy(job -> assertThat(job.succeeded().out()).startsWith("true" + node.local()))
                .filteredOn(job -> job.err().contains("built and published"))
                .hasSize(1);

        Running warm = startJuliaOnAFreshNode(node, lab);
        signal("CONT", brokerPid);
        assertThat(warm.finish().succeeded().out()).startsWith("true" + node.local());
        assertThat(warm.err()).contains("hit, restored");

        Running alone = startJuliaOnAFreshNode(node, lab);
        childOf(alone, "/java").orElseThrow().destroyForcibly();
        assertThat(alone.finish().succeeded().out())
                .isEqualTo("false" + lab.depot().folder());
    }

    private static Running startJuliaOnAFreshNode(Node node, JuliaLab lab) throws IOException {
        node.run(lab.project(), "clean").succeeded();
        signal("STOP", brokerPid);
        return startJulia(node, lab);
    }

    private static Running startJulia(Node node, JuliaLab lab) throws IOException {
        Running job = node.start(lab.project(), JULIA);
        return job.awaitThat("Julia waits for the fetch's lock", () -> {
            Optional<ProcessHandle> julia = childOf(job, "/julia");
            return julia.isPresent()
                    && Files.readString(Path.of("/proc/locks"))
                            .matches(
                                    "(?s).*-> POSIX +\\w+ +WRITE " + julia.get().pid() + " .*");
        });
    }

    private static Optional<ProcessHandle> childOf(Running job, String program) {
        return job.process()
                .children()
                .filter(child -> child.info().command().orElse("").endsWith(program))
                .findFirst();
    }

    private static Node pythonNode(String name) throws IOException {
        return sandbox.node(name).withOnPath(Outside.python());
    }

    private static void signal(String name, long pid) throws IOException {
        sandbox.node("login")
                .runProgram(sandbox.project("any"), "bash", "-c", "kill -s " + name + " " + pid)
                .succeeded();
    }
}
