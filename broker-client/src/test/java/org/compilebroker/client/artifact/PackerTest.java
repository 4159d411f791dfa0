package org.compilebroker.client.artifact;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PackerTest {
    private final Shelf shelf = new Shelf();

    @TempDir
    private Path folder;

    private Path root;

    @BeforeEach
    void makeRoot() throws IOException {
        root = Files.createDirectory(folder.resolve("tree"));
    }

    @Test
    void smallFilesShareAChunk() throws IOException {
        for (int i = 0; i < 100; i++) {
            Files.writeString(root.resolve("file" + i), "content " + i);
        }

        Manifest manifest = shelf.pack(root);

        assertThat(manifest.files()).hasSize(100);
        assertThat(manifest.chunks()).hasSize(1);
    }

    @Test
    void aFileOfManyChunksComesBackWhole() throws IOException {
        byte[] content = new byte[16 * Chunk.TARGET_BYTES + 7];
        new SplittableRandom(0).nextBytes(content);
        Files.write(root.resolve("large"), content);

        Manifest manifest = shelf.pack(root);

        assertThat(manifest.chunks()).hasSize(17);
        assertThat(Shelf.describe(shelf.restore(manifest, folder.resolve("copy"))))
                .isEqualTo(Shelf.describe(root));
    }

    @Test
    void aSetuidBitIsDropped() throws IOException {
        Files.setAttribute(Files.writeString(root.resolve("tool"), "x"), "unix:mode", 06755);

        assertThat(shelf.pack(root).files()).map(Entry.File::mode).containsExactly(0755);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "short", "longer than it was"})
    void aFileThatChangesSizeAfterTheScanFailsThePack(String later) throws IOException {
        Path file = Files.writeString(root.resolve("kernel"), "as scanned");
        List<Entry> entries = Tree.scan(root, path -> true);
        Files.writeString(file, later);

        assertThatIOException()
                .isThrownBy(() -> Packer.pack(root, entries, shelf::put))
                .withMessageContaining(file + " changed");
        assertThat(shelf.chunks).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            mkfifo pipe             | is a pipe
            touch $(printf '\\351') | not UTF-8
            """)
    void whatAnArtifactCannotHoldIsNamed(String command, String complaint) throws Exception {
        assertThat(new ProcessBuilder("sh", "-c", command)
                        .directory(root.toFile())
                        .start()
                        .waitFor())
                .isZero();

        assertThatIOException().isThrownBy(() -> shelf.pack(root)).withMessageContainingAll(root + "/", complaint);
    }

    @Test
    void deletingATreeFollowsNoLink() throws IOException {
        Path results = Files.createDirectory(folder.resolve("results"));
        Path result = Files.writeString(results.resolve("result"), "42");
        Path readOnly = Files.createDirectory(root.resolve("read-only"));
        Files.createSymbolicLink(readOnly.resolve("link"), results);
        Tree.setMode(readOnly, 0500);

        Tree.delete(root);

        assertThat(root).doesNotExist();
        assertThat(result).hasContent("42");
    }
}
