package org.compilebroker.client.runtime.julia;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.node.LocalRoot;
import org.compilebroker.client.recipe.Recipe;
import org.compilebroker.client.recipe.Setting;
import org.compilebroker.client.runtime.Bundle;
import org.compilebroker.client.runtime.Collector;
import org.compilebroker.client.runtime.Identity;
import org.compilebroker.client.runtime.Identity.Trait;
import org.compilebroker.client.runtime.Launch;
import org.compilebroker.client.runtime.ListedSources;
import org.compilebroker.client.runtime.Part;
import org.compilebroker.client.runtime.Reuse;
import org.compilebroker.client.runtime.RunFolder;
import org.compilebroker.client.runtime.Staging;
import org.compilebroker.client.runtime.Toolchain;
import org.compilebroker.client.runtime.julia.JuliaCommand.Option;
import org.compilebroker.key.Digest;
import org.compilebroker.key.Section;
import org.compilebroker.key.Sources;

/** A precompiled package keeps the paths that it was built at, as in {@code @__DIR__}, so all of them are in the key. */
record JuliaToolchain(Recipe recipe, Environment environment, JuliaSetup setup, Identity identity, Path juliaFiles)
        implements Toolchain {
    static final String PACKAGE = "package/";
    static final String MTIMES = "mtimes";
    static final String PROJECT_AT = "project at";
    static final String ANYWHERE = "anywhere";

    private static final Set<String> CUDA_PACKAGES =
            Set.of("CUDA", "CUDACore", "CUDA_Driver_jll", "CUDA_Runtime_jll", "CUDA_Compiler_jll", "Reactant");
    private static final Set<String> OTHER_GPU_PACKAGES = Set.of("AMDGPU", "oneAPI");
    private static final String IN_A_CACHE = ".*/compile-broker-\\d+(\\.\\w+)?/[-0-9a-f]+/cache/.*";

    static JuliaToolchain of(Recipe recipe, Environment environment, JuliaSetup setup, Path juliaFiles) {
        List<Object> lookup = List.of(
                setup.julia().prefix(),
                setup.depots().folders(),
                setup.loadPath().entries(),
                setup.project().map(JuliaProject::files));
        Identity identity = new Identity(
                lookup.toString(),
                setup.root(recipe),
                Optional.empty(),
                setup.command()
                        .map(command -> command.words() + (command.script().isPresent() ? 0 : 1))
                        .orElse(1),
                // A recipe's own build may make a system image, which ignores every edit to its sources.
                recipe.text(Setting.BUILD).isPresent()
                        ? Set.of(Trait.BAKES_PATHS)
                        : Set.of(Trait.BAKES_PATHS, Trait.CHECKS_ITS_CODE),
                Optional.empty());
        return new JuliaToolchain(recipe, environment, setup, identity, juliaFiles);
    }

    @Override
    public Sources sources() throws IOException {
        List<String> patterns = new ArrayList<>(
                setup.project().map(JuliaProject::sourcePatterns).orElse(List.of()));
        // Scripts are not precompiled, but the recipe's own build may run any of them.
        if (hasOwnBuild() && recipe.list(Setting.SOURCES).isEmpty()) {
            patterns.add(JuliaBundles.SCRIPTS);
        }
        return ListedSources.with(patterns, recipe, environment, bundles()::isForeign);
    }

    @Override
    public Software software() throws IOException {
        Map<String, String> versions = new HashMap<>(setup.julia().versions());
        for (JuliaProject.Dependency dependency : dependencies()) {
            Optional<Path> installed = setup.depots().find(dependency);
            if (installed.isPresent() || dependency.tree().isEmpty()) {
                String entry = Digest.of(dependency.entry().toString()).abbreviated();
                String mtime = installed.isPresent() && setup.julia().comparesMtimes()
                        ? " " + Files.getLastModifiedTime(installed.get())
                        : "";
                // Two packages may have one name.
                versions.merge(
                        PACKAGE + dependency.name(),
                        (dependency.version() + " (" + entry + ")" + mtime).strip(),
                        (one, other) -> one + "\n" + other);
            }
        }
        versions.putAll(ProjectTables.of(setup.environments()));
        List<Path> settings = new ArrayList<>();
        for (JuliaProject other : setup.loadPath().environments()) {
            other.files().stream().filter(file -> !isActive(file)).forEach(settings::add);
        }
        setup.depots().folders().forEach(depot -> settings.add(depot.resolve("artifacts/Overrides.toml")));
        for (Path file : settings) {
            if (Files.isRegularFile(file)) {
                versions.put(file.toString(), Digest.ofFile(file).toString());
            }
        }
        if (setup.julia().comparesMtimes() && !Part.stagedBy(recipe).contains(Part.PROJECT)) {
            versions.put(MTIMES, mtimesOfCode().toString());
        }
        return Software.of(versions, Map.of());
    }

    private boolean isActive(Path file) {
        return setup.project().isPresent() && setup.project().get().files().contains(file);
    }

    private Digest mtimesOfCode() throws IOException {
        Map<String, String> mtimes = new HashMap<>();
        sources().mtimes().forEach((name, mtime) -> {
            if (!name.endsWith(".toml")) {
                mtimes.put(name, mtime.toString());
            }
        });
        return Section.of(mtimes).digest();
    }

    @Override
    public Map<String, String> settings(Staging staging) throws IOException {
        Map<String, String> settings = new HashMap<>();
        for (Option flag : flags()) {
            settings.put("--" + flag.name(), flag.value().orElse(""));
            if (flag.name().equals("sysimage")) {
                Path image = Path.of(flag.value().orElse(""));
                settings.put("system image", Files.size(image) + " " + Files.getLastModifiedTime(image));
            }
        }
        environment.get("JULIA_CPU_TARGET").ifPresent(target -> settings.put("JULIA_CPU_TARGET", target));
        settings.put("julia at", launchOn(staging).prefix().toString());
        settings.put("views of", setup.depots().all().toString());
        if (hasOwnBuild() || setup.project().isPresent()) {
            settings.put(PROJECT_AT, placeOfProject(staging));
        }
        if (!hasOwnBuild()) {
            settings.put("packages at", LocalRoot.PACKAGE_LINKS);
            // Without this, a source that is only no longer listed would look like one of a package that was removed.
            settings.put("listed sources", String.join("\n", recipe.list(Setting.SOURCES)));
        }
        return settings;
    }

    /** A project of registered packages alone leaves no trace of its place, and so may move. */
    private String placeOfProject(Staging staging) {
        Path root = identity.projectRoot();
        Optional<Path> folder = setup.project().map(JuliaProject::folder);
        String within = folder.isPresent() && folder.get().startsWith(root)
                ? "/" + root.relativize(folder.get())
                : " " + folder.map(Path::toString).orElse("");
        List<Path> developed = setup.project().map(JuliaProject::developed).orElse(List.of());
        if (!hasOwnBuild() && developed.isEmpty()) {
            return ANYWHERE + within;
        }
        return staging.tree(Part.PROJECT).orElse(root) + within;
    }

    /** Without an image that the build itself makes, and with any other's path made absolute. */
    private List<Option> flags() {
        List<Option> flags = new ArrayList<>();
        for (Option flag : setup.flags()) {
            String value = flag.value().orElse("");
            if (!flag.name().equals("sysimage")) {
                flags.add(flag);
            } else if (!value.matches(IN_A_CACHE)) {
                Path image = environment.workingDirectory().resolve(value).normalize();
                flags.add(new Option(flag.name(), Optional.of(image.toString())));
            }
        }
        return flags;
    }

    @Override
    public Hardware hardware() throws IOException {
        boolean usesCuda = dependsOnAny(CUDA_PACKAGES);
        return new Hardware(
                usesCuda ? new CudaToolkit(setup, environment).additions() : Map.of(),
                usesCuda || dependsOnAny(OTHER_GPU_PACKAGES));
    }

    private boolean dependsOnAny(Set<String> packages) {
        return dependencies().stream().anyMatch(dependency -> packages.contains(dependency.name()));
    }

    @Override
    public Optional<List<String>> defaultBuild(Staging staging) {
        List<String> words = new ArrayList<>(List.of(launchOn(staging).program().toString(), "--startup-file=no"));
        flags().forEach(flag -> words.add(flag.word()));
        launchOn(staging).project().ifPresent(project -> words.add("--project=" + project));
        words.add(juliaFiles.resolve("precompile.jl").toString());
        return Optional.of(words);
    }

    @Override
    public Map<String, String> buildExports(Path folder, Staging staging) throws IOException {
        return views(folder, staging).buildExports();
    }

    @Override
    public Optional<Reuse> reuse() {
        boolean listsSources = !recipe.list(Setting.SOURCES).isEmpty();
        return setup.project()
                .map(project -> new Edits(recipe.folder(), project.files(), project.owners(), listsSources));
    }

    @Override
    public void equip(Path folder, Staging staging) throws IOException {
        views(folder, staging).make(new NewData(juliaFiles, folder, environment));
    }

    @Override
    public Exports exports(Path folder, Staging staging, Optional<RunFolder> run) {
        Map<String, String> variables = new HashMap<>(views(folder, staging).exports());
        run.ifPresent(present -> variables.put(
                "COMPILE_BROKER_JULIA_FETCHING", present.fetching().toString()));
        return Exports.of(variables);
    }

    @Override
    public Launch launch(Path folder, Staging staging) throws IOException {
        return launchOn(staging).launch(folder);
    }

    @Override
    public boolean awaitsTheFetch(Staging staging) throws IOException {
        return launchOn(staging).loadsTheHookFirst();
    }

    @Override
    public Collector collector() {
        return JuliaToolchain::isPublishable;
    }

    private static boolean isPublishable(Path path) {
        String name = path.getFileName().toString();
        return !name.endsWith(".pidfile") && !name.matches("jl_\\w{6}(\\..*)?");
    }

    @Override
    public Bundle bundle(Part part) throws IOException {
        return part == Part.PROJECT ? bundles().project() : bundles().runtime();
    }

    private boolean hasOwnBuild() {
        return recipe.text(Setting.BUILD).isPresent();
    }

    private List<JuliaProject.Dependency> dependencies() {
        return setup.project().map(JuliaProject::dependencies).orElse(List.of());
    }

    private DepotViews views(Path folder, Staging staging) {
        return new DepotViews(setup.depots(), folder, launchOn(staging).prefix(), staging.tree(Part.RUNTIME));
    }

    private JuliaLaunch launchOn(Staging staging) {
        return new JuliaLaunch(setup, staging, environment);
    }

    private JuliaBundles bundles() {
        return new JuliaBundles(recipe, environment, setup);
    }
}
