package org.compilebroker.client.fetch;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.node.Log;
import org.compilebroker.client.node.Room;
import org.compilebroker.client.recipe.Recipe;
import org.compilebroker.client.recipe.RecipeException;
import org.compilebroker.client.runtime.Part;
import org.compilebroker.client.runtime.Toolchain;
import org.compilebroker.key.Architecture;
import org.compilebroker.key.Digest;
import org.compilebroker.key.Inputs;
import org.compilebroker.key.Key;
import org.compilebroker.key.KeyParts;
import org.compilebroker.key.Section;
import org.jspecify.annotations.Nullable;

/** A project or a runtime as an artifact. Its build is a copy, so one serves every architecture. */
final class Stage implements Subject {
    private static final Architecture ANY = Architecture.of("any", "any", "any", List.of());
    private static final Section NO_SOFTWARE = Section.of(Map.of());

    private final Part part;
    private final Recipe recipe;
    private final Toolchain toolchain;
    private @Nullable Digest digest;
    private @Nullable Snapshot snapshot;

    /** @param exported the digest that {@code env} found for this job */
    Stage(Part part, Recipe recipe, Toolchain toolchain, Optional<Digest> exported) {
        this.part = part;
        this.recipe = recipe;
        this.toolchain = toolchain;
        this.digest = exported.orElse(null);
    }

    Part part() {
        return part;
    }

    @Override
    public String name() {
        return recipe.name();
    }

    @Override
    public String kind() {
        return "staged " + part.word();
    }

    @Override
    public Inputs inputs() throws IOException {
        if (digest == null) {
            digest = currentDigest();
        }
        return new Inputs(NO_SOFTWARE.digest(), digest, settings());
    }

    /** Empty if it cannot be staged, which a fetch explains. */
    Optional<Digest> tryCurrentDigest() throws RecipeException {
        try {
            return Optional.of(currentDigest());
        } catch (RecipeException e) {
            throw e;
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** Of the originals as they are now, whatever {@code env} exported. */
    private Digest currentDigest() throws IOException {
        return snapshot().identity().digest();
    }

    boolean hasLookedAtTheOriginals() {
        return snapshot != null;
    }

    @Override
    public Key key() throws IOException {
        return Key.of(ANY, inputs());
    }

    @Override
    public boolean hasBuild() {
        return true;
    }

    @Override
    public void build(CacheFolder folder, Room room, Log log) throws IOException {
        if (!currentDigest().equals(inputs().sources())) {
            throw new IOException("it has changed since 'broker-client env'.");
        }
        room.make("it", snapshot().bytes(), folder);
        log.progress("copying the " + part.word());
        snapshot().copyTo(folder.cache());
    }

    @Override
    public Optional<KeyParts> confirmedParts() throws IOException {
        KeyParts parts = new KeyParts(ANY, NO_SOFTWARE, takeSnapshot().identity(), settings());
        return parts.key().equals(key()) ? Optional.of(parts) : Optional.empty();
    }

    private Section settings() {
        return Section.of(Map.of("stage", part.word()));
    }

    private Snapshot snapshot() throws IOException {
        if (snapshot == null) {
            snapshot = takeSnapshot();
        }
        return snapshot;
    }

    private Snapshot takeSnapshot() throws IOException {
        return Snapshot.of(part, part == Part.PROJECT ? toolchain.projectBundle() : toolchain.runtimeBundle());
    }
}
