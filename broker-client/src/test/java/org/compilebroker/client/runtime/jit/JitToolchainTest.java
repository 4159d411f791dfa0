package org.compilebroker.client.runtime.jit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.recipe.Recipe;
import org.compilebroker.client.runtime.Staging;
import org.compilebroker.client.runtime.Toolchain;
import org.compilebroker.client.runtime.custom.CustomRuntime;
import org.compilebroker.client.runtime.described.Descriptions;
import org.compilebroker.client.runtime.jax.Jax;
import org.compilebroker.client.runtime.numba.Numba;
import org.compilebroker.client.runtime.python.PythonRuntime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** With a script in place of Python, which only lists its packages. */
class JitToolchainTest {
    private static final Path FOLDER = Path.of("/tmp/compile-broker-7/abc");

    @TempDir
    Path project;

    @TempDir
    Path install;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''          | numpy numba     | numba      | numba        | false
            ''          | torch numba     | numba+torch | numba+torch+triton | true
            jax numba   | numba jax torch | numba+jax  | numba+jax    | true
            """)
    void thoseThatAreNamedOrElseInstalledAreAtWork(
            String named, String packages, String name, String atWork, boolean gpu) throws IOException {
        Toolchain toolchain = toolchain(named, packages, Map.of());

        assertThat(toolchain.software().name()).contains(name);
        assertThat(toolchain.software().obstacle()).isEmpty();
        assertThat(exportsOf(toolchain.narrowedTo(name)).variables())
                .containsEntry("COMPILE_BROKER_HOOK_RUNTIMES", atWork);
        assertThat(toolchain.narrowedTo(name).hardware().usesGpu()).isEqualTo(gpu);
    }

    @Test
    void aPythonWithNoneOfThemIsAnObstacle() throws IOException {
        assertThat(toolchain("jax numba", "torch numba-stats", Map.of())
                        .software()
                        .obstacle())
                .contains(project.resolve("./python") + " has no numba or jax installed");
    }

    @Test
    void nativeSourcesCountOnlyForThoseThatCompileThem() throws IOException {
        Files.createFile(project.resolve("main.py"));
        Files.createFile(project.resolve("kernel.cu"));

        assertThat(toolchain("numba", "", Map.of()).sources().mtimes()).containsOnlyKeys("main.py");
        assertThat(toolchain("torch", "", Map.of()).sources().mtimes()).containsOnlyKeys("main.py", "kernel.cu");
    }

    @Test
    void onlyAUsersOwnValueCountsAsOverridden() throws IOException {
        Map<String, String> variables = Map.of(
                "TRITON_CACHE_DIR",
                "/home/triton",
                "TORCH_EXTENSIONS_DIR",
                FOLDER + "/old",
                "JAX_COMPILATION_CACHE_DIR",
                "/home/jax");

        assertThat(exportsOf(toolchain("torch", "", variables)).overridden()).containsExactly("TRITON_CACHE_DIR");
    }

    @Test
    void aCompilersScopeDoesNotChangeWhenAnotherIsInstalled() throws IOException {
        Map<String, String> variables = Map.of("XLA_FLAGS", "--xla_cpu_enable_fast_math", "NUMBA_OPT", "1");

        List<Toolchain.Compiler> alone = toolchain("numba", "numba", variables).compilers(Staging.NONE);
        List<Toolchain.Compiler> both =
                toolchain("numba jax", "numba jax", variables).compilers(Staging.NONE);

        assertThat(both).hasSize(2).containsAll(alone);
        assertThat(alone.get(0).settings()).containsOnlyKeys("env/NUMBA_OPT");
    }

    private static Toolchain.Exports exportsOf(Toolchain toolchain) {
        return toolchain.exports(FOLDER, Staging.NONE, Optional.empty());
    }

    private Toolchain toolchain(String named, String packages, Map<String, String> more) throws IOException {
        String script = "#!/bin/sh\nprintf 'compile-broker\\tsoftware\\tpackage/%s\\t1\\n' " + packages;
        Files.setPosixFilePermissions(
                Files.writeString(project.resolve("python"), script), PosixFilePermissions.fromString("rwx------"));
        Map<String, String> variables = new HashMap<>(more);
        variables.put("PWD", project.toString());
        try (ZipOutputStream hook = new ZipOutputStream(Files.newOutputStream(install.resolve("hook.zip")))) {
            hook.putNextEntry(new ZipEntry("digest"));
        }
        Files.writeString(Files.createDirectories(install.resolve("site")).resolve("describe.py"), "");
        List<Jit> jits = new ArrayList<>(List.of(new Numba(install), new Jax()));
        jits.addAll(Descriptions.find(install, new Environment(variables), List.of())
                .jits());
        return new JitRuntime(new PythonRuntime(install), new CustomRuntime(), jits)
                .only(List.of(named.split(" ", -1)))
                .toolchainFor(Recipe.blank(project), List.of("./python"), new Environment(variables));
    }
}
