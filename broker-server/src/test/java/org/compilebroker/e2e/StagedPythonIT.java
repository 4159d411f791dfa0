package org.compilebroker.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import org.compilebroker.client.artifact.Tree;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A venv with one package of its own, over a conda environment that has Numba. No test compiles anything. */
class StagedPythonIT {
    private static final String MAIN = """
            import importlib, os, sys
            for name in sys.argv[1:]:
                module = importlib.import_module(name)
                place = "node" if os.path.realpath(module.__file__) == module.__file__ else "original"
                print(name, getattr(module, "VALUE", ""), place, os.path.exists(module.__cached__))
            """;

    @RegisterExtension
    final Sandbox sandbox = Sandbox.withSharedBroker();

    private Project venv;
    private Project packages;
    private Project project;
    private int nodes;

    @BeforeEach
    void install() throws IOException {
        venv = sandbox.project("venv");
        String python = Outside.python().toString();
        sandbox.node("login")
                .runProgram(venv, python, "-m", "venv", "--without-pip", "--system-site-packages", ".")
                .succeeded();
        packages = new Project(Tree.children(venv.path("lib")).get(0).resolve("site-packages"))
                .write("tool/__init__.py", "VALUE = 1")
                .write("tool/extra.py", "VALUE = 'extra'")
                .write("tool/table", "rows")
                .write("tool/templates/deep/page", "");
        project = sandbox.project("project").write("main.py", MAIN).write("broker.toml", "stage = 'runtime'");
    }

    @Test
    void laterNodesGetWhatWasOpenedWithItsByteCodeAndTheRestFromItsPlace() throws IOException {
        Finished first = run(freshNode(), "tool");
        assertThat(first.out()).isEqualTo("tool 1 original False\n");
        assertThat(first.err()).contains("later jobs get the part of the runtime that this project has opened");

        assertThat(run(freshNode(), "tool", "tool.extra").out())
                .isEqualTo("tool 1 node True\ntool.extra extra original False\n");

        Finished third = run(freshNode(), "tool.extra");
        assertThat(third.out()).isEqualTo("tool.extra extra node True\n");
        assertThat(third.err()).contains("with the runtime staged").doesNotContain("later jobs");
    }

    @Test
    void dataAndLibrariesAreStagedTooAndAWalkSeesAllOfAPackage() throws IOException {
        project.write("main.py", """
                import ctypes, os, sys, tool
                table = os.path.join(tool.__path__[0], "table")
                open(table).close()
                libraries = [line.split()[-1] for line in open("/proc/self/maps") if "libffi" in line]
                print(os.path.realpath(table), libraries[0], sep="\\n")
                if sys.argv[1:]:
                    print(sorted(name for _, _, names in os.walk(tool.__path__[0]) for name in names if "." not in name))
                """);
        run(freshNode());
        Node node = freshNode();

        List<String> lines = run(node, "walk").out().lines().toList();

        assertThat(lines.subList(0, 2))
                .allMatch(path -> path.startsWith(node.local().toString()));
        assertThat(lines.get(2)).isEqualTo("['page', 'table']");

        for (String name : List.of("first", "second")) {
            packages.write("tool/upgraded/" + name, "");
            assertThat(run(freshNode(), "walk").out()).contains("'" + name + "', ");
        }
    }

    @Test
    void anEditIsNeverServedOldAndANewPackageSendsLittle() throws IOException {
        Node node = freshNode();
        run(node, "tool", "numpy");
        long before = storedBytes();
        Path edited = packages.path("tool/__init__.py");
        FileTime mtime = Files.getLastModifiedTime(edited);

        Files.setLastModifiedTime(Files.writeString(edited, "VALUE = 2"), mtime);
        assertThat(run(node, "tool").out()).isEqualTo("tool 2 node True\n");
        assertThat(run(freshNode(), "tool").out()).isEqualTo("tool 2 node True\n");

        long edit = storedBytes();
        packages.write("novelty/__init__.py", "VALUE = 'new'");
        assertThat(run(freshNode(), "novelty").out()).isEqualTo("novelty new original False\n");
        assertThat(storedBytes() - edit).isLessThan(before / 4);
    }

    @Test
    void aRelativeLineInAPthFileStillLeadsOutOfTheEnvironment() throws IOException {
        Project beside = sandbox.project("beside").write("developed.py", "VALUE = 3");
        packages.write("developed.pth", packages.folder().relativize(beside.folder()) + "\n");

        for (int job = 0; job < 2; job++) {
            assertThat(run(freshNode(), "developed").out()).startsWith("developed 3");
        }
    }

    @Test
    void filesThatAreOnlyLookedForAreNotLearnt() throws IOException {
        packages.write("tool/__init__.py", """
                import contextlib, os
                with contextlib.suppress(OSError):
                    open(os.path.join(__path__[0], os.urandom(8).hex(), "settings"))
                """);

        assertThat(run(freshNode(), "tool").err()).contains("later jobs");
        assertThat(run(freshNode(), "tool").err()).doesNotContain("later jobs");
    }

    private long storedBytes() throws IOException {
        return freshNode()
                .run(project, "status", "--json")
                .json()
                .object("space")
                .count("usedBytes");
    }

    private Node freshNode() throws IOException {
        return sandbox.node("n" + ++nodes).withOnPath(venv.path("bin/python")).with("PYTHONDONTWRITEBYTECODE", 1);
    }

    private Finished run(Node node, String... modules) throws IOException {
        List<String> words = new ArrayList<>(List.of("run", "--", "python", "main.py"));
        words.addAll(List.of(modules));
        return node.run(project, words.toArray(String[]::new)).succeeded();
    }
}
