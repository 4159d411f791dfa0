package org.compilebroker.client.runtime;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import org.compilebroker.client.artifact.Tree;
import org.compilebroker.client.protocol.JsonObject;
import org.compilebroker.key.Sources;
import org.jspecify.annotations.Nullable;

/** A runtime's list of what to stage, by each thing's name in the staged tree. Folders follow from the names. */
public final class Bundle {
    /** In a staged project, the copy of the project's root. */
    public static final String PROJECT = "project";

    /** In a staged runtime, the file that says where each folder came from. */
    static final String INDEX = "staged.json";

    // Of a file's mode.
    private static final int KIND_BITS = 0170000;
    private static final int SYMLINK = 0120000;
    private static final int FILE = 0100000;
    private static final int FOLDER = 0040000;

    /** What shows that a runtime's file is still the same. */
    public enum Mark {
        /** Its size and times. */
        STAT,
        /** Its size and first bytes, for one that is touched whenever it is used. */
        HEADER,
        /** Nothing, for a file or folder that comes and goes as the runtime is used. */
        NONE
    }

    public sealed interface Item {
        record Copy(Path source, Mark mark) implements Item {}

        record Link(String target) implements Item {}

        record Text(String content) implements Item {}

        record Folder() implements Item {}

        /**
         * A file of a {@link SparseRuntime}, which is copied without its debugging information.
         *
         * @param state changes with the file
         */
        record Used(Path source, long bytes, String state) implements Item {}

        /**
         * A folder of one, which links to each entry of {@code source} that is no item.
         *
         * @param state changes when an entry is added, removed or replaced
         */
        record Mirror(Path source, String state) implements Item {}
    }

    /** Work on a copy, once all its items are there. */
    public interface Finish {
        void apply(Path copy) throws IOException;
    }

    private final SortedMap<String, Item> items = new TreeMap<>();
    private final Map<String, Path> symlinks = new HashMap<>();
    private final Map<Path, String> namesByRealPath = new HashMap<>();
    private final Map<String, String> origins = new TreeMap<>();
    private final Map<String, String> notes = new TreeMap<>();
    private final Function<Path, Mark> marks;
    private Predicate<String> keepsFolders = mirror -> false;
    private Finish finish = copy -> {};

    public Bundle() {
        this(path -> Mark.STAT);
    }

    public Bundle(Function<Path, Mark> marks) {
        this.marks = marks;
    }

    public static boolean isTheSystems(Path prefix) {
        return List.of("/", "/usr", "/usr/local").contains(prefix.toString());
    }

    public static void refuseTheSystems(Path prefix) throws IOException {
        if (isTheSystems(prefix)) {
            throw new IOException("it is in " + prefix + ", which every node has of its own.");
        }
    }

    /** Those of {@code sources} that lie under {@code root}, below {@code name}. */
    public Bundle addSources(String name, Path root, Sources sources) {
        items.put(name, new Item.Folder());
        for (Path file : sources.files()) {
            if (file.normalize().startsWith(root)) {
                addFile(name + "/" + root.relativize(file.normalize()), file);
            }
        }
        return this;
    }

    /** The content of {@code source}, also through a symlink. */
    public void addFile(String name, Path source) {
        put(name, new Item.Copy(source, Mark.STAT));
    }

    public void put(String name, Item item) {
        symlinks.remove(name);
        items.put(name, item);
    }

    /** Says that {@code name} stands for {@code folder}, so that paths into that folder can be relocated. */
    public void addOrigin(String name, Path folder) throws IOException {
        origins.put(name, folder.toRealPath().toString());
        items.put(name, new Item.Folder());
    }

    public void note(String name, String value) {
        notes.put(name, value);
    }

    /** A file or a whole folder, if it exists. Below it, symlinks are not followed. */
    public void addTree(String name, Path path, Predicate<Path> wanted) throws IOException {
        if (Files.exists(path)) {
            add(name, path.toRealPath(), wanted);
        }
    }

