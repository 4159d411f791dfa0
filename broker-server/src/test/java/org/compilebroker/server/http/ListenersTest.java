package org.compilebroker.server.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.compilebroker.client.artifact.Chunk;
import org.compilebroker.client.protocol.Lease;
import org.compilebroker.client.protocol.Problem.Code;
import org.compilebroker.client.protocol.Routes;
import org.compilebroker.key.Key;
import org.compilebroker.server.LoopbackBroker;
import org.compilebroker.server.Tree;
import org.compilebroker.server.WireClient;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ListenersTest {
    private static final Key KEY = Tree.key("key");
    private static final Chunk CHUNK = Tree.noise(1, Chunk.TARGET_BYTES);
    private static final String PATH = Routes.chunk(CHUNK.id());

    @TempDir
    Path folder;

    private LoopbackBroker server;

    private WireClient start(Duration silence) throws IOException {
        server = new LoopbackBroker(folder, silence);
        return server.owner();
    }

    private WireClient start() throws IOException {
        return start(Duration.ofMinutes(1));
    }

    @AfterEach
    void stop() throws IOException {
        server.close();
    }

    @Test
    void aRefusalComesBeforeTheBodyIsSent() throws IOException {
        WireClient client = start();

        client.write(client.head("PUT", PATH, 1L << 40));

        assertThat(client.receive().problem()).isEqualTo(Code.TOO_LARGE);
    }

    @Test
    void aRefusalReachesAClientThatSendsItsWholeBodyFirst() throws IOException {
        WireClient client = start();

        assertThat(client.call("PUT", PATH, new byte[Chunk.MAX_STORED_BYTES + 1])
                        .problem())
                .isEqualTo(Code.TOO_LARGE);
        assertThat(client.list()).isEmpty();
    }

    @Test
    void whatIsNotHttpIsRefusedAndClosed() throws IOException {
        WireClient client = start();

        client.write("hello\r\n\r\n");

        assertThat(client.receive().problem()).isEqualTo(Code.BAD_REQUEST);
        assertThatThrownBy(client::receive).isInstanceOf(EOFException.class);
    }

    @Test
    void aBodyOfUnknownLengthIsRefused() throws IOException {
        WireClient client = start();

        client.write(client.head("PUT", PATH, 0).replace("Content-Length: 0", "Transfer-Encoding: chunked")
                + "1\r\nx\r\n0\r\n\r\n");

        assertThat(client.receive().problem()).isEqualTo(Code.BAD_REQUEST);
    }

    @Test
    void pipelinedRequestsAreAnsweredInOrder() throws IOException {
        WireClient client = start();
        client.upload(List.of(CHUNK));

        client.write(
                (client.head("GET", PATH, 0) + client.head("GET", "/nothing", 0) + client.head("GET", Routes.KEYS, 0))
                        .repeat(3));

        for (int i = 0; i < 3; i++) {
            assertThat(client.receive().body()).isEqualTo(CHUNK.stored());
            assertThat(client.receive().problem()).isEqualTo(Code.NOT_FOUND);
            assertThat(client.receive().json().has("artifacts")).isTrue();
        }
    }

    @Test
    void heartbeatsPassWhileChunksWaitForRoomWhichAHangUpGivesBack() throws IOException {
        WireClient client = start();
        Lease lease = client.lease(KEY, "a");
        client.upload(List.of(CHUNK));
        WireClient hog = takeAllTheRoom();
        WireClient queued = server.owner();
        queued.send("GET", PATH, new byte[0]);

        client.post(KEY, Routes.Action.HEARTBEAT, lease.toJson()).ok();
        hog.close();

        assertThat(queued.receive().body()).isEqualTo(CHUNK.stored());
    }

    @Test
    void aStalledSenderIsClosedAndItsRoomGoesToTheNext() throws IOException {
        start(Duration.ofSeconds(2));
        WireClient hog = takeAllTheRoom();

        server.owner().upload(List.of(CHUNK));

        assertThatThrownBy(hog::receive).isInstanceOf(EOFException.class);
    }

    private WireClient takeAllTheRoom() throws IOException {
        WireClient hog = server.owner();
        hog.write(hog.head("PUT", PATH, Chunk.TARGET_BYTES).replace("\r\n\r\n", "\r\nExpect: 100-continue\r\n\r\n"));
        assertThat(hog.receive().status()).isEqualTo(100);
        return hog;
    }
}
