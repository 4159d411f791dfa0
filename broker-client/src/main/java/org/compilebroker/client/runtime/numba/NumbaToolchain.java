package org.compilebroker.client.runtime.numba;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.recipe.Recipe;
import org.compilebroker.client.recipe.Setting;
import org.compilebroker.client.runtime.Activity;
import org.compilebroker.client.runtime.Toolchain;
import org.compilebroker.key.Sources;

/** One Python, with the hook in front of its Numba. */
final class NumbaToolchain implements Toolchain {
    private static final List<String> SEARCH_VARIABLES =
            List.of("HOME", "PYTHONHOME", "PYTHONUSERBASE", "PYTHONNOUSERSITE");

    private final Recipe recipe;
    private final Environment environment;
    private final Interpreter interpreter;
    private final Optional<PythonCommand> command;
    private final Path project;
    private final Path describeScript;
    private final Hook hook;

    NumbaToolchain(Recipe recipe, List<String> words, Environment environment, Path pythonFiles) throws IOException {
        this.recipe = recipe;
        this.environment = environment;
        this.interpreter = Interpreter.find(recipe, words, environment);
        this.command = PythonCommand.isPython(words) ? Optional.of(PythonCommand.parse(words)) : Optional.empty();
        this.project = projectOf(recipe, command.flatMap(PythonCommand::script));
        this.describeScript = pythonFiles.resolve("describe.py");
        this.hook = new Hook(pythonFiles.resolve("hook"));
        environment.dependOn(SEARCH_VARIABLES);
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
    public Sources defaultSources() throws IOException {
        Path home = Path.of(environment.get("HOME").orElse("/"));
        boolean holdsEverything =
                project.getNameCount() <= 1 || (Files.exists(home) && Files.isSameFile(project, home));
        return holdsEverything && recipe.file().isEmpty()
                ? PythonSources.directlyIn(project)
                : PythonSources.under(project);
    }

    @Override
    public boolean skips(Path path) {
        return PythonSources.isForeign(path);
    }

    @Override
    public Software software() throws IOException {
        Software installed = interpreter.describe(describeScript, project, environment);
        Map<String, String> versions = new HashMap<>(installed.versions());
        versions.put("hook", hook.digest().toString());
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
                        project, interpreter.program(), interpreter.command().searchFlags()))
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
        return command.isPresent() ? command.get().words() : 1;
    }

    @Override
    public void equip(Path folder) throws IOException {
        hook.copyTo(folder);
    }

    @Override
    public Map<String, String> exports(Path folder) {
        List<String> pythonPath = Hook.usersPythonPath(environment);
        pythonPath.add(0, Hook.copyIn(folder).toString());
        return Map.of(
                "PYTHONPATH", String.join(":", pythonPath),
                "COMPILE_BROKER_HOOK_PROJECT", project.toString(),
                "COMPILE_BROKER_HOOK_CACHE_ALL", recipe.isOn(Setting.CACHE_ALL) ? "1" : "0");
    }

    @Override
    public Map<String, String> exports(Activity activity) {
        return Map.of(
                "COMPILE_BROKER_HOOK_ACTIVITY",
                activity.folder().toString(),
                // Where the hook stands down, Numba's own cache starts empty, and so cannot give a stale hit.
                "NUMBA_CACHE_DIR",
                activity.folder().resolve("numba").toString());
    }

    @Override
    public boolean isPublishable(Path path) {
        return Hook.isSoundEntry(path);
    }
}
