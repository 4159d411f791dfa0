package org.compilebroker.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Real Julias and Pythons, staged. Each job is a batch script that runs {@code env}, then two ranks of one step. */
class StagedRuntimesIT {
    private static final String JOB = """
            eval "$(broker-client env)"
            export SLURM_STEP_ID=0
            for rank in 0 1; do SLURM_PROCID=$rank %s "$TRACES/$rank" broker-client run -- "$@"; done
            """.formatted(PathCalls.STRACE);
    /** Half of an installation is debugging information, manuals and packages that no job here loads. */
    private static final String COPY_WHAT_IS_LOADED = """
            for name in '*.a' doc man locale terminfo perl5 git-core 'libicu*' tests $UNUSED; do set -- "$@" "--exclude=$name"; done
            tar -C "$0" "$@" -c . | tar -x
            find . -type f -size +5M -regextype egrep -regex '.*/(sys|lib(julia|stdc|gfortran))[^/]*' -exec strip -g {} +
            """;

    private static final String UNUSED_OF_JULIA = "v1.*/Pkg v1.*/REPL* v1.*/Profile v1.*/SparseArrays v1.*/Test"
            + " v1.*/Downloads v1.*/LibGit2 v1.*/Distributed julia/test base.cache libopenblasp*";

    private static final int CALLS_FOR_A_NODE = 300;
    private static final int CALLS_FOR_A_RANK = 10;

    @RegisterExtension
    final Sandbox sandbox = Sandbox.withSharedBroker();

    private Project traces;
    private int jobs;

    @BeforeEach
    void prepareTraces() throws IOException {
        List.of("strace", "strip").forEach(Outside::program);
        traces = sandbox.project("traces");
    }

    @Test
    void juliaNeverTouchesTheOriginalsAndNeverGetsAnOldFile() throws IOException {
        Path julia = trimmed(Outside.julia());
        JuliaLab lab = JuliaLab.create(sandbox, julia, "lab");
        Project project = lab.project().write("broker.toml", "runtime = 'julia'\nstage = ['project', 'runtime']");
        Node node = lab.on(sandbox.node("n1"));
        assertThat(node.run(project, "fetch", "--json").outcome()).isEqualTo("built");
        node.run(project, "clean").succeeded();
        // A plain run touches Julia's own caches, which must not look like a change.
        sandbox.node("login")
                .runProgram(project, lab.julia().toString(), "-e", "using Printf")
                .succeeded();

        Finished warm = job(node, project, JuliaLab.COMMAND);

        assertThat(warm.err()).contains("hit, restored", "with the project and the runtime staged");
        assertThat(warm.out()).contains("ready=true started=true hello extended", "folder=" + node.local());
        List<Path> originals =
                List.of(prefixOf(Outside.julia()), prefixOf(julia), lab.depot().folder());
        assertCalls(originals, project, "/bin/julia", 0);

        Finished loader = node.with("LD_LIBRARY_PATH", prefixOf(lab.julia()).resolve("lib/julia"))
                .run(project, "run", "--", "sh", "-c", "echo $LD_LIBRARY_PATH");
        assertThat(loader.succeeded().out()).startsWith(node.local().toString());

        lab.depot().write("unheard/data", "data").write("artifacts/unnamed/data", "data");
        node.run(project, "run", "--", "julia", "--project=.", "-e", """
                        cd(DEPOT_PATH[1])
                        cp("unheard/data", "scratchspaces/copy"); cp("artifacts/unnamed/data", mkdir("artifacts/lazy") * "/copy")
                        """).succeeded();
        assertThat(lab.depot().path("scratchspaces/copy")).hasContent("data");
        assertThat(lab.depot().path("artifacts/lazy/copy")).hasContent("data");

        JuliaLab moved = lab.copiedTo(sandbox.project("moved"));
        assertThat(node.run(moved.project(), "fetch", "--json").outcome()).isEqualTo("local");
        lab.setAnswer(2);
        assertThat(job(node, project, JuliaLab.COMMAND).out())
                .contains("ready=true", "answer=2", JuliaLab.buildOfRegistered(warm));
        String before = node.run(project, "key", "--json").key();
        lab.depot().write(JuliaLab.GREETING, "howdy");
        assertThat(node.run(project, "key", "--json").key()).isNotEqualTo(before);
    }

