package org.compilebroker.client.fetch;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.node.FolderLock;
import org.compilebroker.client.node.LocalRoot;
import org.compilebroker.client.node.Log;
import org.compilebroker.client.protocol.Units;

/** Chooses a project's cache folder on this node, and lends it out for one change at a time. */
final class Shelf {
    /** Even with no wish to wait for a build, a restore that is under way is worth waiting for. */
    private static final Duration MIN_PATIENCE = Duration.ofSeconds(10);

    private static final Duration UNANNOUNCED = Duration.ofSeconds(5);

    interface Change<T> {
        T apply(CacheFolder folder) throws IOException;
    }

    private final Project project;
    private final LocalRoot root;
    private final Duration patience;
    private final Log log;
    private CacheFolder folder;

    Shelf(Project project, LocalRoot root, Duration patience, Log log) throws IOException {
        this.project = project;
        this.root = root;
        this.patience = patience.compareTo(MIN_PATIENCE) < 0 ? MIN_PATIENCE : patience;
        this.log = log;
        this.folder = new CacheFolder(root.folderFor(project.inputs()), project.key());
        // A job that has exported the path reads nothing else, so there the other key's code must go.
        if (folder.belongsToAnotherKey() && !isExported() && root.isInUse(folder)) {
            folder = root.beside(folder);
        }
    }

    CacheFolder folder() {
        return folder;
    }

    private boolean isExported() {
        return project.environment()
                .get(CacheFolder.VARIABLE)
                .equals(Optional.of(folder.cache().toString()));
    }

    /** Under the lock, in a folder that holds no other key's code and has what the runtime needs. */
    <T> T change(Change<T> change) throws IOException {
        FolderLock lock = lock();
        try {
            if (folder.belongsToAnotherKey()) {
                folder.wipe();
            }
            project.toolchain().equip(folder.folder());
            return change.apply(folder);
        } finally {
            lock.close();
        }
    }

    private FolderLock lock() throws IOException {
        Optional<FolderLock> lock = FolderLock.acquire(folder.folder(), UNANNOUNCED);
        if (lock.isEmpty()) {
            log.say("waiting up to " + Units.format(patience) + " for another process that is filling " + folder.cache()
                    + ".");
            lock = FolderLock.acquire(folder.folder(), patience.minus(UNANNOUNCED));
        }
        while (lock.isEmpty()) {
            folder = root.privateBeside(folder);
            log.say("it has not finished, so this process uses " + folder.cache() + ".");
            lock = FolderLock.acquire(folder.folder(), Duration.ZERO);
        }
        return lock.get();
    }
}
