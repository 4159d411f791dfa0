package org.compilebroker.client.fetch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import org.compilebroker.client.artifact.Entry;
import org.compilebroker.client.artifact.Manifest;
import org.compilebroker.client.artifact.Packer;
import org.compilebroker.client.artifact.Tree;
import org.compilebroker.client.node.Log;
import org.compilebroker.client.protocol.ArtifactRef;
import org.compilebroker.client.protocol.Commit;
import org.compilebroker.client.protocol.Provenance;
import org.compilebroker.client.remote.HeldLease;
import org.compilebroker.client.remote.RemoteBroker;
import org.compilebroker.key.Digest;
import org.compilebroker.key.KeyParts;

/** Sends a tree to the broker under a subject's key: as its first generation, or to be united with a later one. */
record Uploader(RemoteBroker broker, Subject subject, Log log) {
    List<Entry> scan(Path tree) throws IOException {
        return Tree.scan(tree, subject::isPublishable);
    }

    /** Empty if the lease has passed to another. */
    Optional<ArtifactRef> commit(HeldLease lease, KeyParts parts, Path tree, List<Entry> entries, Duration buildTime)
            throws IOException {
        Digest manifest = upload(tree, entries);
        Provenance provenance = new Provenance(
                subject.name(),
                subject.kind(),
                parts.architecture().id(),
                broker.claimant().host(),
                buildTime);
        boolean mergeable = subject.grows();
        return lease.commit(token -> new Commit(token, manifest, mergeable, provenance, parts.sections()));
    }

    /** Sends the files that {@code artifact} lacks, and returns how many there were. */
    int extend(ArtifactRef artifact, Manifest known, Path tree) throws IOException {
        if (!artifact.extensible()) {
            return 0;
        }
        Set<String> paths = known.paths();
        List<Entry> added = Tree.scan(
                tree,
                file -> (!paths.contains(tree.relativize(file).toString()) || Files.isDirectory(file))
                        && subject.isPublishable(file));
        int files = Manifest.filesOf(added).size();
        if (files > 0 && !broker.extend(subject.key(), upload(tree, added)).extensible()) {
            log.say(subject.key().abbreviated() + " has reached its cap, so nothing more is added to it.\n"
                    + "Some function is probably compiled anew in every run. To start again: broker-client remove "
                    + subject.key().abbreviated());
        }
        return files;
    }

    private Digest upload(Path tree, List<Entry> entries) throws IOException {
        long contentBytes =
                Manifest.filesOf(entries).stream().mapToLong(Entry.File::size).sum();
        broker.checkRoom(contentBytes, () -> {
            LongAdder storedBytes = new LongAdder();
            Packer.pack(tree, entries, chunk -> storedBytes.add(chunk.stored().length));
            return storedBytes.sum();
        });
        Meter meter = new Meter(log, "uploading");
        return Packer.pack(tree, entries, chunk -> {
                    broker.putChunk(chunk);
                    meter.add(chunk.stored());
                })
                .id();
    }
}
