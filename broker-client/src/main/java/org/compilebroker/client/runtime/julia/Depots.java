package org.compilebroker.client.runtime.julia;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.compilebroker.client.artifact.Tree;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.runtime.Bundle;

/**
 * The user's depots. Julia is shown them only as views, which leave out {@code compiled}: a valid cache there would
 * keep a build from being whole, and a newer one would be preferred to this node's.
 *
 * @param usesJuliasOwn whether the user precompiles into the depot that came with Julia, as conda has it
 */
record Depots(List<Path> folders, Installation julia, boolean usesJuliasOwn) {
    private static final String VARIABLE = "JULIA_DEPOT_PATH";

    /** Keeps the user's depots known after {@code env} has replaced their variable. */
    private static final String SAVED = "COMPILE_BROKER_JULIA_DEPOTS";

    private static final String OUR_PATH = "[^:]*/compile-broker-\\d+(\\.\\w+)?/[-0-9a-f]+/cache(:.*)?";
    private static final String OWN_VIEW = "depot-julia";
    private static final List<String> SHOWN =
            List.of("packages", "artifacts", "environments", "registries", "dev", "config");

    static Depots of(Installation julia, Environment environment) {
        Path home = Path.of(environment.get("HOME").orElse(System.getProperty("user.home")));
        Optional<String> path = environment.exactly(VARIABLE);
        if (path.isPresent() && path.get().matches(OUR_PATH)) {
            path = environment.exactly(SAVED);
        }
        Set<Path> folders = new LinkedHashSet<>();
        String[] entries = path.orElse(":").split(":", -1);
        for (int i = 0; i < entries.length; i++) {
            if (!entries[i].isEmpty()) {
                String entry = entries[i].replaceFirst("^~(?=/|$)", Matcher.quoteReplacement(home.toString()));
                folders.add(environment.workingDirectory().resolve(entry).normalize());
            } else if (entries.length > 1 && (i == 0 || julia.comparesMtimes())) {
                // Until 1.10 every empty entry brings in the home depot; since then only a first one does.
                folders.add(environment.workingDirectory().resolve(home).resolve(".julia"));
            }
        }
        boolean usesJuliasOwn = folders.removeIf(folder -> folder.endsWith(Installation.DEPOT)
                && isSame(folder, julia.prefix().resolve(Installation.DEPOT)));
        folders.removeAll(Installation.depotsIn(julia.prefix()));
        return new Depots(List.copyOf(folders), julia, usesJuliasOwn);
    }

    private static boolean isSame(Path one, Path other) {
        try {
            return Files.isSameFile(one, other);
        } catch (IOException e) {
            return false;
        }
    }

    /** Undoes what {@code env} exported. */
    static Map<String, String> usersOwn(Environment environment) {
        boolean replaced = environment.get(VARIABLE).orElse("").matches(OUR_PATH);
        return replaced ? Map.of(VARIABLE, environment.get(SAVED).orElse("") + ":") : Map.of();
    }

    /** Its name in a staged runtime, and that of its view beside a cache. */
    private static String nameOf(int depot) {
        return "depot-" + depot;
    }

    Optional<Path> find(String name) {
        List<Path> all = new ArrayList<>(folders);
        all.addAll(Installation.depotsIn(julia.prefix()));
        return all.stream()
                .map(depot -> depot.resolve(name))
                .filter(Files::exists)
                .findFirst();
    }

    Optional<Path> find(JuliaProject.Dependency dependency) {
        return Slugs.of(dependency).stream()
                .flatMap(slug -> find("packages/" + dependency.name() + "/" + slug).stream())
                .findFirst();
    }

    /** The cache comes first, so it is the one depot that Julia writes to. */
    Map<String, String> exports(Path folder, Path juliaPrefix) {
        List<String> path = new ArrayList<>(List.of(CacheFolder.cacheIn(folder).toString()));
        for (int i = 0; i < folders.size(); i++) {
            path.add(folder.resolve(nameOf(i)).toString());
        }
        Installation.depotsIn(juliaPrefix).forEach(depot -> path.add(depot.toString()));
        List<String> originals =
                new ArrayList<>(folders.stream().map(Path::toString).toList());
        if (usesJuliasOwn) {
            path.set(path.size() - 1, folder.resolve(OWN_VIEW).toString());
            originals.add(0, julia.prefix().resolve(Installation.DEPOT).toString());
        }
        return Map.of(VARIABLE, String.join(":", path), SAVED, String.join(":", originals));
    }

