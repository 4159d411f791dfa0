package org.compilebroker.client.fetch;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.recipe.Recipe;
import org.compilebroker.client.recipe.Setting;
import org.compilebroker.client.runtime.RuntimeKind;
import org.compilebroker.client.runtime.Toolchain;
import org.compilebroker.client.scheduler.Job;
import org.compilebroker.key.Digest;
import org.compilebroker.key.Inputs;
import org.compilebroker.key.Section;

/**
 * The digests of software and sources that {@code env} hands to a job's nodes. They hold for one job, recipe and
 * interpreter, and only for a runtime that notices by itself when a source has changed since.
 */
record JobDigests(Job job, Recipe recipe, RuntimeKind runtime, Toolchain toolchain) {
    private static final String VARIABLE = "COMPILE_BROKER_DIGESTS";

    Map<String, String> export(Inputs inputs) {
        return apply() ? Map.of(VARIABLE, scope() + ":" + inputs.software() + ":" + inputs.sources()) : Map.of();
    }

    Optional<Inputs> read(Environment environment, Section settings) {
        String[] digests = environment.get(VARIABLE).orElse("").split(":", -1);
        if (!apply() || digests.length != 3 || !digests[0].equals(scope().toString())) {
            return Optional.empty();
        }
        try {
            return Optional.of(new Inputs(Digest.parse(digests[1]), Digest.parse(digests[2]), settings));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    private boolean apply() {
        return runtime.compilesOnDemand() && !job.id().isEmpty();
    }

    private Digest scope() {
        return Digest.of(String.join(
                "\0",
                List.of(
                        job.id(),
                        runtime.name(),
                        recipe.folder().toString(),
                        toolchain.identity(),
                        recipe.text(Setting.VERSION).orElse(""),
                        String.join("\0", recipe.list(Setting.SOURCES)))));
    }
}
