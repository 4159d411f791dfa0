package org.compilebroker.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.compilebroker.client.artifact.Chunk;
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

    private WireClient start() throws IOException {
        server = new LoopbackBroker(folder);
        return server.owner();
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
    void aHeadThatIsTooLargeIsRefused() throws IOException {
        start();
        for (String head : List.of(
                "GET /" + "a".repeat(2048) + " HTTP/1.1\r\n",
                "GET / HTTP/1.1\r\nCookie: " + "a".repeat(4096) + "\r\n",
                "GET / HTTP/1.1\r\n" + "a:b\r\n".repeat(34))) {
            WireClient client = server.plain();
            client.write(head);
            assertThat(client.receive().problem()).isEqualTo(Code.TOO_LARGE);
        }
    }

    @Test
    void jsonThatIsTooDeepOrHasTooManyValuesIsRefused() throws IOException {
        WireClient client = start();
        for (String value : List.of("[".repeat(17) + "]".repeat(17), "[" + "0,".repeat(1_000_000) + "0]")) {
            byte[] body = ("{\"a\":" + value + "}").getBytes(UTF_8);
            WireClient.Response refusal = client.call("POST", Routes.action(KEY, Routes.Action.COMMIT), body);

            assertThat(refusal.problem()).isEqualTo(Code.BAD_REQUEST);
            assertThat(refusal.json().text("message")).contains("16 levels", "1,000,000 tokens");
        }
    }

    @Test
    void aFloodOfPipelinedRequestsIsHungUpOn() throws IOException {
        WireClient client = start();
        client.lease(KEY, "holder");
        WireClient flood = server.owner();
        flood.park(KEY, "waiter");

        flood.write("GET / HTTP/1.1\r\n\r\n".repeat(500));

        assertThatThrownBy(flood::receive).isInstanceOf(IOException.class);
        assertThat(client.list()).isEmpty();
    }
}
