package org.compilebroker.client.transfer;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.compilebroker.client.artifact.DamagedArtifactException;
import org.compilebroker.client.artifact.Manifest;
import org.compilebroker.client.artifact.Restorer;
import org.compilebroker.client.artifact.Tree;
import org.compilebroker.client.artifact.TreeItem;
import org.compilebroker.client.artifact.VerifiedChunks;
import org.compilebroker.client.cache.Cacheable;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.node.CacheFolder.State;
import org.compilebroker.client.node.DiskSpace;
import org.compilebroker.client.node.Log;

/**
 * Brings an artifact into a cache folder whose lock is held, whatever a crash or a cleaner has left there. Its files are
 * verified beside the cache, and then renamed into place.
 */
public record Installer(Cacheable wanted, CacheFolder folder, VerifiedChunks chunks, DiskSpace space, Log log) {
    /**
     * Returns false if the folder had it all.
     *
     * @throws DamagedArtifactException also if this node cannot write it, as with a name that is too long here
     */
    public boolean install(Manifest manifest) throws IOException {
        try {
            return wanted.isMergeable() ? complete(manifest) : replace(manifest);
        } catch (InvalidPathException e) {
            throw new DamagedArtifactException("one of its names cannot be a path", e);
        } catch (FileSystemException e) {
            if (DiskSpace.isBlamedIn(Log.reasonOf(e))) {
                throw e;
            }
            String reason = e.getReason() == null ? e.getClass().getSimpleName() : e.getReason();
            throw new DamagedArtifactException("this node cannot write it (" + reason + ")", e);
        }
    }

    private boolean replace(Manifest manifest) throws IOException {
        if (folder.state().isWhole()) {
            return false;
        }
        if (folder.isHalfMade()) {
            folder.wipe(); // It may be what fills the disk.
        }
        folder.replaceWith(restoreBeside(manifest));
        folder.record(State.PUBLISHED, manifest.items());
        return true;
    }

    /** Adds the files that the cache lacks, one at a time, as programs may be using it. False if there were none. */
    private boolean complete(Manifest manifest) throws IOException {
        dropMisfits(manifest);
        Set<String> missing = new LinkedHashSet<>();
        for (TreeItem entry : manifest.items()) {
            if (!Files.exists(folder.cache().resolve(entry.path()), NOFOLLOW_LINKS)) {
                missing.add(entry.path());
            }
        }
        if (!missing.isEmpty()) {
            Files.createDirectories(folder.cache());
            Path incoming = restoreBeside(manifest.narrowedTo(missing));
            for (String path : missing) {
                // A folder has brought its entries along.
                if (Files.exists(incoming.resolve(path), NOFOLLOW_LINKS)) {
                    Files.move(incoming.resolve(path), folder.cache().resolve(path), ATOMIC_MOVE);
                }
            }
            Tree.delete(incoming);
        }
        if (!missing.isEmpty() || folder.state() != State.PUBLISHED) {
            // Scanned, because a file that was compiled here may differ in size from its namesake in the manifest.
            Set<String> paths = manifest.paths();
            Path cache = Files.createDirectories(folder.cache());
            List<TreeItem> present = Tree.scan(
                    cache, file -> paths.contains(cache.relativize(file).toString()));
            folder.record(State.PUBLISHED, present);
        }
        return !missing.isEmpty();
    }

    /** Such as a file that was cut, or a symlink where a folder belongs, through which its files would be written. */
    private void dropMisfits(Manifest manifest) throws IOException {
        for (TreeItem entry : manifest.items()) {
            Path path = folder.cache().resolve(entry.path());
            if (Files.exists(path, NOFOLLOW_LINKS) && !fits(entry, path)) {
                Tree.delete(path);
            }
        }
    }

    private boolean fits(TreeItem entry, Path path) {
        if (entry instanceof TreeItem.File file) {
            // One that was compiled here may differ in size from its namesake.
            return path.toFile().length() == file.size() || wanted.collector().isPublishable(path);
        }
        return entry instanceof TreeItem.Link || Files.isDirectory(path, NOFOLLOW_LINKS);
    }

    private Path restoreBeside(Manifest manifest) throws IOException {
        Path incoming = folder.incoming();
        long bytes = 0;
        for (TreeItem entry : manifest.items()) {
            bytes += DiskSpace.onDisk(entry instanceof TreeItem.File file ? file.size() : 0);
        }
        try {
            makeRoom(bytes);
            chunks.tell(log.meter("downloading"));
            Restorer.restore(manifest, chunks, incoming);
            return incoming;
        } catch (IOException e) {
            Tree.delete(incoming);
            throw e;
        }
    }

    /** What a killed restore has left is worth keeping only while there is room beside it. */
    private void makeRoom(long bytes) throws IOException {
        String what = wanted.isACopy() ? "it" : "the compiled code";
        try {
            space.makeRoom(what, bytes, folder);
        } catch (DiskSpace.FullException e) {
            for (Path left : Tree.children(folder.incoming())) {
                Tree.delete(left);
            }
            space.makeRoom(what, bytes, folder);
        }
    }
}
