package org.compilebroker.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.compilebroker.client.protocol.JsonObject;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Against a stand-in for NVML, written from its reference manual. */
class GpuIT {
    private static final String NVML = """
            #include <stdio.h>
            #include <stdlib.h>
            int nvmlInit_v2(void) { return getenv("DRIVER") ? 0 : 9; }
            int nvmlShutdown(void) { return 0; }
            int nvmlDeviceGetCount_v2(unsigned *count) { *count = 3; return 0; }
            int nvmlDeviceGetHandleByIndex_v2(unsigned i, void **device) { *device = "GPU"; return i == 1 ? 4 : 0; }
            int nvmlDeviceGetName(void *device, char *name, unsigned size) { snprintf(name, size, "A %s", (char *)device); return 0; }
            int nvmlDeviceGetCudaComputeCapability(void *device, int *major, int *minor) { *major = 9; *minor = 0; return 0; }
            int nvmlSystemGetDriverVersion(char *text, unsigned size) { snprintf(text, size, "%s", getenv("DRIVER")); return 0; }
            """;

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private Project project;
    private Node withoutGpu;
    private Node withGpu;

    @BeforeEach
    void buildTheStandIn() throws IOException {
        Project driver = sandbox.project("driver").write("nvml.c", NVML);
        withoutGpu = sandbox.node("n1").with("LD_LIBRARY_PATH", driver.folder());
        withoutGpu
                .runProgram(
                        driver,
                        Outside.program("cc").toString(),
                        "-shared",
                        "-fPIC",
                        "nvml.c",
                        "-o",
                        "libnvidia-ml.so.1")
                .succeeded();
        withGpu = withoutGpu.with("DRIVER", "580.1");
        project = sandbox.project("app");
    }

    @Test
    void theModelTheCapabilityAndTheDriverAreInTheKey() throws IOException {
        project.write("broker.toml", "runtime = 'custom'\ngpu = true");

        assertThat(architecture(withGpu).text("with/gpu")).isEqualTo("A GPU (9.0)");
        assertThat(architecture(withGpu).text("with/gpu driver")).isEqualTo("580.1");
        assertThat(architecture(withoutGpu).text("with/gpu")).isEqualTo("none");
    }

    @Test
    void aGpuPackageInTheManifestTurnsItOnUnlessTheRecipeSaysNo() throws IOException {
        Node node = withGpu.withOnPath(Outside.julia());
        project.write("broker.toml", "runtime = 'julia'").write("Project.toml", "");
        assertThat(architecture(node).has("with/gpu")).isFalse();

        project.write(
                "Manifest.toml",
                "manifest_format = '2.0'\n[[deps.CUDA]]\nuuid = '052768ef-5323-5732-b1bb-66c8b64840ba'");
        assertThat(architecture(node).has("with/gpu")).isTrue();

        project.write("broker.toml", "runtime = 'julia'\ngpu = false");
        assertThat(architecture(node).has("with/gpu")).isFalse();
    }

    @Test
    void codeOfJaxTorchTritonAndCudaIsKeyedOnTheGpuAndThatOfNumbaIsNot() throws IOException {
        Node node = withGpu.withOnPath(Outside.mlPython());
        for (String runtime : List.of("jax", "torch", "triton", "cuda", "python", "numba")) {
            project.write("broker.toml", "runtime = '" + runtime + "'");
            assertThat(architecture(node).has("with/gpu driver")).as(runtime).isEqualTo(!runtime.equals("numba"));
        }
    }

    @Test
    void aDriversCacheReachesOnlyNodesWithThatDriver() throws IOException {
        sandbox.broker().share();
        project.write("broker.toml", """
                runtime = 'cuda'
                build = 'mkdir "$CUDA_CACHE_PATH" && echo "for $DRIVER" >"$CUDA_CACHE_PATH/index"'
                """);
        withGpu.run(project, "fetch").succeeded();

        for (String driver : List.of("590.2", "580.1")) {
            Node node = sandbox.node(driver)
                    .with("LD_LIBRARY_PATH", sandbox.project("driver").folder())
                    .with("DRIVER", driver);
            Finished job = node.run(project, "run", "--", "sh", "-c", "cat \"$CUDA_CACHE_PATH/index\"");
            assertThat(job.succeeded().out()).isEqualTo("for " + driver + "\n");
            assertThat(job.err()).contains(driver.equals("580.1") ? "hit" : "built");
        }
    }

    private JsonObject architecture(Node node) throws IOException {
        return node.run(project, "key", "--json").json().object("parts").object("architecture");
    }
}
