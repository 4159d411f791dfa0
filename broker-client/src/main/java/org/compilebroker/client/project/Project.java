package org.compilebroker.client.project;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.node.LocalRoot;
import org.compilebroker.client.project.JobDigests.Found;
import org.compilebroker.client.recipe.Recipe;
import org.compilebroker.client.recipe.RecipeException;
import org.compilebroker.client.recipe.Setting;
import org.compilebroker.client.runtime.Identity.Trait;
import org.compilebroker.client.runtime.Part;
import org.compilebroker.client.runtime.RunFolder;
import org.compilebroker.client.runtime.RuntimeKind;
import org.compilebroker.client.runtime.Staging;
import org.compilebroker.client.runtime.Toolchain;
import org.compilebroker.client.runtime.Toolchain.Exports;
import org.compilebroker.client.stage.StagedCopy;
import org.compilebroker.client.stage.UsedFiles;
import org.compilebroker.key.Digest;
import org.compilebroker.key.Inputs;
import org.compilebroker.key.Section;

/**
 * A recipe with its runtime, once its software and sources are known. With a node's {@link Staging} and architecture it
 * becomes {@link CompiledCode}, which has the key.
 *
 * @param kind what people call its toolchain
 * @param build the recipe's own, or what stands in for it
 * @param digests of the software, the sources, and whatever else {@code env} exported
 * @param scan empty if the digests are those of {@code env}
 */
public record Project(
        Recipe recipe,
        RuntimeKind runtime,
        String kind,
        Toolchain toolchain,
        Optional<String> build,
        Map<String, Digest> digests,
        Optional<InputScan> scan,
        Environment environment,
        LocalRoot root) {

    /**
     * Looks at the software and the sources, unless {@code env} has done that for the job.
     *
     * @param job empty to ignore what {@code env} exported
     */
    public static Project of(
            Recipe recipe,
            RuntimeKind runtime,
            Toolchain toolchain,
            String job,
            Environment environment,
            LocalRoot root)
            throws IOException {
        environment.dependOn(List.of("PATH", "LD_LIBRARY_PATH", "COMPILE_BROKER_JAVA"));
        Optional<Found> exported = new JobDigests(job, recipe, runtime.name(), toolchain.identity()).read(environment);
        Optional<InputScan> scan =
                exported.isPresent() ? Optional.empty() : Optional.of(InputScan.take(recipe, toolchain, environment));
        Found found = exported.isPresent() ? exported.get() : scan.get().found();
        return new Project(
                recipe,
                runtime,
                found.name().orElse(runtime.name()),
                found.name().map(toolchain::narrowedTo).orElse(toolchain),
                recipe.text(Setting.BUILD),
                found.digests(),
                scan,
                environment,
                root);
    }

    /** Gives a recipe that has no build one that is not in the key, as a program's first run is not. */
    public Project warmedBy(String command) {
        return new Project(recipe, runtime, kind, toolchain, Optional.of(command), digests, scan, environment, root);
    }

    /** Keeps the build in the key, but does not run it: it might start another Python than the one that has attached. */
    public Project neverBuilt() {
        return new Project(recipe, runtime, kind, toolchain, Optional.empty(), digests, scan, environment, root);
    }

    public boolean has(Trait trait) {
        return toolchain.identity().has(trait);
    }

    public boolean hasBuild() {
        return build.isPresent() || toolchain.defaultBuild(Staging.NONE).isPresent();
    }

    /** Why nothing can be shared, as far as the key shows. */
    public Optional<String> obstacle() {
        Optional<String> ofTheCommand = toolchain.identity().obstacle();
        return ofTheCommand.isPresent() || build.isPresent() ? ofTheCommand : scan.flatMap(InputScan::obstacle);
    }

    /** @throws IOException with the reason, if it cannot be staged */
    public StagedCopy copyOf(Part part, UsedFiles.Update update) throws IOException {
        Optional<UsedFiles> used = part == Part.RUNTIME ? usedFiles() : Optional.empty();
        StagedCopy.Originals originals = used.isPresent() ? used.get().originals(update) : () -> toolchain.bundle(part);
        return StagedCopy.of(part, recipe.name(), originals, Optional.ofNullable(digests.get(part.word())));
    }

    /** Present if it stages a runtime, and only what it uses of that. */
    public Optional<UsedFiles> usedFiles() throws RecipeException {
        return Part.stagedBy(recipe).contains(Part.RUNTIME)
                ? toolchain.sparseRuntime().map(sparse -> new UsedFiles(recipe.name(), sparse, root))
                : Optional.empty();
    }

    /** What the recipe stages, less what cannot be staged. A fetch explains that. */
    public List<StagedCopy> copies() throws RecipeException {
        List<StagedCopy> copies = new ArrayList<>();
        for (Part part : Part.stagedBy(recipe)) {
            try {
                copies.add(copyOf(part, UsedFiles.Update.NONE));
            } catch (RecipeException e) {
                throw e;
            } catch (IOException e) {
                // It runs from its original place.
            }
        }
        return copies;
    }

    Inputs inputsWith(Section settings) {
        return new Inputs(
                requireNonNull(digests.get(JobDigests.SOFTWARE)),
                requireNonNull(digests.get(JobDigests.SOURCES)),
                settings);
    }

    /** Where {@link #jobExports} points. It is the cache's folder, unless that is built for staged copies. */
    public Path unstagedFolder() throws IOException {
        return root.folderFor(inputsWith(Settings.of(this, Staging.NONE)));
    }

    /** What {@code env} prints: right on every node, for a program that is started in its original place. */
    public Exports jobExports(String job) throws IOException {
        Exports exports = exports(unstagedFolder(), Staging.NONE, Optional.empty());
        exports.variables().put(LocalRoot.VARIABLE, root.base().toString());
        JobDigests jobDigests = new JobDigests(job, recipe, runtime.name(), toolchain.identity());
        if (jobDigests.apply()) {
            Map<String, Digest> all = new HashMap<>(digests);
            copies().forEach(copy -> all.put(copy.part().word(), copy.digest()));
            exports.variables().putAll(jobDigests.export(new Found(scan.flatMap(InputScan::name), all)));
        }
        return exports;
    }

    /** The variables that point a program on this node at the cache in {@code folder}. The caller may add to them. */
    public Exports exports(Path folder, Staging staging, Optional<RunFolder> run) {
        Exports own = toolchain.exports(folder, staging, run);
        Map<String, String> variables = new HashMap<>(own.variables());
        variables.put(CacheFolder.VARIABLE, CacheFolder.cacheIn(folder).toString());
        return new Exports(variables, own.overridden());
    }

    /** Files and folders with their mtimes: while none moves, the key is the same. Empty if there are too many. */
    public Optional<Map<Path, FileTime>> inspected(Staging staging) throws IOException {
        for (Part part : staging.trees().keySet()) {
            if (!digests.containsKey(part.word())) {
                return Optional.empty();
            }
        }
        Map<Path, FileTime> inspected =
                new HashMap<>(scan.map(InputScan::inspected).orElse(Map.of()));
        if (recipe.file().isPresent()) {
            Path file = recipe.file().get();
            inspected.put(file, Files.getLastModifiedTime(file));
        }
        return Optional.of(inspected);
    }
}
