package org.compilebroker.client.publish;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.compilebroker.client.artifact.TreeItem;
import org.compilebroker.client.cache.BuildFailedException;
import org.compilebroker.client.cache.Cacheable;
import org.compilebroker.client.cache.EntryRecord;
import org.compilebroker.client.protocol.ArtifactRef;
import org.compilebroker.client.protocol.Claim;
import org.compilebroker.client.protocol.Offer;
import org.compilebroker.client.remote.ClaimWaiter;
import org.compilebroker.client.remote.HeldLease;
import org.compilebroker.client.remote.RemoteBroker;
import org.compilebroker.client.remote.RemoteEntries;
import org.compilebroker.client.transfer.Uploader;
import org.compilebroker.key.Digest;
import org.compilebroker.key.KeyParts;

/** Publishes a tree that something other than the recipe's build has filled: the user, or the user's program. */
public record Publisher(Cacheable code, Uploader uploader) {
    public enum Result {
        /** It is the key's first generation. */
        PUBLISHED,
        /** Its new files were united with the artifact. */
        EXTENDED,
        /** The broker has an artifact already, and keeps it as it is. */
        PRESENT,
        /** Another still holds the lease. */
        HELD,
        /** The sources are no longer those of the key. */
        OUTDATED
    }

    public boolean findsAnythingIn(Path tree) throws IOException {
        return !uploader.scan(tree).isEmpty();
    }

    /** After a crash, so that no other project, and no later edit of this one, loads the same code. */
    public void withdrawEntriesOf(Path tree) throws IOException {
        RemoteEntries entries = uploader.broker().entries();
        List<Digest> keys = EntryRecord.among(uploader.scan(tree), tree).stream()
                .map(EntryRecord::key)
                .toList();
        keys.forEach(uploader.entries()::skip);
        if (entries.areServed()) {
            entries.remove(keys);
        }
    }

    public Result publish(Path tree, Duration patience) throws IOException {
        RemoteBroker broker = uploader.broker();
        Claim claim = new ClaimWaiter(broker, code.key(), uploader.log()).settle(Offer.BUILD, patience);
        if (claim instanceof Claim.Granted granted) {
            return commit(HeldLease.keep(broker, code.key(), Offer.BUILD, granted.lease()), tree);
        }
        if (claim instanceof Claim.Failed failed) {
            throw BuildFailedException.elsewhere(failed.host(), failed.logTail());
        }
        return claim instanceof Claim.Hit hit ? extend(hit.artifact(), tree) : Result.HELD;
    }

    /** Ends the lease, whatever happens. */
    private Result commit(HeldLease lease, Path tree) throws IOException {
        try (lease) {
            Optional<KeyParts> parts = code.confirmedParts();
            if (parts.isEmpty()) {
                return Result.OUTDATED;
            }
            List<TreeItem> items = uploader.scan(tree);
            return uploader.commit(lease, parts.get(), tree, items, Duration.ZERO) ? Result.PUBLISHED : Result.HELD;
        }
    }

    private Result extend(ArtifactRef artifact, Path tree) throws IOException {
        if (!artifact.extensible()) {
            return Result.PRESENT;
        }
        if (code.confirmedParts().isEmpty()) {
            return Result.OUTDATED;
        }
        return uploader.extend(artifact, uploader.broker().manifestOf(artifact), tree) > 0
                ? Result.EXTENDED
                : Result.PRESENT;
    }
}
