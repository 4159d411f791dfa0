package org.compilebroker.client.project;

import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.compilebroker.client.artifact.Tree;
import org.compilebroker.client.cache.BuildFailedException;
import org.compilebroker.client.cache.Cacheable;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.node.DiskSpace;
import org.compilebroker.client.node.Log;
import org.compilebroker.client.node.Subprocess;
import org.compilebroker.client.protocol.Purpose;
import org.compilebroker.client.recipe.RecipeException;
import org.compilebroker.client.runtime.Collector;
import org.compilebroker.client.runtime.Container;
import org.compilebroker.client.runtime.Identity.Trait;
import org.compilebroker.client.runtime.Part;
import org.compilebroker.client.runtime.Reuse;
import org.compilebroker.client.runtime.RunFolder;
import org.compilebroker.client.runtime.Staging;
import org.compilebroker.client.stage.StagedCopy;
import org.compilebroker.key.Architecture;
import org.compilebroker.key.Inputs;
import org.compilebroker.key.Key;
import org.compilebroker.key.KeyParts;
import org.compilebroker.probe.Probe;

/** A project's code for this node, with the copies that the node has staged. */
public record CompiledCode(Project project, Staging staging, Architecture architecture, Inputs inputs)
        implements Cacheable {
    public static CompiledCode of(Project project, Staging staging) throws IOException {
        Architecture architecture = Probe.architecture().withAdditions(Settings.additions(project));
        Optional<Container> container = Container.of(project.environment());
        if (container.isPresent()) {
            architecture = architecture.withLibc(container.get().libc());
        }
        return new CompiledCode(project, staging, architecture, project.inputsWith(Settings.of(project, staging)));
    }

    /** For a node on which all staging succeeds. */
    public static CompiledCode expected(Project project) throws IOException {
        return expected(project, project.has(Trait.BAKES_PATHS) ? project.copies() : List.of());
    }

    public static CompiledCode expected(Project project, List<StagedCopy> copies) throws IOException {
        Map<Part, Path> trees = new EnumMap<>(Part.class);
        copies.forEach(copy ->
                trees.put(copy.part(), CacheFolder.cacheIn(project.root().folderFor(copy.inputs()))));
        return of(project, Staging.expected(trees));
    }

    @Override
    public Purpose purpose() {
        return new Purpose(project.recipe().name(), project.kind(), architecture.id());
    }

    @Override
    public Key key() {
        return Key.of(architecture, inputs);
    }

    /** Whether the node's GPUs are part of its key. */
    public boolean usesGpus() {
        return architecture.additions().containsKey(Settings.GPU);
    }

    /** Of a project that was scanned. */
    public KeyParts parts() {
        return partsFrom(project.scan().orElseThrow());
    }

    private KeyParts partsFrom(InputScan scan) {
        return new KeyParts(architecture, scan.software(), scan.sources(), inputs.settings());
    }

    @Override
    public Optional<KeyParts> confirmedParts() throws IOException {
        return confirmedScan().map(this::partsFrom);
    }

    /** Looks again. The result is returned only if it still makes {@link #key}. */
    Optional<InputScan> confirmedScan() throws IOException {
        InputScan after;
        try {
            after = InputScan.take(project.recipe(), project.toolchain(), project.environment());
        } catch (RecipeException e) {
            return Optional.empty(); // A source is gone.
        }
        // An edit that was undone may have been compiled in, and only some runtimes would notice that themselves.
        boolean touched = project.scan().isPresent()
                && !project.scan().get().sourceMtimes().equals(after.sourceMtimes());
        return partsFrom(after).key().equals(key()) && (has(Trait.CHECKS_ITS_CODE) || !touched)
                ? Optional.of(after)
                : Optional.empty();
    }

    @Override
    public boolean hasBuild() {
        return project.hasBuild();
    }

    /** It fills the cache at its final path, because compilers bake paths into what they make. */
    @Override
    public void build(CacheFolder folder, DiskSpace space, Log log) throws IOException {
        equip(folder.folder());
        List<String> command = project.build().isPresent()
                ? List.of("/bin/sh", "-c", project.build().get())
                : project.toolchain().defaultBuild(staging).orElseThrow();
        // Where paths are baked in, the build must see the copies that the program will.
        Path original = project.recipe().folder();
        Path place = has(Trait.BAKES_PATHS) ? staging.copyOf(original).orElse(original) : original;
        RunFolder run = new RunFolder(folder.incoming());
        run.report(List.of());
        ProcessBuilder build = project.environment().process(command, place);
        build.environment()
                .putAll(project.exports(folder.folder(), staging, Optional.of(run))
                        .variables());
        if (has(Trait.BAKES_PATHS)) {
            build.environment()
                    .putAll(project.toolchain().launch(folder.folder(), staging).exports());
        }
        if (project.build().isEmpty()) {
            build.environment().putAll(project.toolchain().buildExports(folder.folder(), staging));
        }
        log.progress("building");
        Subprocess.Ending ending = Subprocess.relay(build, log);
        boolean sawTheCache = run.reported("hook").isPresent() || !has(Trait.HAS_THE_HOOK);
        new RunFolder(folder.folder()).addOpened(run.takeOpened());
        Tree.delete(run.folder());
        if (ending.status() != 0) {
            throw BuildFailedException.here(
                    project.build().orElse(String.join(" ", command)), ending.status(), ending.output());
        }
        if (!sawTheCache) {
            log.say("the build never loaded the hook, so nothing that it compiled is shared.\n"
                    + "Run Python without -I, -E or -S, and keep its PYTHONPATH.");
        }
        collector().pack(folder.cache());
    }

    @Override
    public Optional<Reuse> reuse() {
        return project.build().isPresent()
                ? Optional.empty()
                : project.toolchain().reuse();
    }

    @Override
    public boolean isMergeable() {
        return project.runtime().isMergeable();
    }

    @Override
    public boolean has(Trait trait) {
        return project.has(trait);
    }

    @Override
    public void equip(Path folder) throws IOException {
        project.toolchain().equip(folder, staging);
        if (has(Trait.HAS_THE_HOOK)) {
            Scopes.write(this, folder);
        }
    }

    @Override
    public Collector collector() {
        return project.toolchain().collector();
    }
}
