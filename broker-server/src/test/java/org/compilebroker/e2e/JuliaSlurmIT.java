package org.compilebroker.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JuliaSlurmIT {
    private static final int RANKS = 8;

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void fourNodesPrecompileOnceAlthoughTheUsersDepotHasValidCaches(boolean old) throws IOException {
        Path julia = old ? Outside.oldJulia() : Outside.julia();
        try (SlurmCluster cluster = SlurmCluster.start(sandbox, julia)) {
            SlurmCluster.Login user = cluster.login("user1");
            Project heat = user.folder("heat")
                    .withWorkload("julia-heat")
                    .write("job", "#!/bin/sh\nsrun broker-client run -- julia --project=. main.jl\n");
            user.run(heat, "broker-server", "start").succeeded();
            List<String> plain =
                    user.run(heat, JuliaLab.COMMAND).succeeded().out().lines().toList();

            for (long builds : List.of(1L, 0L)) {
                String job = user.submit(heat, "-N4", "--ntasks-per-node=2", "job");

                List<String> output = user.outputOf(heat, job);
                assertThat(output)
                        .hasSize(3 * RANKS)
                        .containsOnly("precompiled GridCore=true", "precompiled HeatApp=true", plain.get(2));
                assertThat(Files.readAllLines(heat.path(job + ".err")).stream()
                                .filter(line -> line.contains("built and")))
                        .hasSize((int) builds);
            }
        }
    }
}
