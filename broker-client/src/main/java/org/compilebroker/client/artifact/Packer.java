package org.compilebroker.client.artifact;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Turns a tree into chunks and a manifest. Files lie end to end, so small ones share a chunk. */
public final class Packer {
    /** Takes chunks from several threads, in any order. */
    public interface ChunkSink {
        void put(Chunk chunk) throws IOException;
    }

    private Packer() {}

    /**
     * Hands every chunk to {@code sink}, the manifest's last, and returns that one.
     *
     * @param entries what {@link Tree#scan} found under {@code root}
     */
    public static Chunk pack(Path root, List<Entry> entries, ChunkSink sink) throws IOException {
        List<Entry.File> files = Manifest.filesOf(entries);
        long totalBytes = files.isEmpty() ? 0 : files.get(files.size() - 1).end();
        long chunkCount = (totalBytes + Chunk.TARGET_BYTES - 1) / Chunk.TARGET_BYTES;
        try {
            ManifestRules.checkCounts(entries.size(), chunkCount);
            ChunkRef[] chunks = new ChunkRef[(int) chunkCount];
            Workers.forEachChunk(chunks.length, Chunk.TARGET_BYTES, (index, buffer) -> {
                long start = (long) index * Chunk.TARGET_BYTES;
                int length = (int) Math.min(Chunk.TARGET_BYTES, totalBytes - start);
                for (Slice slice : Slice.inChunk(files, start, length)) {
                    read(root, slice, buffer);
                }
                Chunk chunk = Chunk.compress(length == buffer.length ? buffer : Arrays.copyOf(buffer, length));
                sink.put(chunk);
                chunks[index] = new ChunkRef(chunk.id(), length, chunk.stored().length);
            });
            Chunk manifest = new Manifest(entries, Arrays.asList(chunks)).toChunk();
            sink.put(manifest);
            return manifest;
        } catch (IllegalArgumentException e) {
            throw new IOException(root + " cannot be an artifact: " + e.getMessage(), e);
        }
    }

    private static void read(Path root, Slice slice, byte[] content) throws IOException {
        Path path = root.resolve(slice.file().path());
        try (FileChannel in = FileChannel.open(path, READ, NOFOLLOW_LINKS)) {
            ByteBuffer bytes = slice.within(content);
            while (bytes.hasRemaining()) {
                if (in.size() != slice.file().size() || in.read(bytes, slice.positionInFile() + bytes.position()) < 0) {
                    throw new IOException(path + " changed while it was being published");
                }
            }
        }
    }
}
