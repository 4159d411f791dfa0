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

/** What changes the key of a Numba project, and what does not. */
class NumbaKeyIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private Project project;
    private Node node;
    private Project packages;
    private String original;

    @BeforeEach
    void makeAVirtualEnvironment() throws IOException {
        NumbaKernel kernel = new NumbaKernel(sandbox);
        project = kernel.project();
        Project venv = sandbox.project("venv");
        kernel.node("node")
                .runProgram(venv, "python", "-m", "venv", "--without-pip", "--system-site-packages", ".")
                .succeeded();
        node = sandbox.node("node").withOnPath(venv.path("bin/python"));
        packages = folderFrom("site.getsitepackages()[0]");
        original = keyOn(node);
    }

    @Test
    void aPackageInTheEnvironmentAndItsVersionChangeIt() throws IOException {
        packages.write("solver-1.0.dist-info/METADATA", "");
        String installed = keyOn(node);
        Files.move(packages.path("solver-1.0.dist-info"), packages.path("solver-1.1.dist-info"));

        assertThat(List.of(original, installed, keyOn(node))).doesNotHaveDuplicates();
    }

    @Test
    void aPackageInstalledForTheUserChangesIt() throws IOException {
        folderFrom("site.getusersitepackages()").write("solver-1.0.dist-info/METADATA", "");

        assertThat(keyOn(node)).isNotEqualTo(original);
        assertThat(keyOn(node.with("PYTHONNOUSERSITE", 1))).isEqualTo(original);
    }

    @Test
    void anEditToAnEditableInstallChangesIt() throws IOException {
        Project checkout = sandbox.project("checkout").write("solver.py", "ORDER = 1\n");
        packages.write("__editable__.solver-1.0.pth", checkout.folder() + "\n")
                .write("solver-1.0.dist-info/direct_url.json", """
                        {"url": "file://%s", "dir_info": {"editable": true}}
                        """.formatted(checkout.folder()));
        String installed = keyOn(node);

        checkout.write("solver.py", "ORDER = 2\n");

        assertThat(List.of(original, installed, keyOn(node))).doesNotHaveDuplicates();
    }

    @Test
    void anotherPythonAndNumbaChangeIt() throws IOException {
        assertThat(keyOn(node.withOnPath(Outside.oldPython()))).isNotEqualTo(keyOn(node.withOnPath(Outside.python())));
    }

    @Test
    void everySettingThatShapesCodeChangesIt() throws IOException {
        List<String> keys = new ArrayList<>(List.of(original));
        for (String setting : List.of("BOUNDSCHECK", "OPT", "LOOP_VECTORIZE", "DISABLE_INTEL_SVML")) {
            keys.add(keyOn(node.with("NUMBA_" + setting, 1)));
        }
        keys.add(keyOn(node.with("NUMBA_OPT", 2)));
        for (String line : List.of("boundscheck: 1\n", "boundscheck: 0\n")) {
            project.write(".numba_config.yaml", line);
            keys.add(keyOn(node));
        }

        assertThat(keys).doesNotHaveDuplicates();
    }

    @Test
    void anSvmlThatLoadsChangesIt() throws IOException {
        Project libraries = sandbox.project("libraries").write("libsvml.so", "not a library");
        Node searching = node.with("LD_LIBRARY_PATH", libraries.folder());
        assertThat(keyOn(searching)).isEqualTo(original);

        libraries.write("svml.c", "int svml;\n");
        node.runProgram(libraries, Outside.program("cc").toString(), "-shared", "-o", "libsvml.so", "svml.c")
                .succeeded();

        assertThat(keyOn(searching)).isNotEqualTo(original);
    }

    @Test
    void threadsAndCacheFoldersDoNotChangeIt() throws IOException {
        project.write(".numba_config.yaml", "num_threads: 3\n");
        Node tuned = node.with("NUMBA_NUM_THREADS", 7)
                .with("NUMBA_THREADING_LAYER", "workqueue")
                .with("OMP_NUM_THREADS", 5)
                .with("NUMBA_CACHE_DIR", sandbox.folder());

        assertThat(keyOn(tuned)).isEqualTo(original);
    }

    private String keyOn(Node where) throws IOException {
        return where.run(project, "key", "--runtime", "numba", "--json").key();
    }

    private Project folderFrom(String expression) throws IOException {
        Finished printed = node.runProgram(project, "python", "-c", "import site; print(" + expression + ")");
        return new Project(Path.of(printed.succeeded().out().strip()));
    }
}
