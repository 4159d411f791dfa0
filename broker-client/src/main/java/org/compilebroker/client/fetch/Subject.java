package org.compilebroker.client.fetch;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.node.Log;
import org.compilebroker.client.node.Room;
import org.compilebroker.key.Inputs;
import org.compilebroker.key.Key;
import org.compilebroker.key.KeyParts;

/** What a fetch is for: compiled code, a staged project or a staged runtime. They differ in key and builder alone. */
sealed interface Subject permits Project, Stage {
    /** What people call its recipe. */
    String name();

    /** What made it, for people. */
    String kind() throws IOException;

    Inputs inputs() throws IOException;

    Key key() throws IOException;

    boolean hasBuild();

    /** Fills the folder's cache. */
    void build(CacheFolder folder, Room room, Log log) throws IOException;

    /** Looks again, after a build. The parts are returned only if they still make {@link #key}. */
    Optional<KeyParts> confirmedParts() throws IOException;

    /** Whether a program adds independent files to it, which the broker unites. */
    default boolean grows() {
        return false;
    }

    /** Whether its runtime refuses code that is not for this node, and compiles anew. */
    default boolean checksItsOwnCode() {
        return false;
    }

    /** Whether it is right only at the path where it was built. */
    default boolean bakesItsPath() {
        return false;
    }

    /** Puts what the cache needs, and what is not part of the artifact, into the node's {@code folder}. */
    default void equip(Path folder) throws IOException {}

    default boolean isPublishable(Path path) {
        return true;
    }
}
