package org.compilebroker.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.compilebroker.e2e.FreshJobs.Job;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TorchIT {
    private static final String EXTENSION = """
            import ctypes, sys
            from torch.utils.cpp_extension import load
            library = load("answer", ["answer.cpp"], extra_cflags=sys.argv[1:], is_python_module=False)
            print(ctypes.CDLL(library).answer())
            """;
    private static final String COUNTING_COMPILER = """
            #!/bin/sh
            case "$*" in *answer.cpp*|*.main.cpp*) echo >>"$COMPILES";; esac
            exec g++ "$@"
            """;

    @RegisterExtension
    final Sandbox sandbox = Sandbox.withSharedBroker();

    private final FreshJobs jobs = new FreshJobs(sandbox);

    @Test
    void anotherProjectCompilesNothingUntilTheThreadsOrTheKernelChange() throws IOException {
        String program = FreshJobs.example("torch");
        // The jobs that compile share torch's precompiled header, which is most of their cost.
        Path headers = sandbox.project("headers").folder();
        Path unused = sandbox.project("no headers").folder();
        assertThat(jobs.run(node().with("TMPDIR", headers), jobs.project(program)))
                .isEqualTo("result=70.0000 compiled=1");

        Finished edited = jobs.start(node().with("TMPDIR", unused), jobs.project(FreshJobs.edited(program)))
                .finish();
        assertThat(edited.out()).isEqualTo("result=70.0000 compiled=0\n");
        assertThat(edited.err()).containsPattern("loaded \\d+ functions").doesNotContainPattern("compiled \\d");
        assertThat(compiles()).isEqualTo(1);
        try (Stream<Path> files = Files.walk(unused)) {
            assertThat(files).noneMatch(Files::isRegularFile);
        }

        // Torch takes this variable before OMP_NUM_THREADS.
        Node wider = node().with("TMPDIR", headers).with("MKL_NUM_THREADS", 2);
        assertThat(jobs.run(wider, jobs.project(program))).isEqualTo("result=70.0000 compiled=1");
        assertThat(jobs.run(node().with("TMPDIR", headers), jobs.project(program.replace("* 2", "* 4"))))
                .isEqualTo("result=280.0000 compiled=1");
    }

    /** On one node, where the second job finds all that was published and all that was not. */
    @Test
    void aSweepGetsItsOwnOptionFromWhateverRunsWhileTorchTracesOrLowers() throws IOException {
        // It builds no C++, so torch need not try which instruction sets the compiler has.
        Node node = node().with("TORCHINDUCTOR_AUTOGRAD_CACHE", 1).with("TORCHINDUCTOR_VEC_ISA_OK", 0);
        Project project = jobs.project(FreshJobs.sweep("torch"));
        Finished first =
                node.run(project, "run", "--", "python", "main.py", "1").succeeded();
        Finished second =
                node.run(project, "run", "--", "python", "main.py", "0.25").succeeded();

        assertThat(first.out()).isEqualToIgnoringNewLines("wrong=[] compiled without the option=1");
        assertThat(second.out()).isEqualToIgnoringNewLines("wrong=[] compiled without the option=0");
        assertThat(second.err()).contains("sweep.lowered.default takes part in lowering");
    }

    /** The header is no source, so the key stays the same, and its mtime is older than any build. */
    @Test
    void anExtensionIsBuiltOnceInAllAndAgainOnlyForAnotherHeaderOrFlag() throws IOException {
        Job first = jobs.start(node(), extension(6), "-DFACTOR=7");
        Job second = jobs.start(node(), extension(6), "-DFACTOR=7");
        assertThat(List.of(first.finish().out(), second.finish().out())).containsOnly("42\n");
        assertThat(compiles()).isEqualTo(1);

        assertThat(jobs.run(node(), extension(5), "-DFACTOR=7")).isEqualTo("35");
        assertThat(jobs.run(node(), extension(6), "-DFACTOR=2")).isEqualTo("12");
        // Three libraries, each with its entry's record, and the hook's byte code.
        assertThat(sandbox.broker().artifacts())
                .singleElement()
                .satisfies(artifact -> assertThat(artifact.count("files")).isEqualTo(7));
    }

    @Test
    void anExtensionIsBuiltAgainWhenAFileOfFlagsChanges() throws IOException {
        for (int factor : List.of(7, 2)) {
            Project options = sandbox.project("options").write("flags", "-DFACTOR=" + factor);
            assertThat(jobs.run(node(), extension(6), "@" + options.path("flags")))
                    .isEqualTo(String.valueOf(6 * factor));
        }
    }

    /** Torch's own key has only the compiler's name, which is the same here. */
    @Test
    void aCompilerThatIsLoadedAfterTheFetchIsInAKernelsKey() throws IOException {
        String program = """
                import os, torch._inductor.codecache as codecache
                keys = []
                for version in ("12", "12", "13"):
                    os.environ["VERSION"] = version
                    codecache.get_compiler_version_info.cache_clear()
                    keys.append(codecache.write("int answer;", "main.cpp", extra="g++ -O3")[0])
                print([keys.index(key) for key in keys])
                """;
        Project tools = sandbox.project("tools").writeScript("g++", "#!/bin/sh\necho g++ $VERSION");

        assertThat(jobs.run(jobs.node().with("CXX", tools.path("g++")), jobs.project(program)))
                .isEqualTo("[0, 0, 2]");
    }

    private Project extension(int base) throws IOException {
        Project project = jobs.project(EXTENSION)
                .write("base.inc", "#define BASE " + base)
                .write("answer.cpp", "#include \"base.inc\"\nextern \"C\" int answer() { return BASE * FACTOR; }");
        assertThat(project.path("base.inc").toFile().setLastModified(0)).isTrue();
        return project;
    }

    private Node node() throws IOException {
        Outside.program("g++");
        Project tools = sandbox.project("tools");
        if (!Files.exists(tools.path("g++"))) { // Another job may be running it.
            tools.writeScript("g++", COUNTING_COMPILER);
        }
        return jobs.node()
                .with("CXX", tools.path("g++"))
                .with("COMPILES", tools.path("compiles"))
                .with("TORCH_DONT_CHECK_COMPILER_ABI", 1)
                .with("MKL_NUM_THREADS", 1);
    }

    private long compiles() throws IOException {
        return Files.size(sandbox.project("tools").path("compiles"));
    }
}
