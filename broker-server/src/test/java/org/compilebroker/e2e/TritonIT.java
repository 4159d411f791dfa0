package org.compilebroker.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TritonIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private FreshJobs jobs;

    @BeforeEach
    void shareBroker() throws IOException {
        sandbox.broker().share();
        jobs = new FreshJobs(sandbox);
    }

    @Test
    void aSecondNodeCompilesNothingUntilTheKernelOrTheTargetChanges() throws IOException {
        String program = FreshJobs.example("triton");
        String cold = jobs.run(program, "90");
        String cubin = cold.split(" ", -1)[0];

        assertThat(cold).endsWith(" compiled=1");
        assertThat(jobs.run(program, "90")).isEqualTo(cubin + " compiled=0");
        assertThat(jobs.run(program, "80")).endsWith(" compiled=1").doesNotContain(cubin);
        assertThat(jobs.run(program.replace("3.0", "5.0"), "90"))
                .endsWith(" compiled=1")
                .doesNotContain(cubin);
    }

    /** Triton's own key misses it. */
    @Test
    void aConstantThatIsAnAttributeOfAModuleIsInAKernelsKey() throws IOException {
        String program = FreshJobs.example("triton")
                        .replace("hits = []", "import parameters\nhits = []")
                        .replace("3.0", "parameters.SCALE")
                + "print(kernel.asm['ttir'])";
        String parameters = "import os, triton.language as tl\nSCALE = tl.constexpr(float(os.environ['SCALE']))";

        for (int scale : List.of(3, 5)) {
            Project project = jobs.project(program).write("parameters.py", parameters);
            assertThat(jobs.run(jobs.node().with("SCALE", scale), project)).contains(scale + ".000000e+00");
        }
    }
}