    void makeViews(Path folder, Path juliaPrefix, Optional<Path> stagedRuntime) throws IOException {
        if (usesJuliasOwn) {
            makeOwnView(folder.resolve(OWN_VIEW), juliaPrefix.resolve(Installation.DEPOT));
        }
        for (int i = 0; i < folders.size(); i++) {
            Path depot = stagedRuntime.isPresent() ? stagedRuntime.get().resolve(nameOf(i)) : folders.get(i);
            Path view = Files.createDirectories(folder.resolve(nameOf(i)));
            for (String name : SHOWN) {
                link(view.resolve(name), depot.resolve(name));
            }
        }
        // Julia looks for startup.jl in the first depot alone.
        if ((usesJuliasOwn || !folders.isEmpty()) && Files.isDirectory(CacheFolder.cacheIn(folder))) {
            Path first = folder.resolve(usesJuliasOwn ? OWN_VIEW : nameOf(0));
            link(CacheFolder.cacheIn(folder).resolve("config"), first.resolve("config"));
        }
    }

    /** Of its caches, this one shows only those of the standard library. */
    private void makeOwnView(Path view, Path depot) throws IOException {
        String compiled = "compiled/v" + julia.series();
        Files.createDirectories(view.resolve(compiled));
        for (Path entry : Tree.children(depot)) {
            if (!entry.endsWith("compiled")) {
                link(view.resolve(entry.getFileName()), entry);
            }
        }
        for (Path library : Tree.children(depot.resolve("stdlib/v" + julia.series()))) {
            String name = compiled + "/" + library.getFileName();
            link(view.resolve(name), depot.resolve(name));
        }
    }

    private static void link(Path link, Path target) throws IOException {
        try {
            Files.createSymbolicLink(link, target);
        } catch (FileAlreadyExistsException e) {
            // Its target is part of the key, so it is the same.
        }
    }

    /** Only what these environments can load: a depot also holds every other project's packages. */
    void addTo(Bundle bundle, List<JuliaProject> environments) throws IOException {
        Set<Path> wanted = new LinkedHashSet<>();
        for (JuliaProject environment : environments) {
            List<Path> packages = new ArrayList<>(environment.developed());
            environment.dependencies().forEach(dependency -> find(dependency).ifPresent(packages::add));
            packages.add(environment.folder());
            for (Path folder : packages) {
                wanted.addAll(artifactsOf(folder));
            }
            packages.removeAll(environment.developed());
            packages.remove(environment.folder());
            wanted.addAll(packages);
        }
        for (int i = 0; i < folders.size(); i++) {
            Path depot = folders.get(i);
            if (Files.isDirectory(depot)) {
                bundle.addOrigin(nameOf(i), depot);
                for (String name : List.of("config", "environments", "artifacts/Overrides.toml")) {
                    wanted.add(depot.resolve(name));
                }
                // A named environment may reach a developed package by a relative path.
                bundle.put(
                        nameOf(i) + "/dev",
                        new Bundle.Item.Link(depot.resolve("dev").toString()));
            }
            for (Path path : wanted) {
                if (path.startsWith(depot)) {
                    bundle.addTree(nameOf(i) + "/" + depot.relativize(path), path, file -> true);
                }
            }
        }
    }

    /** Those for other platforms, and lazy ones that nobody has used, are in no depot. */
    private List<Path> artifactsOf(Path folder) throws IOException {
        List<Path> artifacts = new ArrayList<>();
        for (String name : List.of("JuliaArtifacts.toml", "Artifacts.toml")) {
            String text =
                    Files.isRegularFile(folder.resolve(name)) ? Files.readString(folder.resolve(name), ISO_8859_1) : "";
            for (Matcher tree = Pattern.compile("git-tree-sha1\\s*=\\s*.([0-9a-f]{40})")
                            .matcher(text);
                    tree.find(); ) {
                find("artifacts/" + tree.group(1)).ifPresent(artifacts::add);
            }
        }
        return artifacts;
    }
}
