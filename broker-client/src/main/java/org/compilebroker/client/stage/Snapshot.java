package org.compilebroker.client.stage;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import org.compilebroker.client.artifact.Tree;
import org.compilebroker.client.artifact.TreeItem;
import org.compilebroker.client.node.DiskSpace;
import org.compilebroker.client.runtime.Bundle;
import org.compilebroker.client.runtime.Bundle.Item;
import org.compilebroker.client.runtime.Bundle.Mark;
import org.compilebroker.client.runtime.Part;
import org.compilebroker.key.Digest;
import org.compilebroker.key.Section;

/**
 * A bundle's originals at one moment. A project is known by its contents, so that it may move. A runtime is too large
 * to read for every job, and is known by its files' places, sizes and times.
 *
 * @param bytes what a copy takes on disk
 */
public record Snapshot(Part part, Bundle bundle, SortedMap<String, Item> items, Section identity, long bytes) {
    /** Equal projects get equal mtimes, because Julia 1.10 takes another mtime for an edit. */
    private static final Instant PROJECT_MTIME = Instant.ofEpochSecond(1_577_836_800);

    private static final int HEADER_BYTES = 4096;
    private static final int EXECUTABLE_BY_OWNER = 0100;

    static Snapshot of(Part part, Bundle bundle) throws IOException {
        SortedMap<String, Item> items = bundle.items();
        Map<String, String> states = new HashMap<>();
        long bytes = 0;
        for (Map.Entry<String, Item> item : items.entrySet()) {
            long size = 0;
            if (item.getValue() instanceof Item.Copy copy) {
                size = copy.source().toFile().length();
                if (copy.mark() != Mark.NONE) {
                    states.put(item.getKey(), part == Part.PROJECT ? contentOf(copy.source()) : markOf(copy));
                }
            } else if (item.getValue() instanceof Item.Mirror mirror) {
                states.put(item.getKey(), mirror.state());
            } else if (item.getValue() instanceof Item.Used used) {
                size = used.bytes();
                states.put(item.getKey(), used.state());
            } else if (item.getValue() instanceof Item.Text text) {
                states.put(item.getKey(), Digest.of(text.content()).toString());
            } else {
                states.put(item.getKey(), item.getValue() instanceof Item.Link link ? "-> " + link.target() : "folder");
            }
            bytes += DiskSpace.onDisk(size);
        }
        Section all = Section.of(states);
        Section identity = part == Part.PROJECT
                ? all
                : Section.of(Map.of("files", all.digest().toString()));
        return new Snapshot(part, bundle, items, identity, bytes);
    }

    private static String contentOf(Path file) throws IOException {
        return Digest.ofFile(file) + (Files.isExecutable(file) ? " executable" : "");
    }

    private static String markOf(Item.Copy copy) throws IOException {
        if (copy.mark() == Mark.STAT) {
            return statOf(copy.source());
        }
        try (InputStream in = Files.newInputStream(copy.source())) {
            return Files.size(copy.source()) + " " + Digest.of(in.readNBytes(HEADER_BYTES));
        }
    }

    private static String statOf(Path file) throws IOException {
        Map<String, Object> stat = Files.readAttributes(file, "unix:size,lastModifiedTime,ctime,mode,nlink");
        // The ctime gives away an edit that kept the mtime. Conda moves it whenever another environment links the file.
        Object ctime = Objects.equals(stat.get("nlink"), 1) ? stat.get("ctime") : "";
        return file + " " + stat.get("size") + " " + stat.get("mode") + " " + stat.get("lastModifiedTime") + " "
                + ctime;
    }

    /** Returns the folders that it had to mirror although they are no items, and so are not in its identity. */
    List<String> copyTo(Path tree) throws IOException {
        List<String> newFolders = new ArrayList<>();
        for (Map.Entry<String, Item> item : items.entrySet()) {
            Path target = tree.resolve(item.getKey());
            boolean isFolder = item.getValue() instanceof Item.Folder || item.getValue() instanceof Item.Mirror;
            Files.createDirectories(isFolder ? target : target.getParent());
            if (item.getValue() instanceof Item.Copy copy) {
                copy(copy, target);
            } else if (item.getValue() instanceof Item.Link link) {
                Files.createSymbolicLink(target, Path.of(link.target()));
            } else if (item.getValue() instanceof Item.Text text) {
                Files.writeString(target, text.content());
            } else if (item.getValue() instanceof Item.Mirror mirror) {
                linkTheRest(item.getKey(), mirror.source(), tree, newFolders);
            } else if (item.getValue() instanceof Item.Used used) {
                copy(used, target);
            }
        }
        bundle.finish(tree);
        if (part == Part.PROJECT) {
            freeze(tree);
        }
        return newFolders;
    }

    private void linkTheRest(String folder, Path source, Path tree, List<String> newFolders) throws IOException {
        for (Path entry : Tree.children(source)) {
            String name = folder + "/" + entry.getFileName();
            Path place = tree.resolve(folder).resolve(entry.getFileName());
            Optional<String> target = items.containsKey(name) ? Optional.empty() : bundle.linkFor(name, entry);
            if (target.isEmpty()) {
                continue;
            }
            if (bundle.keepsFoldersIn(folder) && Files.isDirectory(entry, NOFOLLOW_LINKS) && Files.isReadable(entry)) {
                newFolders.add(name);
                Files.createDirectory(place);
                linkTheRest(name, entry, tree, newFolders);
            } else {
                Files.createSymbolicLink(place, Path.of(target.get()));
            }
        }
    }

    private static void copy(Item.Used used, Path target) throws IOException {
        if (!Files.isReadable(used.source())) {
            Files.createSymbolicLink(target, used.source());
            return;
        }
        if (!DebugSections.copyWithout(used.source(), target)) {
            Files.copy(used.source(), target);
        }
        Files.setLastModifiedTime(target, Files.getLastModifiedTime(used.source()));
    }

    private static void copy(Item.Copy copy, Path target) throws IOException {
        try {
            Files.copy(copy.source(), target);
            Files.setLastModifiedTime(target, Files.getLastModifiedTime(copy.source()));
        } catch (NoSuchFileException e) {
            if (copy.mark() != Mark.NONE) {
                throw e;
            }
        }
    }

    /** Read-only, so that a result written beside the sources fails loudly and does not vanish with the node. */
    private static void freeze(Path tree) throws IOException {
        List<TreeItem> entries = Tree.scan(tree, path -> true);
        for (TreeItem entry : entries) {
            Path path = tree.resolve(entry.path());
            Tree.setMtime(path, PROJECT_MTIME);
            if (!(entry instanceof TreeItem.Link)) {
                boolean plain = entry instanceof TreeItem.File file && (file.mode() & EXECUTABLE_BY_OWNER) == 0;
                Tree.setMode(path, plain ? 0444 : 0555);
            }
        }
    }
}
