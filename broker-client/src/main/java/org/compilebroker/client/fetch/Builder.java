package org.compilebroker.client.fetch;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.compilebroker.client.artifact.Tree;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.node.CacheFolder.State;
import org.compilebroker.client.node.Log;
import org.compilebroker.client.node.Room;
import org.jspecify.annotations.Nullable;

/**
 * Runs a subject's build, and once more if a cleaner or a full disk has got in its way. A build's status does not show
 * that: many exit 0 with a file missing or cut, and every node would then restore it.
 */
record Builder(Subject subject, Shelf shelf, Room room, Log log) {
    /** Leaves the folder recorded as spoilt, until it is sealed. Returns the time that the build took. */
    Duration build(CacheFolder folder) throws IOException {
        for (boolean mayRepeat = true; ; mayRepeat = false) {
            long start = System.nanoTime();
            BuildFailedException failure = attempt(folder);
            Duration took = Duration.ofNanos(System.nanoTime() - start);
            if (shelf.wasDisturbed()) {
                String cause = "something deleted files in " + folder.folder().getParent() + " during the build";
                if (!mayRepeat) {
                    throw new IOException(cause + ", twice.\nSet COMPILE_BROKER_LOCAL to a folder that it spares.");
                }
                if (folder.state().isWhole()) {
                    return took; // Another process took the lock that was lost, and has filled it.
                }
                log.say(cause + ", so it runs again.");
                continue;
            }
            // Files that a program adds are checked one by one, so those that did fit are good.
            boolean full = room.isFull() && (failure != null || !subject.grows());
            if (full) {
                Tree.delete(folder.cache());
            }
            if ((full || (failure != null && Room.isBlamedIn(failure.logTail()))) && mayRepeat && room.makeAll()) {
                log.say("the build ran out of space, so this node's unused caches are deleted and it runs again.");
            } else if (full) {
                throw room.ranOutFor("the build");
            } else if (failure != null) {
                throw failure;
            } else {
                return took;
            }
        }
    }

    private @Nullable BuildFailedException attempt(CacheFolder folder) throws IOException {
        if (subject.grows()) {
            folder.record(State.SPOILT, List.of());
        } else {
            folder.wipe();
        }
        try {
            subject.build(folder, room, log);
            return null;
        } catch (BuildFailedException e) {
            return e;
        }
    }
}
