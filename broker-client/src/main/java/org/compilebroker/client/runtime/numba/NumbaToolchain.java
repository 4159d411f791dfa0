package org.compilebroker.client.runtime.numba;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.recipe.Recipe;
import org.compilebroker.client.recipe.Setting;
import org.compilebroker.client.runtime.Activity;
import org.compilebroker.client.runtime.Bundle;
import org.compilebroker.client.runtime.Finding;
import org.compilebroker.client.runtime.Interpreters;
import org.compilebroker.client.runtime.Launch;
import org.compilebroker.client.runtime.ListedSources;
import org.compilebroker.client.runtime.Staging;
import org.compilebroker.client.runtime.Toolchain;
import org.compilebroker.key.Sources;

/** One Python, with the hook in front of its Numba. */
record NumbaToolchain(
        Recipe recipe,
        Environment environment,
        Interpreter interpreter,
        Optional<PythonCommand> command,
        Path projectRoot,
        Path pythonFiles,
        Staging staging)
        implements Toolchain {
    private static final List<String> SEARCH_VARIABLES =
            List.of("HOME", "PYTHONHOME", "PYTHONUSERBASE", "PYTHONNOUSERSITE");

    static NumbaToolchain of(Recipe recipe, List<String> words, Environment environment, Path pythonFiles)
            throws IOException {
        Optional<PythonCommand> command =
                PythonCommand.find(words).filter(found -> Interpreters.isStarted(found.program(), words, environment));
        Path project = projectOf(recipe, command.flatMap(PythonCommand::script));
        environment.dependOn(SEARCH_VARIABLES);
        return new NumbaToolchain(
                recipe,
                environment,
                Interpreter.find(recipe, command, environment),
                command,
                project,
                pythonFiles,
                Staging.NONE);
    }

    /** Jobs often start one script from a folder each. With no recipe, the project is then where the script is. */
    private static Path projectOf(Recipe recipe, Optional<String> script) throws IOException {
        boolean anchored = recipe.file().isPresent()
                || !recipe.list(Setting.SOURCES).isEmpty()
                || recipe.text(Setting.BUILD).isPresent();
        Path file = recipe.folder().resolve(script.orElse(""));
        if (anchored || !Files.isRegularFile(file) || file.toRealPath().startsWith(recipe.folder())) {
            return recipe.folder();
        }
        return Objects.requireNonNull(file.toRealPath().getParent());
    }

    @Override
    public Sources sources() throws IOException {
        return recipe.list(Setting.SOURCES).isEmpty() ? filesNamed("*.py") : listedSources();
    }

    private Sources listedSources() throws IOException {
        return ListedSources.of(recipe, environment, PythonSources::isForeign);
    }

    private Sources filesNamed(String glob) throws IOException {
        Path home = Path.of(environment.get("HOME").orElse("/"));
        boolean holdsEverything =
                projectRoot.getNameCount() <= 1 || (Files.exists(home) && Files.isSameFile(projectRoot, home));
        String pattern = holdsEverything && recipe.file().isEmpty() ? glob : "**/" + glob;
        return Sources.find(projectRoot, List.of(pattern), PythonSources::isForeign);
    }

    @Override
    public boolean checksSources() {
        return true;
    }

    @Override
    public Software software() throws IOException {
        Software installed = interpreter.describe(pythonFiles.resolve("describe.py"), projectRoot, environment);
        Map<String, String> versions = new HashMap<>(installed.versions());
        versions.put("hook", hook().digest().toString());
        return new Software(versions, installed.inspected(), installed.obstacle());
    }

    @Override
    public Optional<String> obstacle() {
        String flags = command.orElse(interpreter.command()).flagsAgainstTheHook();
        return flags.isEmpty()
                ? Optional.empty()
                : Optional.of("python -" + flags + " ignores PYTHONPATH or sitecustomize, and so the Numba hook");
    }

    @Override
    public String identity() {
        StringBuilder identity = new StringBuilder()
                .append(List.of(
                        projectRoot,
                        interpreter.identity(),
                        interpreter.command().searchFlags()))
                .append(Hook.usersPythonPath(environment));
        SEARCH_VARIABLES.forEach(name -> identity.append(environment.get(name)));
        return identity.toString();
    }

    @Override
    public Map<String, String> settings() throws IOException {
        Map<String, String> settings = new HashMap<>(NumbaSettings.read(environment));
        if (interpreter.command().optimisation() > 0) {
            settings.put("python -O", String.valueOf(interpreter.command().optimisation()));
        }
        environment.get("PYTHONOPTIMIZE").ifPresent(level -> settings.put("PYTHONOPTIMIZE", level));
        if (recipe.isOn(Setting.CACHE_ALL)) {
            settings.put(Setting.CACHE_ALL.key(), "true");
        }
        return settings;
    }

    @Override
    public Map<String, String> additions() {
        return interpreter.loadsSvml() ? Map.of("svml", "loads") : Map.of();
    }

    @Override
    public int commandWordsRead() {
        return command.isPresent() ? command.get().words().size() : 1;
    }

    @Override
    public void equip(Path folder) throws IOException {
        hook().copyTo(folder);
    }

    @Override
    public Map<String, String> exports(Path folder) {
        return Map.of(
                "PYTHONPATH",
                String.join(":", pythonPath(folder)),
                Hook.PROJECT_VARIABLE,
                projectRoot.toString(),
                "COMPILE_BROKER_HOOK_CACHE_ALL",
                recipe.isOn(Setting.CACHE_ALL) ? "1" : "0");
    }

    @Override
    public Map<String, String> exports(Activity activity) {
        Map<String, String> exports = new HashMap<>(NumbaRuntime.withNoStaleHits(activity));
        exports.put("COMPILE_BROKER_HOOK_ACTIVITY", activity.folder().toString());
        return exports;
    }

    @Override
    public List<Finding> examine(Optional<Duration> timeout) throws IOException {
        return new ThreadingLayers(interpreter.program(), pythonFiles.resolve("threading_layer.py"), environment)
                .examine(timeout);
    }

    @Override
    public boolean isPublishable(Path path) {
        return Hook.isSoundEntry(path);
    }

    @Override
    public Bundle projectBundle() throws IOException {
        Sources code = filesNamed("*.{py,so}");
        return new Bundle()
                .addSources(Bundle.PROJECT, projectRoot, code)
                .addSources(Bundle.PROJECT, projectRoot, PythonSources.packagesOf(code, projectRoot))
                .addSources(Bundle.PROJECT, projectRoot, listedSources());
    }

    @Override
    public Bundle runtimeBundle() throws IOException {
        return new PythonStaging(interpreter, environment).bundle();
    }

    @Override
    public Toolchain on(Staging staged) {
        return new NumbaToolchain(recipe, environment, interpreter, command, projectRoot, pythonFiles, staged);
    }

    @Override
    public Launch launch(Path folder) {
        return staging.trees().isEmpty()
                ? Launch.AS_WRITTEN
                : new PythonStaging(interpreter, environment).launch(staging, command, pythonPath(folder), projectRoot);
    }

    private List<String> pythonPath(Path folder) {
        List<String> entries = Hook.usersPythonPath(environment);
        entries.add(0, Hook.copyIn(folder).toString());
        return entries;
    }

    private Hook hook() {
        return new Hook(pythonFiles.resolve("hook"));
    }
}
