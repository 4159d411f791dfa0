package org.compilebroker.client.stage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.compilebroker.client.artifact.Tree;
import org.compilebroker.client.cache.Cacheable;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.node.DiskSpace;
import org.compilebroker.client.node.LocalRoot;
import org.compilebroker.client.node.Log;
import org.compilebroker.client.protocol.Purpose;
import org.compilebroker.client.runtime.Collector;
import org.compilebroker.client.runtime.SparseRuntime;
import org.compilebroker.key.Digest;
import org.compilebroker.key.Inputs;
import org.compilebroker.key.Key;
import org.compilebroker.key.KeyParts;
import org.compilebroker.key.Section;

/**
 * The names that a project's programs have opened in a {@link SparseRuntime}. Each run that finds new ones adds a file of
 * them, so the list is an artifact that the broker unites. It only says what is worth copying, so it cannot be wrong.
 */
public record UsedFiles(String recipe, SparseRuntime runtime, LocalRoot root) implements Cacheable {
    private static final Pattern FILE_NAME = Pattern.compile("[0-9a-f]{64}");

    /** Brings this node's list up to the broker's, if it can. */
    public interface Update {
        Update NONE = list -> {};

        void apply(UsedFiles list) throws IOException;
    }

    /** What to copy. The list is updated and read once, when that is first asked. */
    public StagedCopy.Originals originals(Update update) {
        List<Set<String>> read = new ArrayList<>();
        return () -> {
            if (read.isEmpty()) {
                update.apply(this);
                read.add(names());
            }
            return runtime.bundle(read.get(0));
        };
    }

    /** Adds to this node's list what a run has opened, and returns how many names were new. */
    public int add(Set<String> opened) throws IOException {
        Set<String> added = new TreeSet<>(runtime.namesFor(opened));
        added.removeAll(names());
        if (!added.isEmpty()) {
            String text = String.join("\n", added);
            Path folder = Files.createDirectories(folder().cache());
            Path partial = Files.writeString(Files.createTempFile(folder, "", ".tmp"), text);
            Files.move(partial, folder.resolve(Digest.of(text).toString()), ATOMIC_MOVE);
        }
        return added.size();
    }

    private Set<String> names() throws IOException {
        Set<String> names = new HashSet<>();
        for (Path file : Tree.children(folder().cache())) {
            if (isPartOfIt(file)) {
                names.addAll(List.of(new String(Files.readAllBytes(file), UTF_8).split("\n", -1)));
            }
        }
        return names;
    }

    private static boolean isPartOfIt(Path file) {
        return FILE_NAME.matcher(file.getFileName().toString()).matches();
    }

    public CacheFolder folder() {
        return new CacheFolder(root.folderFor(inputs()), key());
    }

    @Override
    public Purpose purpose() {
        return new Purpose(recipe, "list of used files", StagedCopy.ANY.id());
    }

    @Override
    public Inputs inputs() {
        return new Inputs(StagedCopy.NO_SOFTWARE.digest(), StagedCopy.NO_SOFTWARE.digest(), settings());
    }

    private Section settings() {
        return Section.of(Map.of("stage", "used files", "project", recipe, "runtime at", runtime.place()));
    }

    @Override
    public Key key() {
        return Key.of(StagedCopy.ANY, inputs());
    }

    @Override
    public Optional<KeyParts> confirmedParts() {
        return Optional.of(new KeyParts(StagedCopy.ANY, StagedCopy.NO_SOFTWARE, StagedCopy.NO_SOFTWARE, settings()));
    }

    @Override
    public boolean hasBuild() {
        return false;
    }

    @Override
    public void build(CacheFolder folder, DiskSpace space, Log log) {
        throw new IllegalStateException("only programs add to the list");
    }

    @Override
    public boolean isACopy() {
        return true;
    }

    @Override
    public boolean isMergeable() {
        return true;
    }

    @Override
    public Collector collector() {
        return UsedFiles::isPartOfIt;
    }
}
