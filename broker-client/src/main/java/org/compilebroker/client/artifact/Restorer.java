package org.compilebroker.client.artifact;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.compilebroker.key.Digest;

/** Writes a manifest's tree. No byte reaches the disk before its chunk has been checked against the manifest. */
public final class Restorer {
    /** Gives a chunk's stored bytes, unchecked, to several threads at once. */
    public interface ChunkSource {
        byte[] get(Digest id) throws IOException;
    }

    private Restorer() {}

    public static Manifest manifest(Digest id, ChunkSource source) throws IOException {
        return Manifest.fromChunk(Chunk.verified(id, source.get(id)));
    }

    /** Fills the empty folder {@code root}. After a failure it holds a part of the tree, for the caller to delete. */
    public static void restore(Manifest manifest, ChunkSource source, Path root) throws IOException {
        for (Entry entry : manifest.entries()) {
            if (entry instanceof Entry.Folder) {
                Files.createDirectory(root.resolve(entry.path()));
            } else if (entry instanceof Entry.File file && file.size() == 0) {
                Files.createFile(root.resolve(entry.path()));
            }
        }
        writeContents(manifest, source, root);
        finish(manifest.entries(), root);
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

    private static void writeContents(Manifest manifest, ChunkSource source, Path root) throws IOException {
        List<ChunkRef> chunks = manifest.chunks();
        List<Entry.File> files = manifest.files();
        long[] starts = new long[chunks.size() + 1];
        int largest = 0;
        for (int i = 0; i < chunks.size(); i++) {
            starts[i + 1] = starts[i] + chunks.get(i).contentBytes();
            largest = Math.max(largest, chunks.get(i).contentBytes());
        }
        Workers.forEachChunk(chunks.size(), largest, (index, buffer) -> {
            ChunkRef chunk = chunks.get(index);
            Chunk.verified(chunk.id(), source.get(chunk.id())).inflate(buffer, chunk.contentBytes());
            for (Slice slice : Slice.inChunk(files, starts[index], chunk.contentBytes())) {
                write(root, slice, buffer);
            }
        });
    }

    private static void write(Path root, Slice slice, byte[] content) throws IOException {
        try (FileChannel out = FileChannel.open(root.resolve(slice.file().path()), CREATE, WRITE, NOFOLLOW_LINKS)) {
            ByteBuffer bytes = slice.within(content);
            while (bytes.hasRemaining()) {
                out.write(bytes, slice.positionInFile() + bytes.position());
            }
        }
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
