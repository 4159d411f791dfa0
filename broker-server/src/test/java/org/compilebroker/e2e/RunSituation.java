package org.compilebroker.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.UUID;
import java.util.stream.Stream;

/** The ways in which {@code run} comes to start its command. */
enum RunSituation {
    CUSTOM_MISS(": built "),
    CUSTOM_HIT(": hit, "),
    CUSTOM_WITHOUT_BROKER(": fallback, "),
    /** The program is the build, so the launcher stays as its parent. */
    NUMBA_MISS(": miss, this job compiles "),
    NUMBA_HIT(": hit, ");

    record Place(Node node, Project project) {}

    private static final String CUSTOM = """
            runtime = "custom"
            sources = ["source.py"]
            build = 'echo chatter; cat; echo code >"$COMPILE_BROKER_CACHE/code"'
            """;

    private static final String NUMBA = """
            runtime = "numba"
            sources = ["source.py"]
            """;

    private static final String KERNEL = """
            import numba

            print(numba.njit(cache=True)(lambda x: x + 1)(1))
            """;

    /** What stderr has once the node has fetched. The client fails open, so only this shows which way it went. */
    final String announcement;

    RunSituation(String announcement) {
        this.announcement = announcement;
    }

    /** A new node, and a project for which that node's next {@code run} is in this situation. */
    Place arrange(Sandbox sandbox) throws IOException {
        String unique = UUID.randomUUID().toString();
        Node node = sandbox.node(unique);
        return switch (this) {
            case CUSTOM_MISS -> new Place(node, project(sandbox, unique, CUSTOM));
            case CUSTOM_HIT -> new Place(node, published(sandbox, "custom", CUSTOM, node, "true"));
            case CUSTOM_WITHOUT_BROKER ->
                new Place(
                        node.with("COMPILE_BROKER_CONNECTION", sandbox.folder().resolve("none.json")),
                        project(sandbox, unique, CUSTOM));
            case NUMBA_MISS -> new Place(node.withOnPath(Outside.python()), project(sandbox, unique, NUMBA));
            case NUMBA_HIT -> {
                Node withPython = node.withOnPath(Outside.python());
                yield new Place(withPython, published(sandbox, "numba", NUMBA, withPython, "python", "source.py"));
            }
        };
    }

    private static Project project(Sandbox sandbox, String name, String recipe) throws IOException {
        return sandbox.project(name).write("broker.toml", recipe).write("source.py", KERNEL + "# " + name + "\n");
    }

    /** Published once for each sandbox, from another local root than the node's own. */
    private static Project published(Sandbox sandbox, String name, String recipe, Node node, String... command)
            throws IOException {
        if (Files.exists(sandbox.project(name).path("broker.toml"))) {
            return sandbox.project(name);
        }
        Project project = project(sandbox, name, recipe);
        int before = sandbox.broker().artifacts().size();
        node.with("COMPILE_BROKER_LOCAL", sandbox.node(name).local())
                .run(project, prefixed(command, "run", "--"))
                .succeeded();
        assertThat(sandbox.broker().artifacts()).hasSize(before + 1);
        return project;
    }

    static String[] prefixed(String[] command, String... prefix) {
        return Stream.of(prefix, command).flatMap(Arrays::stream).toArray(String[]::new);
    }
}
