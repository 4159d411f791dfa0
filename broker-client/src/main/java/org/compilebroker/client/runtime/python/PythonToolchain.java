package org.compilebroker.client.runtime.python;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.recipe.Recipe;
import org.compilebroker.client.recipe.Setting;
import org.compilebroker.client.runtime.Bundle;
import org.compilebroker.client.runtime.Container;
import org.compilebroker.client.runtime.Identity;
import org.compilebroker.client.runtime.Interpreters;
import org.compilebroker.client.runtime.Launch;
import org.compilebroker.client.runtime.Part;
import org.compilebroker.client.runtime.RunFolder;
import org.compilebroker.client.runtime.SparseRuntime;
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
        Identity identity,
        Optional<Container> container,
        Path pythonFiles)
        implements Toolchain {
    private static final List<String> SEARCH_VARIABLES =
            List.of("HOME", "PYTHONHOME", "PYTHONUSERBASE", "PYTHONNOUSERSITE");

    static PythonToolchain of(Recipe recipe, List<String> words, Environment environment, Path pythonFiles)
            throws IOException {
        Optional<PythonCommand> command =
                PythonCommand.find(words).filter(found -> Interpreters.isStarted(found.program(), words, environment));
        Path project = projectOf(recipe, command.flatMap(PythonCommand::script));
        Optional<Container> container = Container.of(environment);
        Interpreter python = container.isPresent()
                ? new Interpreter(Path.of(words.get(0)), PythonCommand.parse(words, 0))
                : Interpreter.find(recipe, command, environment);
        StringBuilder lookup = new StringBuilder()
                .append(List.of(project, python.identity(), python.command().searchFlags()))
                .append(Hook.usersPythonPath(environment))
                .append(container.isPresent() ? container.get().software() : "");
        SEARCH_VARIABLES.forEach(name -> lookup.append(environment.get(name)));
        String flags = command.orElse(python.command()).flagsAgainstTheHook();
        Identity identity = new Identity(
                lookup.toString(),
                project,
                Optional.of(python.program()),
                command.isPresent() ? command.get().words().size() : 1,
                Set.of(Identity.Trait.CHECKS_ITS_CODE, Identity.Trait.HAS_THE_HOOK),
                flags.isEmpty()
                        ? Optional.empty()
                        : Optional.of("python -" + flags + " ignores PYTHONPATH or sitecustomize, and so the hook"));
        return new PythonToolchain(recipe, environment, python, command, identity, container, pythonFiles);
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
        return new ProjectFiles(recipe, environment, identity.projectRoot());
    }

    @Override
    public Software software() throws IOException {
        Software installed = container.isPresent()
                ? Software.of(container.get().software(), Map.of())
                : python.describe(pythonFiles.resolve("site/describe.py"), identity.projectRoot(), environment);
        Map<String, String> versions = new HashMap<>(installed.versions());
        versions.put("hook", hook().digest());
        return Software.of(versions, installed.inspected());
    }

    @Override
    public Map<String, String> settings(Staging staging) throws IOException {
        Map<String, String> settings = new HashMap<>();
        if (python.command().optimisation() > 0) {
            settings.put("python -O", String.valueOf(python.command().optimisation()));
        }
        environment.get("PYTHONOPTIMIZE").ifPresent(level -> settings.put("PYTHONOPTIMIZE", level));
        container.ifPresent(image -> settings.put("container's programs", image.programs()));
        return settings;
    }

    @Override
    public void equip(Path folder, Staging staging) throws IOException {
        hook().copyTo(folder);
        // It tells the hook whether it is in a container that the key does not describe.
        Path partial = Files.writeString(folder.resolve("root.new"), AnyPython.identityOf(Path.of("/")));
        Files.move(partial, folder.resolve("root"), StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public Exports exports(Path folder, Staging staging, Optional<RunFolder> run) {
        Map<String, String> variables = new HashMap<>();
        variables.put("PYTHONPATH", String.join(":", pythonPath(folder)));
        variables.put(Hook.VARIABLE, Hook.copyIn(folder).toString());
        // Other runtimes' caches have the same variable as this one's, and the hook must leave those alone.
        variables.put("COMPILE_BROKER_HOOK_CACHE", CacheFolder.cacheIn(folder).toString());
        variables.put(Hook.PROJECT_VARIABLE, identity.projectRoot().toString());
        staging.tree(Part.RUNTIME).ifPresent(copy -> variables.put("COMPILE_BROKER_HOOK_COPY", copy.toString()));
        run.ifPresent(present ->
                variables.put("COMPILE_BROKER_HOOK_RUN", present.folder().toString()));
        return Exports.of(variables);
    }

    @Override
    public Bundle bundle(Part part) throws IOException {
        if (part == Part.RUNTIME) {
            return installation().bundle(Set.of());
        }
        Sources code = files().withExtensions(Set.of("py", "so"));
        return new Bundle()
                .addSources(Bundle.PROJECT, identity.projectRoot(), code)
                .addSources(Bundle.PROJECT, identity.projectRoot(), files().packagesOf(code))
                .addSources(Bundle.PROJECT, identity.projectRoot(), files().listed());
    }

    @Override
    public Optional<SparseRuntime> sparseRuntime() {
        return Optional.of(installation());
    }

    private PythonInstallation installation() {
        return new PythonInstallation(python, environment, pythonFiles.resolve("byte_code.py"));
    }

    @Override
    public Launch launch(Path folder, Staging staging) {
        return staging.trees().isEmpty()
                ? Launch.AS_WRITTEN
                : new PythonStaging(installation())
                        .launch(staging, command, pythonPath(folder), identity.projectRoot());
    }

    @Override
    public boolean awaitsTheFetch(Staging staging) {
        return command.isPresent();
    }

    private List<String> pythonPath(Path folder) {
        List<String> entries = Hook.usersPythonPath(environment);
        entries.add(0, Hook.copyIn(folder).toString());
        return entries;
    }

    private Hook hook() {
        return new Hook(pythonFiles.resolve("hook.zip"));
    }
}
