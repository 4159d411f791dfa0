package org.compilebroker.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;

@EnabledIfSystemProperty(named = "images", matches = "true", disabledReason = "takes minutes; ask with -Dimages")
class JuliaImageIT {
    private static final String[] RUN = {"run", "--", "julia", "--project=.", "main.jl"};

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void aFreshNodeStartsWithTheImageThatAnotherBuilt() throws IOException, InterruptedException {
        Outside.program("cc");
        sandbox.broker().start();
        Node node = sandbox.node("n1").withOnPath(Outside.julia());
        Project project = sandbox.project("image").withFilesOf(Sandbox.CHECKOUT.resolve("examples/julia-image"));
        Running build = node.start(project, "fetch", "--json");
        assertThat(build.process().waitFor(1, TimeUnit.HOURS)).isTrue();
        Finished built = build.finish();
        assertThat(built.outcome()).isEqualTo("built");
        node.run(project, "clean").succeeded();

        Finished warm = node.run(project, RUN).succeeded();

        assertThat(warm.err()).contains("hit, restored");
        assertThat(warm.out()).isEqualTo("in the system image: true\nsteps: 111\n");
        project.write("src/Orbit.jl", "module Orbit end");
        assertThat(node.run(project, "key", "--json").key()).isNotEqualTo(built.key());
    }
}
