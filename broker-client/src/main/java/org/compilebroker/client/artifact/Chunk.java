package org.compilebroker.client.artifact;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.compilebroker.key.Digest;

/**
 * One zstd frame, named by the SHA-256 of its compressed bytes, so that it is checked before it is inflated.
 *
 * @param stored the compressed bytes; not copied, so never to be changed
 */
public record Chunk(Digest id, byte[] stored) {
    /** About how much of a tree goes into one chunk. Larger ones are served more slowly. */
    public static final int TARGET_BYTES = 1 << 20;

    /** The most that a chunk of file contents may inflate to. */
    public static final int MAX_CONTENT_BYTES = 4 << 20;

    /** The largest chunk on the wire. Only a manifest comes near it. */
    public static final int MAX_STORED_BYTES = 16 << 20;

    private static final int ZSTD_LEVEL = 3;

    public static Chunk compress(byte[] content) {
        return compress(content, content.length);
    }

    static Chunk compress(byte[] buffer, int length) {
        byte[] stored = Zstd.compress(length == buffer.length ? buffer : Arrays.copyOf(buffer, length), ZSTD_LEVEL);
        return new Chunk(Digest.of(stored), stored);
    }

    ChunkRef toRef(int contentBytes) {
        return new ChunkRef(id, contentBytes, stored.length);
    }

    /** Accepts bytes from a disk or a network only if they are the chunk that was asked for. */
    public static Chunk verified(Digest id, byte[] stored) throws DamagedArtifactException {
        verify(id, ByteBuffer.wrap(stored));
        return new Chunk(id, stored);
    }

    static void verify(Digest id, ByteBuffer stored) throws DamagedArtifactException {
        if (!Digest.of(stored).equals(id)) {
            throw new DamagedArtifactException("chunk " + id.abbreviated() + " does not match its SHA-256");
        }
    }

    /** Does what a restore would do with this chunk, and keeps nothing. */
    public void checkInflatesTo(int contentBytes) throws DamagedArtifactException {
        inflate(id, ByteBuffer.wrap(stored), ByteBuffer.allocate(contentBytes));
    }

    /** Fills {@code content} exactly to its limit. Both buffers start at 0, and {@code stored} is on the heap. */
    static void inflate(Digest id, ByteBuffer stored, ByteBuffer content) throws DamagedArtifactException {
        try (ZstdDecompressCtx zstd = new ZstdDecompressCtx()) {
            int inflated = content.isDirect()
                    ? zstd.decompressByteArrayToDirectByteBuffer(
                            content, 0, content.limit(), stored.array(), stored.arrayOffset(), stored.limit())
                    : zstd.decompressByteArray(
                            content.array(),
                            content.arrayOffset(),
                            content.limit(),
                            stored.array(),
                            stored.arrayOffset(),
                            stored.limit());
            if (inflated != content.limit()) {
                throw new DamagedArtifactException("chunk " + id.abbreviated() + " is shorter than its stated size");
            }
        } catch (ZstdException e) {
            throw new DamagedArtifactException(
                    "chunk " + id.abbreviated() + " does not inflate to its stated size: " + e.getMessage(), e);
        }
    }
}
