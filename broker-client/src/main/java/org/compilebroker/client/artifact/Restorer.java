package org.compilebroker.client.artifact;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes a manifest's tree. No byte reaches the disk before its chunk has been checked against the manifest. */
public final class Restorer {
    private Restorer() {}

    /**
     * Fills the folder {@code root}. After a failure it holds a part of the tree. A later restore into it keeps what it can
     * prove right, and deletes the rest.
     */
    public static void restore(Manifest manifest, Supply supply, Path root) throws IOException {
        boolean resumes = !Tree.children(root).isEmpty();
        if (resumes) {
            Map<String, Entry> wanted = new HashMap<>();
            manifest.entries().forEach(entry -> wanted.put(entry.path(), entry));
            prune(root, "", wanted);
        }
        for (Entry entry : manifest.entries()) {
            Path path = root.resolve(entry.path());
            if (resumes && Files.exists(path, NOFOLLOW_LINKS)) {
                continue;
            }
            if (entry instanceof Entry.Folder) {
                Files.createDirectory(path);
            } else if (entry instanceof Entry.File file && file.size() == 0) {
                Files.createFile(path);
            }
        }
        writeContents(Span.allOf(manifest), supply, root, resumes);
        finish(manifest.entries(), root);
    }

    /** Leaves only the manifest's folders, and its files where they are not too long, all writable. */
    private static void prune(Path folder, String prefix, Map<String, Entry> wanted) throws IOException {
        for (Path child : Tree.children(folder)) {
            Entry entry = wanted.get(prefix + child.getFileName());
            BasicFileAttributes found = Files.readAttributes(child, BasicFileAttributes.class, NOFOLLOW_LINKS);
            if (entry instanceof Entry.Folder && found.isDirectory()) {
                Tree.setMode(child, Tree.OWNER_ONLY);
                prune(child, entry.path() + "/", wanted);
            } else if (entry instanceof Entry.File file && found.isRegularFile() && found.size() <= file.size()) {
                Tree.setMode(child, Tree.OWNER_READ_WRITE);
            } else {
                Tree.delete(child);
            }
        }
    }

    /**
     * Makes a tree that was built here the same as its restored copies will be, which have no setuid bits, and whose
     * symlinks have normalised targets and coarser mtimes.
     */
    public static void conform(List<Entry> entries, Path root) throws IOException {
        Tree.setMode(root, Tree.OWNER_ONLY);
        for (Entry entry : entries) {
            if (entry instanceof Entry.Folder) {
                Tree.setMode(root.resolve(entry.path()), Tree.OWNER_ONLY);
            } else if (entry instanceof Entry.Link) {
                Files.delete(root.resolve(entry.path()));
            }
        }
        finish(entries, root);
    }

    private static void finish(List<Entry> entries, Path root) throws IOException {
        Instant newest = Instant.EPOCH;
        // Backwards, so that a folder gets its mtime and a read-only mode after all that is in it.
        for (int i = entries.size() - 1; i >= 0; i--) {
            Entry entry = entries.get(i);
            finish(entry, root);
            newest = entry.mtime().isAfter(newest) ? entry.mtime() : newest;
        }
        Tree.setMode(root, Tree.OWNER_ONLY);
        if (!entries.isEmpty()) {
            Tree.setMtime(root, newest);
        }
    }

    private static void writeContents(List<Span> spans, Supply supply, Path root, boolean resumes) throws IOException {
        int bufferBytes = Span.bufferBytes(spans);
        Span.forEach(spans, () -> {
            byte[] spare = new byte[bufferBytes];
            // Direct, or the JDK would copy it once more on its way to the file.
            ByteBuffer content = ByteBuffer.allocateDirect(bufferBytes);
            return span -> {
                if (!resumes || span.readBack(root).isEmpty()) {
                    ChunkRef chunk = span.chunk();
                    Chunk.inflate(chunk.id(), supply.get(chunk.id(), spare), content.limit(chunk.contentBytes()));
                    span.write(content, root);
                }
            };
        });
    }

    private static void finish(Entry entry, Path root) throws IOException {
        Path path = root.resolve(entry.path());
        if (entry instanceof Entry.Link link) {
            Files.createSymbolicLink(path, Path.of(link.target()));
        }
        Tree.setMtime(path, entry.mtime());
        if (entry instanceof Entry.File file) {
            Tree.setMode(path, file.mode());
        } else if (entry instanceof Entry.Folder folder) {
            Tree.setMode(path, folder.mode());
        }
    }
}
