package org.compilebroker.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.compilebroker.client.artifact.Tree;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The data in a user's depots. Scratch.jl looks in the first depot alone, and DataDeps.jl in all of them. */
class JuliaDataIT {
    private static final List<String> PLACES = List.of("scratchspaces/id", "datadeps/set", "conda", "prefs", "unheard");
    private static final String PUT = """
            put(place, name) = write(joinpath(mkpath(joinpath(DEPOT_PATH[1], place)), name), name)
            """;

    @RegisterExtension
    static final Sandbox sandbox = Sandbox.withSharedBroker();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void dataStaysInTheUsersDepotAndOnlyCodeIsShared(boolean old) throws IOException {
        Project first = sandbox.project("first-" + old);
        for (String place : PLACES) {
            first.write(place + "/login", "login");
        }
        Project second = sandbox.project("second-" + old).write("datadeps/site/data", "site");
        Project project = sandbox.project("app-" + old)
                .write("Project.toml", "name = 'App'\nuuid = '0b7d1f52-8a44-4c1e-9f63-5d2a7c9e3003'")
                .write("src/App.jl", "module App\n" + PUT + """
                        put("scratchspaces/id", "build"); put("built", "build")
                        const BAKED = joinpath(DEPOT_PATH[1], "built/build")
                        end
                        """)
                .write("main.jl", PUT + """
                        using App
                        for place in ARGS
                            print(read(joinpath(DEPOT_PATH[1], place, "login"), String), " ")
                            put(place, "job")
                        end
                        print(read(joinpath(DEPOT_PATH[2], "datadeps/site/data"), String), " ", read(App.BAKED, String))
                        put("novel", "job")
                        """);
        Node node = sandbox.node("n-" + old)
                .withOnPath(old ? Outside.oldJulia() : Outside.julia())
                .with("JULIA_DEPOT_PATH", first.folder() + ":" + second.folder());
        assertThat(node.run(project, "fetch", "--runtime", "julia", "--json").outcome())
                .isEqualTo("built");
        node.run(project, "clean").succeeded();

        Finished job = node.runProgram(
                project,
                "sh",
                "-c",
                "broker-client run -- julia --startup-file=no --project main.jl " + String.join(" ", PLACES));

        assertThat(job.succeeded().out()).isEqualTo("login ".repeat(PLACES.size()) + "site build");
        assertThat(job.err()).contains("hit, restored");
        assertThat(PLACES)
                .allSatisfy(place -> assertThat(first.path(place + "/job")).hasContent("job"));
        assertThat(first.path("novel/job")).hasContent("job");
        assertThat(first.path("scratchspaces/id/build")).hasContent("build");
        assertThat(first.path("compiled")).doesNotExist();
        Path cache = node.run(project, "fetch", "--runtime", "julia", "--json").cache();
        assertThat(Tree.children(cache)).containsExactly(cache.resolve("compiled"));
    }

    @Test
    void neitherAReadOnlyDepotNorACutHookEndsAJob() throws IOException {
        Outside.requireRoot();
        Project depot = sandbox.project("image")
                .write("scratchspaces/id/old/data", "scratch ")
                .write("datadeps/old/data", "download")
                .write("logs/usage", "");
        Project project = sandbox.project("contained")
                .write("broker.toml", "runtime = 'julia'\nbuild = 'true'")
                .write("main.jl", PUT + """
                        foreach(place -> put(place, "usage"), ["scratchspaces/id/new", "datadeps/new", "logs", "novel"])
                        for place in ["scratchspaces/id/old", "datadeps/old"]
                            print(read(joinpath(DEPOT_PATH[1], place, "data"), String))
                        end
                        """);

        Finished job = sandbox.node("contained")
                .withOnPath(Outside.julia())
                .with("JULIA_DEPOT_PATH", depot.folder())
                .runProgram(project, "unshare", "--mount", "sh", "-ec", """
                        mount --bind -o ro "$JULIA_DEPOT_PATH" "$JULIA_DEPOT_PATH"
                        broker-client fetch
                        truncate --size=-9 "$COMPILE_BROKER_LOCAL"/*/*/hook.jl
                        broker-client run -- julia --startup-file=no main.jl
                        """);

        assertThat(job.succeeded().out()).isEqualTo("scratch download");
        assertThat(job.err()).doesNotContain("Read-only");
    }

    @Test
    void aJuliaThatStartsWorkersRuns() throws IOException {
        Project project = sandbox.project("workers").write("broker.toml", "runtime = 'julia'\nbuild = 'true'");

        Finished job = sandbox.node("workers")
                .withOnPath(Outside.julia())
                .run(project, "run", "--", "julia", "--startup-file=no", "-p1", "-e", "print(nprocs())");

        assertThat(job.succeeded().out()).isEqualTo("2");
    }

    @Test
    void aPlainJuliaWritesThroughAndWhatIsNewIsMovedOnlyOnceItIsClosed() throws IOException {
        Project depot = sandbox.project("empty-depot");
        Project project = sandbox.project("plain").write("broker.toml", "runtime = 'julia'\nbuild = 'true'");

        sandbox.node("plain")
                .withOnPath(Outside.julia())
                .with("JULIA_DEPOT_PATH", depot.folder())
                .with("DEPOT", depot.folder())
                .runProgram(project, "bash", "-ec", """
                        eval "$(broker-client env)"; broker-client fetch
                        cd "${JULIA_DEPOT_PATH%%:*}"
                        mkdir scratchspaces/id && test -d "$DEPOT/scratchspaces/id"
                        mkdir novel; exec 3>novel/log; echo early >&3
                        (cd "$OLDPWD"; broker-client fetch)
                        echo late >&3; exec 3>&-
                        (cd "$OLDPWD"; broker-client fetch)
                        echo linked >>novel/log
                        """)
                .succeeded();

        assertThat(depot.path("novel/log")).hasContent("early\nlate\nlinked");
    }
}
