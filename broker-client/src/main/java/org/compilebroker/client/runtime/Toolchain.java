package org.compilebroker.client.runtime;

import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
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

    /** The sources of a recipe that lists none. */
    Sources defaultSources() throws IOException;

    /** Whether a search of the listed sources passes over this file or folder. */
    default boolean skips(Path path) {
        return false;
    }

    /** Looked up afresh at each call, which may be slow. */
    default Software software() throws IOException {
        return Software.NONE;
    }

    /** Why the command, as it is written, can share nothing. */
    default Optional<String> obstacle() {
        return Optional.empty();
    }

    /** Quick to find, and different wherever {@link #software} or {@link #defaultSources} would look elsewhere. */
    default String identity() {
        return "";
    }

    /** The runtime's own settings that shape code. */
    default Map<String, String> settings() throws IOException {
        return Map.of();
    }

    /** What this node adds to its architecture. */
    default Map<String, String> additions() {
        return Map.of();
    }

    /** How many of the command's first words the answers here depend on. */
    default int commandWordsRead() {
        return 0;
    }

    /** Puts what the runtime needs beside the cache, in the node's {@code folder}. */
    default void equip(Path folder) throws IOException {}

    /** The variables that make the runtime use the cache in {@code folder}. */
    default Map<String, String> exports(Path folder) {
        return Map.of();
    }

    /** The variables that make one run report to {@code activity}. */
    default Map<String, String> exports(Activity activity) {
        return Map.of();
    }

    /** Whether a file or folder in the cache is finished, sound, and of use to another node. */
    default boolean isPublishable(Path path) {
        return true;
    }
}
