package org.compilebroker.client.artifact;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import org.compilebroker.key.Digest;

/**
 * One zstd frame, named by the SHA-256 of its compressed bytes, so that it is checked before it is inflated.
 *
 * @param stored the compressed bytes; not copied, so never to be changed
 */
public record Chunk(Digest id, byte[] stored) {
    /** How much of a tree goes into one chunk. Larger ones are served more slowly. */
    public static final int TARGET_BYTES = 1 << 20;

    /** The most that a chunk of file contents may inflate to. */
    public static final int MAX_CONTENT_BYTES = 4 << 20;

    /** The largest chunk on the wire. Only a manifest comes near it. */
    public static final int MAX_STORED_BYTES = 16 << 20;

    private static final int ZSTD_LEVEL = 3;

    public static Chunk compress(byte[] content) {
        byte[] stored = Zstd.compress(content, ZSTD_LEVEL);
        return new Chunk(Digest.of(stored), stored);
    }

    /** Accepts bytes from a disk or a network only if they are the chunk that was asked for. */
    public static Chunk verified(Digest id, byte[] stored) throws DamagedArtifactException {
        if (!Digest.of(stored).equals(id)) {
            throw new DamagedArtifactException("chunk " + id.abbreviated() + " does not match its SHA-256");
        }
        return new Chunk(id, stored);
    }

    /** Does what a restore would do with this chunk, and keeps nothing. */
    public void checkInflatesTo(int contentBytes) throws DamagedArtifactException {
        inflate(new byte[contentBytes], contentBytes);
    }

    /** Inflates to exactly {@code contentBytes} at the start of {@code buffer}. */
    void inflate(byte[] buffer, int contentBytes) throws DamagedArtifactException {
        try {
            if (Zstd.decompressByteArray(buffer, 0, contentBytes, stored, 0, stored.length) != contentBytes) {
                throw new DamagedArtifactException("chunk " + id.abbreviated() + " is shorter than its stated size");
            }
        } catch (ZstdException e) {
            throw new DamagedArtifactException(
                    "chunk " + id.abbreviated() + " does not inflate to its stated size: " + e.getMessage(), e);
        }
    }
}
