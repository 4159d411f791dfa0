package org.compilebroker.client.fetch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.recipe.Recipe;
import org.compilebroker.client.recipe.RecipeException;
import org.compilebroker.client.recipe.Setting;
import org.compilebroker.client.runtime.RuntimeKind;
import org.compilebroker.client.runtime.Toolchain;
import org.compilebroker.client.scheduler.Job;
import org.compilebroker.key.Architecture;
import org.compilebroker.key.Digest;
import org.compilebroker.key.Inputs;
import org.compilebroker.key.Key;
import org.compilebroker.key.KeyParts;
import org.compilebroker.key.Section;
import org.compilebroker.probe.Probe;
import org.jspecify.annotations.Nullable;

/** A recipe with its runtime, as this node sees them: the source of the key. Each costly part is found at most once. */
public final class Project {
    private final Recipe recipe;
    private final RuntimeKind runtime;
    private final Toolchain toolchain;
    private final Environment environment;
    private final Section settings;
    private final JobDigests jobDigests;
    private @Nullable Survey survey;
    private @Nullable Inputs inputs;
    private @Nullable Architecture architecture;

    /** @param command what {@code run} will start; empty for the other commands */
    public Project(Recipe recipe, RuntimeKind runtime, List<String> command, Environment environment, Job job)
            throws IOException {
        this.recipe = recipe;
        this.runtime = runtime;
        this.environment = environment;
        this.toolchain = runtime.toolchainFor(recipe, command, environment);
        this.settings = readSettings();
        this.jobDigests = new JobDigests(job, recipe, runtime, toolchain);
        environment.dependOn(List.of("PATH", "LD_LIBRARY_PATH", "COMPILE_BROKER_JAVA"));
    }

    private Section readSettings() throws IOException {
        Map<String, String> values = new HashMap<>(toolchain.settings());
        values.put("runtime", runtime.name());
        values.put("build", build().orElse(""));
        for (String name : recipe.list(Setting.ENV)) {
            values.put("env/" + name, digestOfVariable(name));
        }
        return Section.of(values);
    }

    /** Only a digest leaves this node, as a value may be a secret. */
    private String digestOfVariable(String name) throws RecipeException {
        if (!Environment.isName(name)) {
            throw new RecipeException(
                    "'" + name + "' in 'env' is not the name of a variable.", "List each name alone, as in CFLAGS.");
        }
        Optional<String> value = environment.exactly(name);
        if (value.orElse("").indexOf('\uFFFD') >= 0) {
            throw new RecipeException(
                    "the variable " + name + " is not UTF-8, so its values cannot be told apart.", "Set it to UTF-8.");
        }
        return value.isPresent() ? Digest.of(value.get()).toString() : "unset";
    }

    public Recipe recipe() {
        return recipe;
    }

    public RuntimeKind runtime() {
        return runtime;
    }

    public Toolchain toolchain() {
        return toolchain;
    }

    Environment environment() {
        return environment;
    }

    public Optional<String> build() {
        return recipe.text(Setting.BUILD);
    }

    public Architecture architecture() throws IOException {
        if (architecture == null) {
            architecture = Probe.architecture().withAdditions(toolchain.additions());
        }
        return architecture;
    }

    /** With the digests that {@code env} exported for this job, if they apply. */
    public Inputs inputs() throws IOException {
        if (inputs == null) {
            Optional<Inputs> exported = jobDigests.read(environment, settings);
            inputs = exported.isPresent() ? exported.get() : currentInputs();
        }
        return inputs;
    }

    public Key key() throws IOException {
        return Key.of(architecture(), inputs());
    }

    /** The key's parts as the files are now, whatever {@code env} exported. */
    public KeyParts parts() throws IOException {
        return new KeyParts(architecture(), survey().software(), survey().sources(), settings);
    }

    public Inputs currentInputs() throws IOException {
        return new Inputs(survey().software().digest(), survey().sources().digest(), settings);
    }

    /** The variables that every node of a job may share, for a cache in {@code folder}. */
    public Map<String, String> exports(Path folder) {
        Map<String, String> exports = new HashMap<>(toolchain.exports(folder));
        exports.put(CacheFolder.VARIABLE, CacheFolder.cacheIn(folder).toString());
        return exports;
    }

    /** The variable that spares this job's nodes from hashing, where that is safe. */
    public Map<String, String> digestExports() throws IOException {
        return jobDigests.export(currentInputs());
    }

    /** Why nothing can be shared, as far as the key has shown. */
    public Optional<String> obstacle() throws IOException {
        if (toolchain.obstacle().isPresent()) {
            return toolchain.obstacle();
        }
        inputs();
        return survey == null || build().isPresent() ? Optional.empty() : survey.obstacle();
    }

    /** Files and folders with their mtimes. While none of them moves, the key stays the same. */
    public Map<Path, FileTime> inspected() throws IOException {
        Map<Path, FileTime> inspected = new HashMap<>(survey == null ? Map.of() : survey.inspected());
        if (recipe.file().isPresent()) {
            inspected.put(
                    recipe.file().get(), Files.getLastModifiedTime(recipe.file().get()));
        }
        return inspected;
    }

    /** Looks again, after something was compiled. The parts are returned only if they still make {@link #key}. */
    Optional<KeyParts> confirmedParts() throws IOException {
        Key key = key();
        Survey before = survey;
        Survey after;
        try {
            after = Survey.take(recipe, toolchain, environment);
        } catch (RecipeException e) {
            return Optional.empty(); // A source is gone.
        }
        // An edit that was undone may have been compiled in, and only some runtimes would notice that themselves.
        boolean touched = before != null && !before.sourceMtimes().equals(after.sourceMtimes());
        KeyParts parts = new KeyParts(architecture(), after.software(), after.sources(), settings);
        return parts.key().equals(key) && (runtime.compilesOnDemand() || !touched)
                ? Optional.of(parts)
                : Optional.empty();
    }

    private Survey survey() throws IOException {
        if (survey == null) {
            survey = Survey.take(recipe, toolchain, environment);
        }
        return survey;
    }
}
