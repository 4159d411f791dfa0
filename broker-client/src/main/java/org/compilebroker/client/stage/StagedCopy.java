package org.compilebroker.client.stage;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.compilebroker.client.cache.Cacheable;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.node.DiskSpace;
import org.compilebroker.client.node.Log;
import org.compilebroker.client.protocol.Purpose;
import org.compilebroker.client.runtime.Bundle;
import org.compilebroker.client.runtime.Part;
import org.compilebroker.client.runtime.RunFolder;
import org.compilebroker.key.Architecture;
import org.compilebroker.key.Digest;
import org.compilebroker.key.Inputs;
import org.compilebroker.key.Key;
import org.compilebroker.key.KeyParts;
import org.compilebroker.key.Section;

/**
 * A project or a runtime as an artifact. Its build is a copy, so one serves every architecture.
 *
 * @param snapshot empty if the digest is one that {@code env} exported for this job
 */
public record StagedCopy(Part part, String recipe, Originals originals, Digest digest, Optional<Snapshot> snapshot)
        implements Cacheable {
    static final Architecture ANY = Architecture.of("any", "any", "any", List.of());
    static final Section NO_SOFTWARE = Section.of(Map.of());

    /** Looks at them afresh at each call. */
    public interface Originals {
        Bundle bundle() throws IOException;
    }

    /** @throws IOException with the reason, if it cannot be staged */
    public static StagedCopy of(Part part, String recipe, Originals originals, Optional<Digest> exported)
            throws IOException {
        if (exported.isPresent()) {
            return new StagedCopy(part, recipe, originals, exported.get(), Optional.empty());
        }
        Snapshot now = Snapshot.of(part, originals.bundle());
        return new StagedCopy(part, recipe, originals, now.identity().digest(), Optional.of(now));
    }

    @Override
    public Purpose purpose() {
        return new Purpose(recipe, "staged " + part.word(), ANY.id());
    }

    @Override
    public Inputs inputs() {
        return new Inputs(NO_SOFTWARE.digest(), digest, settings());
    }

    @Override
    public Key key() {
        return Key.of(ANY, inputs());
    }

    @Override
    public boolean hasBuild() {
        return true;
    }

    @Override
    public boolean isACopy() {
        return true;
    }

    @Override
    public void build(CacheFolder folder, DiskSpace space, Log log) throws IOException {
        Snapshot now = snapshot.isPresent() ? snapshot.get() : Snapshot.of(part, originals.bundle());
        if (!now.identity().digest().equals(digest)) {
            throw new IOException("it has changed since 'broker-client env'.");
        }
        space.makeRoom("it", now.bytes(), folder);
        log.progress("copying the " + part.word());
        // An upgrade has brought these. Once they are on the list, a change in them makes a new copy too.
        new RunFolder(folder.folder()).addOpened(now.copyTo(folder.cache()));
    }

    @Override
    public Optional<KeyParts> confirmedParts() throws IOException {
        KeyParts parts = new KeyParts(
                ANY, NO_SOFTWARE, Snapshot.of(part, originals.bundle()).identity(), settings());
        return parts.key().equals(key()) ? Optional.of(parts) : Optional.empty();
    }

    private Section settings() {
        return Section.of(Map.of("stage", part.word()));
    }
}