    private void add(String name, Path path, Predicate<Path> wanted) throws IOException {
        BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS);
        if (attributes.isSymbolicLink()) {
            symlinks.put(name, path);
        } else if (attributes.isRegularFile() && Files.isReadable(path)) {
            namesByRealPath.putIfAbsent(path, name);
            items.put(name, new Item.Copy(path, marks.apply(path)));
        } else if (attributes.isDirectory() && Files.isReadable(path)) {
            namesByRealPath.putIfAbsent(path, name);
            if (marks.apply(path) != Mark.NONE) {
                items.put(name, new Item.Folder());
            }
            for (Path child : Tree.children(path)) {
                if (wanted.test(child)) {
                    add(name + "/" + child.getFileName(), child, wanted);
                }
            }
        }
    }

    /** Of the folder {@code origin}, only the {@code used} names and the folders above them. It lists no folder. */
    public void addSparsely(String name, Path origin, Set<String> used) throws IOException {
        addOrigin(name, origin);
        addAlone(name, origin.toRealPath());
        Set<String> seen = new HashSet<>();
        for (String wanted : used) {
            String parent = name;
            for (Path part :
                    wanted.startsWith(name + "/") ? Path.of(wanted.substring(name.length())) : List.<Path>of()) {
                if (!(items.get(parent) instanceof Item.Mirror folder) || part.endsWith("..") || part.endsWith(".")) {
                    break;
                }
                parent += "/" + part;
                if (seen.add(parent)) {
                    addAlone(parent, folder.source().resolve(part));
                }
            }
        }
    }

    /** With one call, since each may go to a file server. */
    private void addAlone(String name, Path path) throws IOException {
        Map<String, Object> stat;
        try {
            stat = Files.readAttributes(path, "unix:mode,size,lastModifiedTime,ctime", NOFOLLOW_LINKS);
        } catch (FileSystemException e) {
            return; // If it appears, its folder changes.
        }
        int kind = (Integer) stat.getOrDefault("mode", 0) & KIND_BITS;
        // The ctime gives away an edit that kept the mtime.
        String state = path + " " + stat.get("size") + " " + nanosOf(stat.get("lastModifiedTime")) + " "
                + nanosOf(stat.get("ctime"));
        if (kind == SYMLINK) {
            symlinks.put(name, path);
        } else if (kind == FILE) {
            namesByRealPath.putIfAbsent(path, name);
            items.put(name, new Item.Used(path, (Long) stat.getOrDefault("size", 0L), state));
        } else if (kind == FOLDER && Files.isReadable(path)) {
            namesByRealPath.putIfAbsent(path, name);
            items.put(name, new Item.Mirror(path, state));
        }
    }

    private static long nanosOf(@Nullable Object time) {
        return ((FileTime) Objects.requireNonNull(time)).to(TimeUnit.NANOSECONDS);
    }

    /** The target of the link that a mirror has for an entry. Empty if it has none. */
    public Optional<String> linkFor(String name, Path entry) throws IOException {
        if (marks.apply(entry) == Mark.NONE) {
            return Optional.empty();
        }
        // Such as the name by which the loader asks for a library. Only one hop, since only mirrors are in the key.
        if (Files.isSymbolicLink(entry) && Files.exists(entry)) {
            Path next = entry.resolveSibling(Files.readSymbolicLink(entry)).normalize();
            String folder = namesByRealPath.get(next.getParent());
            if (folder != null && Files.exists(next) && Files.isSameFile(next, entry)) {
                return Optional.of(relative(name, folder + "/" + next.getFileName()));
            }
        }
        return Optional.of(entry.toString());
    }

    /** Names the mirrors in which no folder may be a link. */
    public void keepFoldersIn(Predicate<String> mirrors) {
        this.keepsFolders = mirrors;
    }

    public boolean keepsFoldersIn(String mirror) {
        return keepsFolders.test(mirror);
    }

    public void finishWith(Finish finish) {
        this.finish = finish;
    }

    public void finish(Path copy) throws IOException {
        finish.apply(copy);
    }

    /** Everything, in an order that has each folder before what is in it. */
    public SortedMap<String, Item> items() throws IOException {
        SortedMap<String, Item> all = new TreeMap<>(items);
        for (String name : symlinks.keySet()) {
            if (Files.exists(symlinks.get(name))) {
                all.put(name, follow(name, symlinks.get(name).toRealPath()));
            }
        }
        if (!origins.isEmpty() || !notes.isEmpty()) {
            JsonObject index = new JsonObject().put("origins", origins).put("notes", notes);
            all.put(INDEX, new Item.Text(index.toString()));
        }
        return all;
    }

    /** A symlink must not lead back into an original. One that leaves them, as to a site's MPI, keeps its target. */
    private Item follow(String name, Path target) {
        String staged = namesByRealPath.get(target);
        if (staged != null) {
            return new Item.Link(relative(name, staged));
        }
        boolean inAnOriginal = origins.values().stream().anyMatch(target::startsWith);
        return inAnOriginal && Files.isRegularFile(target)
                ? new Item.Copy(target, marks.apply(target))
                : new Item.Link(target.toString());
    }

    /** The target of a symlink called {@code from} that leads to {@code to}. */
    public static String relative(String from, String to) {
        Path folder = Objects.requireNonNull(Path.of("/", from).getParent());
        String target = folder.relativize(Path.of("/", to)).toString();
        return target.isEmpty() ? "." : target;
    }
}
