package org.compilebroker.client.runtime.jit;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.protocol.Entry;
import org.compilebroker.client.runtime.Bundle;
import org.compilebroker.client.runtime.Collector;
import org.compilebroker.client.runtime.Finding;
import org.compilebroker.client.runtime.Identity;
import org.compilebroker.client.runtime.Launch;
import org.compilebroker.client.runtime.Part;
import org.compilebroker.client.runtime.RunFolder;
import org.compilebroker.client.runtime.SparseRuntime;
import org.compilebroker.client.runtime.Staging;
import org.compilebroker.client.runtime.Toolchain;
import org.compilebroker.key.Sources;

/**
 * A program's {@link Jit}s together. The {@code host} knows the rest: the interpreter, its packages and its staging.
 *
 * @param named those that the recipe names; empty for all that are installed
 * @param chosen those that are named, or else were found
 */
record JitToolchain(Toolchain host, Jits known, Jits named, Jits chosen, Jit.Context context)
        implements Toolchain, Collector {
    @Override
    public Identity identity() {
        return host.identity();
    }

    @Override
    public Software software() throws IOException {
        Software software = host.software();
        Jits installed = known.installedIn(software);
        Jits wanted = named.isEmpty() ? known : named;
        String lacking = named.isEmpty() ? "numba or other known compiler" : String.join(" or ", named.names());
        Optional<String> obstacle = identity()
                .interpreter()
                .filter(python -> Collections.disjoint(installed.names(), wanted.names()))
                .map(python -> python + " has no " + lacking + " installed");
        Jits found = named.isEmpty() ? installed : named;
        return new Software(
                found.isEmpty() ? Optional.empty() : Optional.of(found.name()),
                software.versions(),
                software.inspected(),
                obstacle);
    }

    @Override
    public Toolchain narrowedTo(String name) {
        return new JitToolchain(host, known, named, named.isEmpty() ? known.called(name) : named, context);
    }

    private Jits atWork() {
        return known.neededBy(chosen);
    }

    @Override
    public Sources sources() throws IOException {
        Set<String> extensions = new TreeSet<>(List.of("py"));
        for (Jit jit : atWork()) {
            extensions.addAll(jit.sourceExtensions());
        }
        Path root = identity().projectRoot();
        return new ProjectFiles(context.recipe(), context.environment(), root).sources(extensions);
    }

    @Override
    public Map<String, String> settings(Staging staging) throws IOException {
        Map<String, String> settings = new HashMap<>(host.settings(staging));
        for (Jit jit : atWork()) {
            settings.putAll(jit.settings(context));
        }
        return settings;
    }

    @Override
    public Hardware hardware() throws IOException {
        Map<String, String> additions = new HashMap<>();
        boolean usesGpu = false;
        for (Jit jit : atWork()) {
            additions.putAll(jit.additions(context));
            usesGpu |= jit.usesGpu();
        }
        return new Hardware(additions, usesGpu);
    }

    @Override
    public List<Compiler> compilers(Staging staging) throws IOException {
        List<Compiler> compilers = new ArrayList<>();
        for (Jit jit : identity().has(Identity.Trait.HAS_THE_HOOK) ? atWork() : Jits.NONE) {
            Map<String, String> settings = new HashMap<>(host.settings(staging));
            for (Jit part : known.neededBy(new Jits(List.of(jit)))) {
                settings.putAll(part.settings(context));
                settings.putAll(part.additions(context));
            }
            compilers.add(new Compiler(jit.name(), settings, jit.usesGpu()));
        }
        return compilers;
    }

    @Override
    public boolean compilesCollectively() {
        for (Jit jit : atWork()) {
            if (jit.compilesCollectively()) {
                return true;
            }
        }
        return false;
    }

    @Override
    public Bundle bundle(Part part) throws IOException {
        Bundle bundle = host.bundle(part);
        return part == Part.PROJECT
                ? bundle.addSources(Bundle.PROJECT, identity().projectRoot(), sources())
                : bundle;
    }

    @Override
    public Optional<SparseRuntime> sparseRuntime() {
        return host.sparseRuntime();
    }

    @Override
    public void equip(Path folder, Staging staging) throws IOException {
        host.equip(folder, staging);
        for (Jit jit : atWork()) {
            jit.unpack(CacheFolder.cacheIn(folder));
        }
    }

    @Override
    public Exports exports(Path folder, Staging staging, Optional<RunFolder> run) {
        Map<String, String> variables = new TreeMap<>();
        List<String> overridden = new ArrayList<>();
        for (Jit jit : atWork()) {
            Map<String, String> own = jit.exports(CacheFolder.cacheIn(folder), context);
            variables.putAll(own);
            overridden.addAll(jit.overriddenBy(own, context));
        }
        Collections.sort(overridden);
        variables.putAll(host.exports(folder, staging, run).variables());
        run.ifPresent(present -> variables.putAll(atWork().exports(present)));
        if (identity().has(Identity.Trait.HAS_THE_HOOK)) {
            variables.put("COMPILE_BROKER_HOOK_RUNTIMES", atWork().name());
        }
        return new Exports(variables, overridden);
    }

    @Override
    public Launch launch(Path folder, Staging staging) throws IOException {
        return host.launch(folder, staging);
    }

    /** A compiler that needs no Python may be used with no import that the hook would see. */
    @Override
    public boolean awaitsTheFetch(Staging staging) throws IOException {
        for (Jit jit : named) {
            if (!jit.needsPython()) {
                return false;
            }
        }
        return host.awaitsTheFetch(staging);
    }

    @Override
    public Collector collector() {
        return this;
    }

    @Override
    public boolean isPublishable(Path path) {
        for (Jit jit : atWork()) {
            if (jit.isPublishable(path)) {
                return true;
            }
        }
        return Editions.isPublishable(path) || isRecord(path) || isByteCodeOfTheHook(path);
    }

    private static boolean isByteCodeOfTheHook(Path path) {
        return FileChecks.isFolder(path, "cache/hook")
                || (FileChecks.isFile(path, "cache/hook/[0-9a-f]{64}") && FileChecks.isSealed(path));
    }

    private static boolean isRecord(Path path) {
        return FileChecks.isFolder(path, Entry.RECORDS)
                || (FileChecks.isFile(path, Entry.RECORDS + "/[0-9a-f]{64}") && FileChecks.endsWith(path, (byte) '}'));
    }

    @Override
    public void pack(Path cache) throws IOException {
        for (Jit jit : atWork()) {
            jit.pack(cache);
        }
    }

    @Override
    public boolean awaitsPacking(Path cache) {
        for (Jit jit : atWork()) {
            if (jit.awaitsPacking(cache)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public List<Path> foldersToWatch(Path cache) {
        List<Path> folders = new ArrayList<>();
        for (Jit jit : atWork()) {
            folders.addAll(jit.foldersToWatch(cache));
        }
        return folders;
    }

    @Override
    public List<Finding> examine(Optional<Duration> timeout) throws IOException {
        List<Finding> findings = new ArrayList<>();
        Jits installed = named.isEmpty() ? chosen : known.installedIn(host.software());
        for (Jit jit : chosen) {
            if (jit.needsPython() && !installed.all().contains(jit)) {
                findings.add(Finding.warning(
                        "the recipe names " + jit.name() + ", which is not installed.",
                        "Install it, or take it out of 'runtime'."));
            } else {
                findings.addAll(jit.examine(context, timeout));
            }
        }
        for (String variable :
                exports(Path.of("/"), Staging.NONE, Optional.empty()).overridden()) {
            findings.add(Finding.warning(
                    variable + " is set, and the client replaces its value.",
                    "Unset it. To keep it, leave its runtime out of the recipe's 'runtime'."));
        }
        return findings;
    }
}
