package org.compilebroker.client.runtime;

import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.compilebroker.key.Sources;

/** A runtime as one recipe uses it on this node: what it puts in the key, and how it is pointed at a cache. */
public interface Toolchain {
    /**
     * What is installed.
     *
     * @param versions by the name of the runtime or the package
     * @param inspected folders whose mtime moves when something is installed
     * @param obstacle why this installation can share nothing
     */
    record Software(Map<String, String> versions, Map<Path, FileTime> inspected, Optional<String> obstacle) {
        public static final Software NONE = new Software(Map.of(), Map.of(), Optional.empty());
    }

    /** What people call it, if that depends on what is installed. Otherwise it is its runtime's name. */
    default Optional<String> name() throws IOException {
        return Optional.empty();
    }

    /** Spares it the look at the software that its {@link #name} would take, as {@code env} has looked for this job. */
    default void assumeName(String name) {}

    /** The interpreter whose packages are its software, for those that run in it. */
    default Optional<Path> interpreter() {
        return Optional.empty();
    }

    /** The recipe's sources, or the runtime's own idea of them. Looked up afresh at each call, as is the software. */
    Sources sources() throws IOException;

    default Software software() throws IOException {
        return Software.NONE;
    }

    /** Why the command, as it is written, can share nothing. */
    default Optional<String> obstacle() {
        return Optional.empty();
    }

    /** Whether the runtime itself notices an edit that the key has missed. */
    default boolean checksSources() {
        return false;
    }

    /** Quick to find, and different wherever the sources, the software or a bundle would be looked for elsewhere. */
    default String identity() {
        return "";
    }

    /** The runtime's own settings that shape code. Quick to find. */
    default Map<String, String> settings() throws IOException {
        return Map.of();
    }

    /** Whether compiled code holds the paths of its cache and of what is staged, which are then part of the key. */
    default boolean bakesPaths() {
        return false;
    }

    /** What this node adds to its architecture. */
    default Map<String, String> additions() throws IOException {
        return Map.of();
    }

    /** The default of the recipe's {@code gpu}. */
    default boolean usesGpu() throws IOException {
        return false;
    }

    /** Whether a step may hang if only some of its ranks hit. */
    default boolean compilesCollectively() throws IOException {
        return false;
    }

    /** What fills the cache when the recipe has no {@code build}. */
    default Optional<List<String>> defaultBuild() {
        return Optional.empty();
    }

    /** How many of the command's first words the answers here depend on. */
    default int commandWordsRead() {
        return 1;
    }

    /** Puts what the runtime needs, and what is not part of the artifact, into the node's {@code folder}. */
    default void equip(Path folder) throws IOException {}

    /** The variables that make the runtime use the cache in {@code folder}. */
    default Map<String, String> exports(Path folder) throws IOException {
        return Map.of();
    }

    /** The user's variables whose values those replace. */
    default List<String> overridden() throws IOException {
        return List.of();
    }

    /** The variables that make one run report to {@code activity}. */
    default Map<String, String> exports(Activity activity) throws IOException {
        return Map.of();
    }

    /** Whether a program with those variables does report. */
    default boolean reportsActivity() {
        return false;
    }

    /** Whether anything speaks for the program compiling, before it has begun to. */
    default boolean isExpectedToCompile() throws IOException {
        return true;
    }

    /** A value that changes whenever something that does not report writes to the cache; 0 if nothing has. */
    default long lastUnreportedWrite(Path cache) throws IOException {
        return 0;
    }

    /** Once the compiling is over, makes publishable what cannot be published as it was written. */
    default void pack(Path cache) throws IOException {}

    /** Whether a file or folder in the cache is finished, sound, and of use to another node. */
    default boolean isPublishable(Path path) {
        return true;
    }

    /** Tries what may be broken on this node, for {@code doctor}, and gives each trial that long. */
    default List<Finding> examine(Optional<Duration> timeout) throws IOException {
        return List.of();
    }

    /** The original of the folder that a staged project stands for. */
    Path projectRoot();

    /** @throws IOException with the reason, if it cannot be staged */
    Bundle projectBundle() throws IOException;

    /** @throws IOException with the reason, if it cannot be staged */
    Bundle runtimeBundle() throws IOException;

    /** This toolchain on a node that has those copies. Its sources and software are still the originals. */
    Toolchain on(Staging staging);

    /** How to start the command once the cache in {@code folder} is ready. */
    Launch launch(Path folder) throws IOException;
}
