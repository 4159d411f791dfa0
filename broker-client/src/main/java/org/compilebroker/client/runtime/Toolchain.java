package org.compilebroker.client.runtime;

import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.compilebroker.key.Sources;

/**
 * A runtime as one recipe uses it on this node. It never changes, and its methods follow the phases of a fetch: identify,
 * key, stage, prepare, build and collect. What an earlier phase has found is an argument of the later ones.
 */
public interface Toolchain {
    /**
     * What is installed.
     *
     * @param name what people call the toolchain, if that depends on what is installed
     * @param versions by the name of the runtime or the package
     * @param inspected folders whose mtime moves when something is installed
     * @param obstacle why this installation can share nothing
     */
    record Software(
            Optional<String> name,
            Map<String, String> versions,
            Map<Path, FileTime> inspected,
            Optional<String> obstacle) {
        public static Software of(Map<String, String> versions, Map<Path, FileTime> inspected) {
            return new Software(Optional.empty(), versions, inspected, Optional.empty());
        }
    }

    /**
     * @param additions what this node adds to its architecture
     * @param usesGpu the default of the recipe's {@code gpu}
     */
    record Hardware(Map<String, String> additions, boolean usesGpu) {}

    /**
     * One whose code is shared entry by entry.
     *
     * @param settings all that this node and the user's variables add to what its fingerprints cover
     */
    record Compiler(String name, Map<String, String> settings, boolean usesGpu) {}

    /**
     * @param variables make the runtime use a cache
     * @param overridden the user's variables whose values they replace
     */
    record Exports(Map<String, String> variables, List<String> overridden) {
        public static Exports of(Map<String, String> variables) {
            return new Exports(variables, List.of());
        }
    }

    Identity identity();

    /** Looked up afresh at each call, as are the sources. */
    default Software software() throws IOException {
        return Software.of(Map.of(), Map.of());
    }

    /** This toolchain, once the {@link Software#name} is known. The methods below need that. */
    default Toolchain narrowedTo(String name) {
        return this;
    }

    /** The recipe's sources, or the runtime's own idea of them. */
    Sources sources() throws IOException;

    /** The runtime's own settings that shape code. Quick to find. */
    default Map<String, String> settings(Staging staging) throws IOException {
        return Map.of();
    }

    default Hardware hardware() throws IOException {
        return new Hardware(Map.of(), false);
    }

    default List<Compiler> compilers(Staging staging) throws IOException {
        return List.of();
    }

    /** Whether a step may hang if only some of its ranks hit. */
    default boolean compilesCollectively() {
        return false;
    }

    /** @throws IOException with the reason, if it cannot be staged */
    Bundle bundle(Part part) throws IOException;

    /** Present if it takes the place of {@link #bundle} for the runtime. */
    default Optional<SparseRuntime> sparseRuntime() {
        return Optional.empty();
    }

    /** Puts what the runtime needs, and what is not part of the artifact, into the node's {@code folder}. */
    default void equip(Path folder, Staging staging) throws IOException {}

    /** @param run where a single run reports; empty for a whole job */
    default Exports exports(Path folder, Staging staging, Optional<RunFolder> run) {
        return Exports.of(Map.of());
    }

    /** How to start the command once the cache in {@code folder} is ready. */
    Launch launch(Path folder, Staging staging) throws IOException;

    /** Whether the command that {@link #launch} starts waits for a {@link PendingFetch} before it uses the cache. */
    default boolean awaitsTheFetch(Staging staging) throws IOException {
        return false;
    }

    /** What fills the cache when the recipe has no {@code build}. */
    default Optional<List<String>> defaultBuild(Staging staging) {
        return Optional.empty();
    }

    /** The variables that the default build has in place of a program's. */
    default Map<String, String> buildExports(Path folder, Staging staging) throws IOException {
        return Map.of();
    }

    /** Present if the default build can start from an earlier artifact. */
    default Optional<Reuse> reuse() {
        return Optional.empty();
    }

    default Collector collector() {
        return Collector.EVERYTHING;
    }

    /** Tries what may be broken on this node, for {@code doctor}, and gives each trial that long. */
    default List<Finding> examine(Optional<Duration> timeout) throws IOException {
        return List.of();
    }
}
