package org.compilebroker.client.artifact;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.compilebroker.key.Digest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RestorerTest {
    private static final Chunk TEN_BYTES = Chunk.compress("0123456789".getBytes(UTF_8));

    @TempDir
    private Path root;

    @Test
    void aChunkWithOtherBytesIsRefusedBeforeItIsWritten() {
        byte[] other = Chunk.compress("9876543210".getBytes(UTF_8)).stored();

        assertThatThrownBy(() -> Restorer.restore(oneFile(TEN_BYTES, 10), id -> other, root))
                .isInstanceOf(DamagedArtifactException.class)
                .hasMessageContaining("SHA-256");
        assertThat(root).isEmptyDirectory();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 9, 11, Chunk.MAX_CONTENT_BYTES})
    void aChunkThatInflatesToAnotherSizeIsRefusedBeforeItIsWritten(int statedBytes) {
        assertThatThrownBy(() -> Restorer.restore(oneFile(TEN_BYTES, statedBytes), id -> TEN_BYTES.stored(), root))
                .isInstanceOf(DamagedArtifactException.class)
                .hasMessageContaining("stated size");
        assertThat(root).isEmptyDirectory();
    }

    @Test
    void aChunkThatIsNoZstdFrameIsRefused() {
        byte[] plain = "0123456789".getBytes(UTF_8);

        assertThatThrownBy(() -> Restorer.restore(oneFile(new Chunk(Digest.of(plain), plain), 10), id -> plain, root))
                .isInstanceOf(DamagedArtifactException.class);
    }

    @Test
    void anotherManifestThanTheOneAskedForIsRefused() {
        Digest asked = oneFile(TEN_BYTES, 10).toChunk().id();

        assertThatThrownBy(() ->
                        Restorer.manifest(asked, id -> Manifest.EMPTY.toChunk().stored()))
                .isInstanceOf(DamagedArtifactException.class);
    }

    @Test
    void aTransferThatFailsOnAnyThreadFailsTheRestore() throws IOException {
        byte[] content = new byte[16 * Chunk.TARGET_BYTES];
        content[content.length - 1] = 1;
        Path original = Files.createDirectory(root.resolve("original"));
        Files.write(original.resolve("large"), content);
        Shelf shelf = new Shelf();
        Manifest manifest = shelf.pack(original);
        IOException lost = new IOException("the connection was lost");
        Restorer.ChunkSource allButTheLast = id -> {
            if (id.equals(manifest.chunks().get(15).id())) {
                throw lost;
            }
            return shelf.chunks.get(id);
        };

        assertThatThrownBy(() -> Restorer.restore(manifest, allButTheLast, Files.createDirectory(root.resolve("copy"))))
                .isSameAs(lost);
    }

    private static Manifest oneFile(Chunk chunk, int statedBytes) {
        return new Manifest(
                List.of(new Entry.File("file", 0644, Instant.EPOCH, 0, statedBytes)),
                List.of(new ChunkRef(chunk.id(), statedBytes, chunk.stored().length)));
    }
}
