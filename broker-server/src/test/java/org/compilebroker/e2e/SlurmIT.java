package org.compilebroker.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.compilebroker.client.protocol.JsonObject;
import org.compilebroker.e2e.SlurmCluster.Login;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Jobs of users who are not root, each with a broker of their own on the login host. */
class SlurmIT {
    private static final int RANKS = 16;
    private static final String EDITED_PARAMS = "SOFTENING = 0.07\n";

    private static final String RECIPE = """
            runtime = "numba"
            sources = ["main.py", "sim"]
            build = "echo built >>builds && python main.py"
            """;

    @RegisterExtension
    static final Sandbox sandbox = new Sandbox();

    private static SlurmCluster cluster;
    private static String plainChecksum;
    private static String editedChecksum;

    @BeforeAll
    static void startCluster() throws IOException {
        Path python = Outside.python();
        cluster = SlurmCluster.start(sandbox, python);

        Node plain = sandbox.node("plain").withOnPath(python);
        Project original = sandbox.project("original").withWorkload("numba-nbody");
        Project edited = sandbox.project("edited").withWorkload("numba-nbody").write("sim/params.py", EDITED_PARAMS);
        List<Finished> runs = Running.finishAll(List.of(
                plain.startProgram(original, "python", "main.py"), plain.startProgram(edited, "python", "main.py")));
        plainChecksum = runs.get(0).succeeded().out().split(" ")[0];
        editedChecksum = runs.get(1).succeeded().out().split(" ")[0];
        assertThat(editedChecksum).startsWith("checksum=").isNotEqualTo(plainChecksum);
    }

    @AfterAll
    static void stopCluster() throws IOException {
        if (cluster != null) {
            cluster.close();
        }
    }

    @Test
    void ranksStartedByRunShareOneBuild() throws IOException {
        assertBuildsOncePerEdit(cluster.login("user1"), """
                srun broker-client run -- python main.py
                """);
    }

    @Test
    void ranksStartedAfterEnvAndFetchShareOneBuild() throws IOException {
        assertBuildsOncePerEdit(cluster.login("user2"), """
                eval "$(broker-client env)"
                srun broker-client fetch
                srun python main.py
                """);
    }

    @Test
    void ranksOfAStepWithNoBuildDoNotWaitForEachOthersProgram() throws IOException {
        Login login = cluster.login("user1");
        Project project = login.folder("barrier").write("main.py", """
                import os, time
                import numba

                # As MPI's start-up does, this holds every rank until all are there.
                with open("arrived", "a") as arrived:
                    arrived.write("rank\\n")
                while not os.path.exists("go"):
                    time.sleep(0.1)

                @numba.njit(cache=True)
                def double(x):
                    return 2 * x

                print(double(21))
                """);
        login.run(project, "broker-server", "start").succeeded();
        long artifacts = statusOf(login, project).count("artifacts");

        String job = login.submit(
                project, "-N4", "--ntasks-per-node=2", "--wrap", "srun broker-client run -- python main.py");
        Sandbox.patiently().until(() -> linesOf(project.path("arrived")).size() == 8);

        JsonObject status = statusOf(login, project);
        assertThat(status.list("leases", JsonObject.class)).hasSize(1);
        assertThat(status.count("artifacts"))
                .as("no commit has let the ranks through")
                .isEqualTo(artifacts);
        project.write("go", "");
        assertThat(login.outputOf(project, job)).hasSize(8).containsOnly("42");
        assertThat(statusOf(login, project).count("artifacts")).isEqualTo(artifacts + 1);
    }

    private static void assertBuildsOncePerEdit(Login login, String steps) throws IOException {
        Project project = login.folder("nbody").withWorkload("numba-nbody").write("broker.toml", RECIPE);
        project.writeScript("counting-java", """
                #!/bin/sh
                [ -z "$SLURM_STEP_ID" ] || echo "step $SLURM_STEP_ID on $SLURMD_NODENAME" >>"%s/$SLURM_JOB_ID.jvms"
                exec '%s' "$@"
                """.formatted(project.folder(), Sandbox.JAVA));
        project.writeScript("job.sh", """
                #!/bin/bash -e
                #SBATCH --nodes 4 --ntasks-per-node 4
                export COMPILE_BROKER_JAVA=$PWD/counting-java
                """ + steps);
        login.run(project, "broker-server", "start").succeeded();

        assertEveryRankHits(login, project, plainChecksum);
        assertThat(linesOf(project.path("builds")))
                .as("builds of the first job")
                .hasSize(1);

        String second = assertEveryRankHits(login, project, plainChecksum);
        assertThat(linesOf(project.path(second + ".err")))
                .as("one line from each node")
                .hasSameSizeAs(SlurmCluster.NODES);
        assertThat(linesOf(project.path("builds")))
                .as("builds after a second job")
                .hasSize(1);

        project.write("sim/params.py", EDITED_PARAMS);
        assertEveryRankHits(login, project, editedChecksum);
        assertThat(linesOf(project.path("builds"))).as("builds after an edit").hasSize(2);
    }

    /** Returns the job's id. */
    private static String assertEveryRankHits(Login login, Project project, String checksum) throws IOException {
        String job = login.submit(project, "job.sh");

        assertThat(login.outputOf(project, job))
                .hasSize(RANKS)
                .allSatisfy(rank -> assertThat(rank.split(" ")).contains(checksum, "misses=0"));
        assertThat(linesOf(project.path(job + ".jvms")))
                .containsExactlyInAnyOrderElementsOf(SlurmCluster.NODES.stream()
                        .map(node -> "step 0 on " + node)
                        .toList());
        return job;
    }

    private static JsonObject statusOf(Login login, Project project) throws IOException {
        return login.run(project, "broker-server", "status", "--json").json();
    }

    private static List<String> linesOf(Path file) throws IOException {
        return Files.exists(file) ? Files.readAllLines(file) : List.of();
    }
}