    @Test
    void aStagedProjectServesOldJuliaFromAnyFolderWithItsDevelopedPackagesFromElsewhere() throws IOException {
        JuliaLab lab = JuliaLab.create(sandbox, Outside.oldJulia(), "lab");
        Path elsewhere = Files.move(lab.project().path("dev"), sandbox.folder().resolve("dev"));
        String manifest = Files.readString(lab.project().path("Manifest.toml"));
        lab.project().write("Manifest.toml", manifest.replace("\"dev/", "\"" + elsewhere + "/"));
        Node node = lab.on(sandbox.node("n1"));
        String[] run = {"run", "--stage", "project", "--", "julia", "--project=.", "main.jl"};
        assertThat(node.run(lab.project(), run).succeeded().err()).contains("built and published");
        node.run(lab.project(), "clean").succeeded();

        Finished moved =
                node.run(lab.copiedTo(sandbox.project("moved")).project(), run).succeeded();

        assertThat(moved.err()).contains("hit, restored");
        assertThat(moved.out()).contains("ready=true started=true hello extended", "folder=" + node.local());
    }

    @Test
    void aVenvOverCondaRunsNumbaFromTheNodeAndSeesANewPackage() throws IOException {
        Path conda = Outside.oldPython();
        Project venv = sandbox.project("venv");
        sandbox.node("login")
                .runProgram(venv, conda.toString(), "-m", "venv", "--without-pip", "--system-site-packages", ".")
                .succeeded();
        Project project = sandbox.project("series")
                .withWorkload("numba-tiny")
                .write("broker.toml", "runtime = 'numba'\nbuild = 'python main.py'\nstage = ['project', 'runtime']");
        Node node = sandbox.node("n1").withOnPath(venv.path("bin/python"));
        assertThat(node.run(project, "fetch").succeeded().err()).contains("total=385 misses=1");

        Node fresh = sandbox.node("n2").withOnPath(venv.path("bin/python"));
        Finished warm = job(fresh, project, "python", "main.py");

        assertThat(warm.out().lines()).containsExactly("total=385 misses=0", "total=385 misses=0");
        assertCalls(List.of(prefixOf(conda), venv.folder()), project, "/bin/python", 10);

        try (var versions = Files.newDirectoryStream(venv.path("lib"))) {
            Files.writeString(versions.iterator().next().resolve("site-packages/novelty.py"), "");
        }
        String[] importIt = {"run", "--build", "", "--", "python", "-c", "import novelty; print(novelty.__file__)"};
        assertThat(fresh.run(project, importIt).succeeded().out())
                .startsWith(fresh.local().toString());
    }

    /** The same program in a copy of its installation. The original's place is still compiled into its files. */
    private Path trimmed(Path program) throws IOException {
        Project copy = sandbox.project("installation");
        sandbox.node("login")
                .with("UNUSED", UNUSED_OF_JULIA)
                .runProgram(
                        copy,
                        "bash",
                        "-efc",
                        COPY_WHAT_IS_LOADED,
                        prefixOf(program).toString())
                .succeeded();
        return copy.path("bin/" + program.getFileName());
    }

    private Finished job(Node node, Project project, String... command) throws IOException {
        return node.with("SLURM_JOB_ID", ++jobs)
                .with("TRACES", traces.folder())
                .runProgram(project, "bash", "-ec", "set -- " + String.join(" ", command) + "\n" + JOB)
                .succeeded();
    }

    private void assertCalls(List<Path> originals, Project project, String program, int allowed) throws IOException {
        List<Path> shared = new ArrayList<>(originals);
        shared.addAll(List.of(project.folder(), Sandbox.HOME));
        PathCalls leader = PathCalls.into(shared, traces.path("0"), project.folder(), program);
        PathCalls follower = PathCalls.into(shared, traces.path("1"), project.folder(), program);
        System.out.printf(
                "%s: %d path calls by the leading rank's client, %d by another's, %d by the program%n",
                program,
                leader.client().size(),
                follower.client().size(),
                follower.program().size());
        // Julia asks whether a library's bare name is a folder, and the working directory here is the project.
        assertThat(follower.program())
                .filteredOn(call -> !call.contains(", \"libpcre2-8\", "))
                .hasSizeLessThanOrEqualTo(allowed);
        assertThat(follower.client()).hasSizeBetween(1, CALLS_FOR_A_RANK);
        assertThat(leader.client()).hasSizeBetween(1, CALLS_FOR_A_NODE + CALLS_FOR_A_RANK);
    }

    private static Path prefixOf(Path program) {
        return program.getParent().getParent();
    }
}
