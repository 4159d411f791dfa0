package org.compilebroker.client.cache;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.compilebroker.client.artifact.Tree;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.node.CacheFolder.State;
import org.compilebroker.client.node.DiskSpace;
import org.compilebroker.client.node.FolderLock;
import org.compilebroker.client.node.LocalRoot;
import org.compilebroker.client.node.Log;
import org.compilebroker.client.protocol.Units;
import org.compilebroker.client.remote.BrokerException;
import org.compilebroker.client.runtime.Identity;
import org.jspecify.annotations.Nullable;

/** Chooses the folder of a {@link Cacheable} on this node, and lends it out for one change at a time. */
public final class LocalCache {
    /** Even with no wish to wait for a build, a restore that is under way is worth waiting for. */
    private static final Duration MIN_PATIENCE = Duration.ofSeconds(10);

    private static final Duration UNANNOUNCED = Duration.ofSeconds(5);

    public interface Change<T> {
        T apply(CacheFolder folder) throws IOException;
    }

    private final Cacheable wanted;
    private final LocalRoot root;
    private final DiskSpace space;
    private final FolderUsers users;
    private final Duration patience;
    private final Log log;
    private CacheFolder folder;
    private @Nullable FolderLock held;
    private boolean isSettled;

    public LocalCache(Cacheable wanted, LocalRoot root, DiskSpace space, FolderUsers users, Duration patience, Log log)
            throws IOException {
        this.wanted = wanted;
        this.root = root;
        this.space = space;
        this.users = users;
        this.patience = Collections.max(List.of(patience, MIN_PATIENCE));
        this.log = log;
        this.folder = new CacheFolder(root.folderFor(wanted.inputs()), wanted.key());
        if (folder.belongsToAnotherKey() && users.isInUse(folder.folder())) {
            giveWay();
        }
    }

    /** Whether a change would replace what a running program uses. The path that a job has exported is still mended. */
    private boolean isTaken() throws IOException {
        if (isAwaited()) {
            return false;
        }
        boolean isReplaced = folder.belongsToAnotherKey()
                || (!wanted.isMergeable()
                        && !users.isExported(folder)
                        && !folder.state().isWhole()
                        && !Tree.children(folder.cache()).isEmpty());
        return isReplaced && users.isInUse(folder.folder());
    }

    /** Whether the only programs on it are waiting for it to be filled. */
    private boolean isAwaited() throws IOException {
        return folder.isHalfMade() && !folder.belongsToAnotherKey() && (isSettled || hasNoFiles());
    }

    private boolean hasNoFiles() throws IOException {
        for (Path child : Tree.children(folder.cache())) {
            if (!Files.isDirectory(child) || !Tree.children(child).isEmpty()) {
                return false;
            }
        }
        return true;
    }

    private void giveWay() throws IOException {
        if (isSettled) {
            throw new IOException("another job on this node is using " + folder.cache() + ".");
        }
        if (users.isExported(folder) && !wanted.has(Identity.Trait.CHECKS_ITS_CODE)) {
            throw new IOException("another job or step on this node is using " + folder.cache()
                    + " for another architecture.\n" + "Use 'broker-client run' with no 'env', or give each its own "
                    + LocalRoot.VARIABLE + ".");
        }
        folder = isStandIn() ? root.privateBeside(folder) : root.beside(folder);
    }

    /** Reserves a folder that needs no change. False if another has taken it since it was looked at. */
    public boolean reserve() throws IOException {
        try {
            held = tryLock(UNANNOUNCED).orElse(null);
            if (held == null || !Files.exists(folder.recordFile()) || folder.belongsToAnotherKey()) {
                return false;
            }
            wanted.equip(folder.folder());
            users.reserve(folder, root.clock());
            return true;
        } finally {
            unlock();
        }
    }

    /**
     * Makes the folder fit for a program to start on before it is filled, and keeps to that folder from then on. False if
     * it needs mending, or another process has it.
     */
    public boolean settle() throws IOException {
        try {
            root.reclaim();
            held = tryLock(Duration.ZERO).orElse(null);
            if (held == null || isStandIn() || space.isFull() || folder.belongsToAnotherKey() || isTaken()) {
                return false;
            }
            State state = folder.state();
            if (!wanted.isMergeable() && !state.isWhole()) {
                if (!hasNoFiles()) {
                    return false;
                }
                folder.record(State.SPOILT, List.of());
            } else if (state == State.SPOILT) {
                return false;
            } else if (state == State.OPEN) {
                folder.record(State.OPEN, List.of());
            }
            wanted.equip(folder.folder());
            users.reserve(folder, root.clock());
            isSettled = true;
            return true;
        } finally {
            unlock();
        }
    }

    public CacheFolder folder() {
        return folder;
    }

    /** Whether the folder is not the one that other nodes use. */
    public boolean isStandIn() {
        return !folder.folder().equals(root.folderFor(wanted.inputs()));
    }

    /** Under the lock, in a folder that holds no other key's code. Afterwards it has what the runtime needs. */
    public <T> T change(Change<T> change) throws IOException {
        try {
            root.reclaim();
            for (held = lock(); isTaken(); held = lock()) {
                unlock();
                giveWay();
            }
            space.makeRoomForARecord(folder);
            if (folder.belongsToAnotherKey()) {
                folder.wipe();
                users.reserve(folder, root.clock());
            }
            T result = change.apply(folder);
            wanted.equip(folder.folder());
            users.reserve(folder, root.clock());
            return result;
        } catch (BrokerException | BuildFailedException e) {
            throw e; // The disk that these blame is another.
        } catch (IOException e) {
            throw DiskSpace.isBlamedIn(Log.reasonOf(e)) ? space.ranOutFor("the cache") : e;
        } finally {
            unlock();
        }
    }

    /** During a change: runs the build. It leaves the folder recorded as spoilt, and returns the time that it took. */
    public Duration build(Seed seed) throws IOException {
        return new CheckedBuild(wanted, this, space, root.clock(), log).run(seed);
    }

    /** During a change that has written a record: whether a cleaner has been at work. If so, it locks anew. */
    boolean wasDisturbed() throws IOException {
        if (held != null && held.isHeld() && Files.exists(folder.recordFile())) {
            return false;
        }
        unlock();
        root.reclaim();
        held = tryLock(patience).orElseThrow(this::stillFilling);
        return true;
    }

    private IOException stillFilling() {
        return new IOException("another process is still filling " + folder.cache() + ".");
    }

    private Optional<FolderLock> tryLock(Duration limit) throws IOException {
        return FolderLock.acquire(folder.folder(), limit, root.clock());
    }

    private void unlock() throws IOException {
        if (held != null) {
            held.close();
            held = null;
        }
    }

    private FolderLock lock() throws IOException {
        Optional<FolderLock> lock = tryLock(UNANNOUNCED);
        if (lock.isEmpty()) {
            log.say("waiting up to " + Units.format(patience) + " for another process that is filling " + folder.cache()
                    + ".");
            lock = tryLock(patience.minus(UNANNOUNCED));
        }
        if (lock.isEmpty() && isSettled) {
            throw stillFilling();
        }
        while (lock.isEmpty()) {
            folder = root.privateBeside(folder);
            log.say("it has not finished, so this process uses " + folder.cache() + ".");
            lock = tryLock(Duration.ZERO);
        }
        return lock.get();
    }
}
