package org.compilebroker.client.artifact;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A folder tree and the chunks that hold its files. One that exists is safe to restore: see {@link ManifestRules}.
 *
 * @param entries each after its folder, and files in the order of their contents
 */
public record Manifest(List<Entry> entries, List<ChunkRef> chunks) {
    public static final int MAX_ENTRIES = 250_000;
    public static final int MAX_CHUNKS = 100_000;
    public static final Manifest EMPTY = new Manifest(List.of(), List.of());

    /** @throws IllegalArgumentException if restoring it would be unsafe or impossible */
    public Manifest {
        entries = List.copyOf(entries);
        chunks = List.copyOf(chunks);
        ManifestRules.check(entries, chunks);
    }

    /** Reads what {@link #toChunk} wrote. */
    public static Manifest fromChunk(Chunk chunk) throws DamagedArtifactException {
        return ManifestCodec.decode(chunk);
    }

    /** A manifest is stored and fetched as a chunk, so its id vouches for the whole artifact. */
    public Chunk toChunk() {
        return ManifestCodec.encode(this);
    }

    public List<Entry.File> files() {
        return filesOf(entries);
    }

    public static List<Entry.File> filesOf(List<Entry> entries) {
        List<Entry.File> files = new ArrayList<>();
        for (Entry entry : entries) {
            if (entry instanceof Entry.File file) {
                files.add(file);
            }
        }
        return files;
    }

    public Set<String> paths() {
        Set<String> paths = new HashSet<>();
        entries.forEach(entry -> paths.add(entry.path()));
        return paths;
    }

    /** What the files take once restored. */
    public long contentBytes() {
        long bytes = 0;
        for (Entry.File file : files()) {
            bytes += file.size();
        }
        return bytes;
    }

    /** What the chunks take on the wire. */
    public long storedBytes() {
        long bytes = 0;
        for (ChunkRef chunk : chunks) {
            bytes += chunk.storedBytes();
        }
        return bytes;
    }

    /** With only these files and links, and all the folders. A restore of it skips the chunks that hold none of them. */
    public Manifest narrowedTo(Set<String> paths) {
        List<Entry> kept = new ArrayList<>(entries);
        kept.removeIf(entry -> !(entry instanceof Entry.Folder) && !paths.contains(entry.path()));
        return new Manifest(kept, chunks);
    }

    /**
     * Adds the entries of {@code later} whose paths are new. Returns this very manifest if there are none.
     *
     * @throws IllegalArgumentException if the result would be too large, or has a file where a folder is needed
     */
    public Manifest unitedWith(Manifest later) {
        Set<String> known = paths();
        long shift = chunks.stream().mapToLong(ChunkRef::contentBytes).sum();
        List<Entry> united = new ArrayList<>(entries);
        for (Entry entry : later.entries) {
            if (!known.contains(entry.path())) {
                united.add(entry instanceof Entry.File file ? file.movedBy(shift) : entry);
            }
        }
        if (united.size() == entries.size()) {
            return this;
        }
        List<ChunkRef> allChunks = new ArrayList<>(chunks);
        allChunks.addAll(later.chunks);
        return new Manifest(united, allChunks);
    }
}
