package org.compilebroker.client.runtime.python;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.recipe.Recipe;
import org.compilebroker.client.recipe.Setting;
import org.compilebroker.client.runtime.Activity;
import org.compilebroker.client.runtime.Bundle;
import org.compilebroker.client.runtime.Interpreters;
import org.compilebroker.client.runtime.Launch;
import org.compilebroker.client.runtime.Staging;
import org.compilebroker.client.runtime.Toolchain;
import org.compilebroker.client.runtime.jit.ProjectFiles;
import org.compilebroker.key.Sources;

/** One Python, with the hook in front of its compilers. */
record PythonToolchain(
        Recipe recipe,
        Environment environment,
        Interpreter python,
        Optional<PythonCommand> command,
        Path projectRoot,
        Path pythonFiles,
        Staging staging)
        implements Toolchain {
    private static final List<String> SEARCH_VARIABLES =
            List.of("HOME", "PYTHONHOME", "PYTHONUSERBASE", "PYTHONNOUSERSITE");

    static PythonToolchain of(Recipe recipe, List<String> words, Environment environment, Path pythonFiles)
            throws IOException {
        Optional<PythonCommand> command =
                PythonCommand.find(words).filter(found -> Interpreters.isStarted(found.program(), words, environment));
        Path project = projectOf(recipe, command.flatMap(PythonCommand::script));
        environment.dependOn(SEARCH_VARIABLES);
        return new PythonToolchain(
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
        return files().sources(Set.of("py"));
    }

    private ProjectFiles files() {
        return new ProjectFiles(recipe, environment, projectRoot);
    }

    @Override
    public Optional<Path> interpreter() {
        return Optional.of(python.program());
    }

    @Override
    public boolean checksSources() {
        return true;
    }

    @Override
    public Software software() throws IOException {
        Software installed = python.describe(pythonFiles.resolve("describe.py"), projectRoot, environment);
        Map<String, String> versions = new HashMap<>(installed.versions());
        versions.put("hook", hook().digest().toString());
        return new Software(versions, installed.inspected(), installed.obstacle());
    }

    @Override
    public Optional<String> obstacle() {
        String flags = command.orElse(python.command()).flagsAgainstTheHook();
        return flags.isEmpty()
                ? Optional.empty()
                : Optional.of("python -" + flags + " ignores PYTHONPATH or sitecustomize, and so the hook");
    }

    @Override
    public String identity() {
        StringBuilder identity = new StringBuilder()
                .append(List.of(projectRoot, python.identity(), python.command().searchFlags()))
                .append(Hook.usersPythonPath(environment));
        SEARCH_VARIABLES.forEach(name -> identity.append(environment.get(name)));
        return identity.toString();
    }

    @Override
    public Map<String, String> settings() throws IOException {
        Map<String, String> settings = new HashMap<>();
        if (python.command().optimisation() > 0) {
            settings.put("python -O", String.valueOf(python.command().optimisation()));
        }
        environment.get("PYTHONOPTIMIZE").ifPresent(level -> settings.put("PYTHONOPTIMIZE", level));
        return settings;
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
                "PYTHONPATH", String.join(":", pythonPath(folder)), Hook.PROJECT_VARIABLE, projectRoot.toString());
    }

    @Override
    public Map<String, String> exports(Activity activity) {
        return Map.of("COMPILE_BROKER_HOOK_ACTIVITY", activity.folder().toString());
    }

    @Override
    public boolean reportsActivity() {
        return true;
    }

    @Override
    public Bundle projectBundle() throws IOException {
        Sources code = files().withExtensions(Set.of("py", "so"));
        return new Bundle()
                .addSources(Bundle.PROJECT, projectRoot, code)
                .addSources(Bundle.PROJECT, projectRoot, files().packagesOf(code))
                .addSources(Bundle.PROJECT, projectRoot, files().listed());
    }

    @Override
    public Bundle runtimeBundle() throws IOException {
        return new PythonStaging(python, environment).bundle();
    }

    @Override
    public Toolchain on(Staging staged) {
        return new PythonToolchain(recipe, environment, python, command, projectRoot, pythonFiles, staged);
    }

    @Override
    public Launch launch(Path folder) {
        return staging.trees().isEmpty()
                ? Launch.AS_WRITTEN
                : new PythonStaging(python, environment).launch(staging, command, pythonPath(folder), projectRoot);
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
