package org.compilebroker.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.compilebroker.client.artifact.Tree.children;

import io.netty.channel.FileRegion;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.compilebroker.client.artifact.Chunk;
import org.compilebroker.client.protocol.Claim;
import org.compilebroker.client.protocol.Routes;
import org.compilebroker.key.Key;
import org.compilebroker.server.LoopbackBroker;
import org.compilebroker.server.Tree;
import org.compilebroker.server.WireClient;
import org.compilebroker.server.store.ChunkId;
import org.compilebroker.server.store.Namespace;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The spool's files are seen as an admin would see them: among the open files that have no name. */
class SpoolTest {
    private static final Key KEY = Tree.key("key");
    private static final int CHUNK_BYTES = 900_000;

    private final Path folder;
    private final LoopbackBroker server;
    private final WireClient owner;
    private final WireClient plain;
    private String prefix = "";

    SpoolTest(@TempDir Path folder) throws IOException {
        this.folder = folder.toRealPath();
        server = new LoopbackBroker(folder);
        owner = server.owner();
        plain = server.plain();
    }

    @AfterEach
    void stop() throws IOException {
        server.close();
        assertThat(files()).isEmpty();
    }

    @Test
    void aChunkThatIsAskedForTwiceIsSentFromAFileThatHasNoName() throws IOException {
        Chunk chunk = publish(1).get(0);

        download(chunk);
        assertThat(files()).isEmpty();
        spool(chunk);
        try (FileChannel file = FileChannel.open(files().get(0), StandardOpenOption.WRITE)) {
            file.write(ByteBuffer.wrap("mark".getBytes(UTF_8)));
        }

        assertThat(download(chunk)).startsWith("mark".getBytes(UTF_8)).hasSameSizeAs(chunk.stored());
        assertThat(owner.download(chunk.id()).ok().body()).isEqualTo(chunk.stored());
        assertThat(children(folder)).noneMatch(file -> file.toString().contains("spool-"));
    }

    @Test
    void itStaysWithinItsSizeAndEveryChunkStaysRight() throws IOException {
        List<Chunk> chunks = publish(20);

        for (Chunk chunk : chunks) {
            spool(chunk);
            assertThat(download(chunk)).isEqualTo(chunk.stored());
        }

        assertThat(files().stream().mapToLong(file -> file.toFile().length()).sum())
                .isBetween(LoopbackBroker.SPOOL_BYTES / 2, LoopbackBroker.SPOOL_BYTES);
        assertThat(isSpooled(chunks.get(0))).isFalse();
        assertThat(download(chunks.get(0))).isEqualTo(chunks.get(0).stored());
    }

    @Test
    void aDownloadThatIsLargerThanItNeverEntersIt() throws IOException {
        List<Chunk> chunks = publish(20);

        for (int node = 0; node < 3; node++) {
            for (Chunk chunk : chunks) {
                download(chunk);
            }
        }

        assertThat(files()).isEmpty();
    }

    @Test
    void aChunkThatWasRemovedIsNotSent() throws IOException {
        Chunk chunk = publish(1).get(0);
        spool(chunk);

        owner.call("DELETE", Routes.key(KEY)).ok();

        assertThat(plain.call("GET", prefix + chunk.id()).status()).isEqualTo(404);
    }

    @Test
    void aFileThatWasCutCostsOneConnection() throws IOException {
        Chunk chunk = publish(1).get(0);
        spool(chunk);
        Files.write(files().get(0), new byte[100]);

        assertThat(download(chunk)).hasSize(100);

        assertThat(server.plain().call("GET", prefix + chunk.id()).body()).isEqualTo(chunk.stored());
    }

    @Test
    void itGivesItsSpaceBackWhenNobodyHasUsedItAndFillsAgain() throws IOException {
        Chunk chunk = publish(1).get(0);
        spool(chunk);

        server.spool.age(Duration.ofMinutes(9));
        assertThat(files()).hasSize(1);
        server.spool.age(Duration.ofMinutes(1));
        await().until(() -> files().isEmpty());

        spool(chunk);
        assertThat(download(chunk)).isEqualTo(chunk.stored());
    }

    @Test
    void oneWhoseFolderIsGoneRestsAndThenTriesAgain() throws IOException {
        Chunk chunk = publish(1).get(0);
        ChunkId id = new ChunkId(Namespace.OWNER, chunk.id());
        Path gone = folder.resolve("gone");
        try (Spool spool = new Spool(server.store.chunks(), Runnable::run, gone, LoopbackBroker.SPOOL_BYTES)) {
            Runnable askTwice = () -> IntStream.range(0, 2).forEach(time -> spool.noteRequest(id, CHUNK_BYTES));
            askTwice.run();
            Files.createDirectory(gone);
            askTwice.run();
            assertThat(files()).isEmpty();

            spool.age(Duration.ofMinutes(10));
            askTwice.run();

            assertThat(files()).hasSize(1);
        }
    }

    private List<Chunk> publish(int count) throws IOException {
        Tree tree = Tree.ofNoise(CHUNK_BYTES, LongStream.range(0, count).toArray());
        owner.publish(KEY, tree, false);
        prefix = ((Claim.Hit) owner.claim(KEY, "a")).plainChunks().orElseThrow().prefix();
        return tree.contents();
    }

    private byte[] download(Chunk chunk) throws IOException {
        return plain.call("GET", prefix + chunk.id()).ok().body();
    }

    private void spool(Chunk chunk) throws IOException {
        download(chunk);
        download(chunk);
        await().pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(1)).until(() -> isSpooled(chunk));
    }

    private boolean isSpooled(Chunk chunk) {
        return server.spool
                .borrow(new ChunkId(Namespace.OWNER, chunk.id()))
                .map(FileRegion::release)
                .isPresent();
    }

    private List<Path> files() throws IOException {
        List<Path> files = new ArrayList<>();
        for (Path descriptor : children(Path.of("/proc/self/fd"))) {
            try {
                Path target = Files.readSymbolicLink(descriptor);
                if (target.startsWith(folder) && target.toString().matches(".*spool-.* \\(deleted\\)")) {
                    files.add(descriptor);
                }
            } catch (NoSuchFileException closed) {
                // Such as that of the listing itself.
            }
        }
        return files;
    }
}
