package org.compilebroker.client.fetch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.compilebroker.client.Parser;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.recipe.Recipe;
import org.compilebroker.client.runtime.Toolchain;
import org.compilebroker.client.runtime.custom.CustomRuntime;
import org.compilebroker.client.scheduler.Job;
import org.compilebroker.key.Digest;

class JobDigestsPropertyTest extends Parser {
    private static final String VARIABLE = "COMPILE_BROKER_DIGESTS";
    private static final Map<String, Digest> DIGESTS =
            Map.of(JobDigests.SOFTWARE, Digest.of("a"), JobDigests.SOURCES, Digest.of("b"));

    @Override
    protected List<String> samples() {
        return List.of(exportedBy("17"), exportedBy("18"));
    }

    @Override
    protected void check(byte[] input) {
        String value = text(input);

        Map<String, Digest> digests = of("17").read(new Environment(Map.of(VARIABLE, value)));

        digests.forEach((name, digest) ->
                assertThat(value).startsWith(exportedBy("17").split(":")[0]).contains(name + "=" + digest));
        if (samples().contains(value)) {
            assertThat(digests).isEqualTo(value.equals(exportedBy("17")) ? DIGESTS : Map.of());
        }
    }

    private static String exportedBy(String job) {
        return assertDoesNotThrow(() -> of(job).export(DIGESTS)).get(VARIABLE);
    }

    private static JobDigests of(String job) {
        // One that checks its sources; a real one would need its interpreter.
        InvocationHandler answers = (self, method, arguments) -> switch (method.getName()) {
            case "checksSources" -> true;
            case "identity" -> "python";
            default -> InvocationHandler.invokeDefault(self, method, arguments);
        };
        Toolchain toolchain = (Toolchain)
                Proxy.newProxyInstance(Toolchain.class.getClassLoader(), new Class<?>[] {Toolchain.class}, answers);
        return new JobDigests(new Job(job, "", ""), Recipe.blank(Path.of("/app")), new CustomRuntime(), toolchain);
    }
}
