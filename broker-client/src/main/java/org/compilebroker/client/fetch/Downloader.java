package org.compilebroker.client.fetch;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.compilebroker.client.artifact.Entry;
import org.compilebroker.client.artifact.Manifest;
import org.compilebroker.client.artifact.Restorer;
import org.compilebroker.client.artifact.Tree;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.node.CacheFolder.State;
import org.compilebroker.client.node.Log;
import org.compilebroker.client.node.Room;
import org.compilebroker.client.protocol.ArtifactRef;
import org.compilebroker.client.remote.RemoteBroker;

/** Brings an artifact into a cache folder whose lock is held: verified beside it, then renamed into place.
 *
 * @param what the artifact, as the subject of a message
 */
record Downloader(RemoteBroker broker, Room room, String what, Log log) {
    static Manifest manifestOf(ArtifactRef artifact, RemoteBroker broker) throws IOException {
        return Restorer.manifest(artifact.manifest(), broker::getChunk);
    }

    void replace(CacheFolder folder, Manifest manifest) throws IOException {
        folder.replaceWith(restoreBeside(folder, manifest));
        folder.record(State.PUBLISHED, manifest.entries());
    }

    /** Adds the files that the cache lacks, one at a time, as programs may be using it. False if there were none. */
    boolean complete(CacheFolder folder, Manifest manifest) throws IOException {
        List<Entry> missing = new ArrayList<>();
        for (Entry entry : manifest.entries()) {
            if (!Files.exists(folder.cache().resolve(entry.path()), NOFOLLOW_LINKS)) {
                missing.add(entry);
            }
        }
        if (!missing.isEmpty()) {
            Files.createDirectories(folder.cache());
            Path staging = restoreBeside(folder, manifest);
            for (Entry entry : missing) {
                // A folder has brought its entries along.
                if (Files.exists(staging.resolve(entry.path()), NOFOLLOW_LINKS)) {
                    Files.move(staging.resolve(entry.path()), folder.cache().resolve(entry.path()), ATOMIC_MOVE);
                }
            }
            Tree.delete(staging);
        }
        if (!missing.isEmpty() || folder.state() != State.PUBLISHED) {
            // Scanned, because a file that was compiled here may differ in size from its namesake in the manifest.
            Set<String> paths = manifest.paths();
            Path cache = Files.createDirectories(folder.cache());
            folder.record(
                    State.PUBLISHED,
                    Tree.scan(
                            cache, file -> paths.contains(cache.relativize(file).toString())));
        }
        return !missing.isEmpty();
    }

    private Path restoreBeside(CacheFolder folder, Manifest manifest) throws IOException {
        Path staging = folder.staging();
        long bytes = 0;
        for (Entry entry : manifest.entries()) {
            bytes += Room.onDisk(entry instanceof Entry.File file ? file.size() : 0);
        }
        room.make(what, bytes, folder);
        Meter meter = new Meter(log, "downloading");
        try {
            Restorer.restore(
                    manifest,
                    id -> {
                        byte[] chunk = broker.getChunk(id);
                        meter.add(chunk);
                        return chunk;
                    },
                    staging);
            return staging;
        } catch (IOException e) {
            Tree.delete(staging);
            throw e;
        }
    }
}
