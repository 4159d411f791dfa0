package org.compilebroker.e2e;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A project whose build notes the node that runs it, waits until the test lets it go on, and signs its cache. */
final class GatedBuild {
    static final String SIGNATURE = "builder";

    private static final String EVERY_NODE = "all";

    private final Sandbox sandbox;
    private final Project project;
    private final Path gates;
    private final Path log;

    GatedBuild(Sandbox sandbox) throws IOException {
        this(sandbox, "");
    }

    /** @param rest shell commands that end the build, in the cache folder */
    GatedBuild(Sandbox sandbox, String rest) throws IOException {
        this.sandbox = sandbox;
        gates = Files.createTempDirectory(sandbox.folder(), "gates");
        log = Files.createTempFile(sandbox.folder(), "builders", "");
        String script = """
                set -e
                echo "$TEST_NODE" >>'%s'
                cd '%s'
                until [ -e %s ] || [ -e "$TEST_NODE" ]; do sleep 0.05; done
                cd "$COMPILE_BROKER_CACHE"
                printf %%s "$TEST_NODE" >%s
                """.formatted(log, gates, EVERY_NODE, SIGNATURE);
        project = sandbox.project(gates.getFileName().toString())
                .write("build.sh", script + rest)
                .write("broker.toml", """
                        runtime = "custom"
                        sources = ["build.sh"]
                        build = "sh build.sh"
                        """);
    }

    /** The node whose build made the files that this fetch got. */
    static String builderOf(Finished fetch) throws IOException {
        return Files.readString(fetch.cache().resolve(SIGNATURE));
    }

    Project project() {
        return project;
    }

    Running fetchOn(String node) throws IOException {
        return fetchOn(sandbox.node(node));
    }

    Running fetchOn(Node node) throws IOException {
        return node.start(project, "fetch", "--json");
    }

    /** Returns once the node is in the build, at its gate. */
    Running holdOn(String node) throws IOException {
        return fetchOn(node).awaitThat(node + " builds", () -> builders().contains(node));
    }

    /** The nodes that have started the build, in order. */
    List<String> builders() throws IOException {
        return Files.readAllLines(log);
    }

    GatedBuild open() throws IOException {
        return openFor(EVERY_NODE);
    }

    GatedBuild openFor(String node) throws IOException {
        Files.createFile(gates.resolve(node));
        return this;
    }
}
