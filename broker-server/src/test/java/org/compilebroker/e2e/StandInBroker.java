package org.compilebroker.e2e;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.compilebroker.client.artifact.Chunk;
import org.compilebroker.client.protocol.Address;
import org.compilebroker.client.protocol.ArtifactRef;
import org.compilebroker.client.protocol.Claim;
import org.compilebroker.client.protocol.Connection;
import org.compilebroker.client.protocol.Routes;
import org.compilebroker.server.auth.Identity;

/** Answers every claim with a hit on whatever it was last given, as a real broker, which checks manifests, would not. */
final class StandInBroker implements AutoCloseable {
    private final HttpsServer server =
            HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final Map<String, byte[]> chunks = new ConcurrentHashMap<>();
    private volatile Claim answer = new Claim.Miss();

    StandInBroker(Path connectionFile) throws IOException, GeneralSecurityException {
        Identity identity = Identity.generate();
        char[] noPassword = {};
        KeyStore keys = KeyStore.getInstance("PKCS12");
        keys.load(null, null);
        keys.setKeyEntry("broker", identity.privateKey(), noPassword, new Certificate[] {identity.certificate()});
        KeyManagerFactory managers = KeyManagerFactory.getInstance("SunX509");
        managers.init(keys, noPassword);
        SSLContext tls = SSLContext.getInstance("TLSv1.3");
        tls.init(managers.getKeyManagers(), null, null);
        server.setHttpsConfigurator(new HttpsConfigurator(tls));
        server.createContext("/", this::answer);
        server.start();
        Address address = new Address("127.0.0.1", server.getAddress().getPort());
        Connection connection = new Connection(address, List.of(), identity.fingerprint(), "token");
        Files.write(connectionFile, connection.toJson().toBytes());
    }

    void offer(Chunk manifest, Chunk content) {
        for (Chunk chunk : List.of(manifest, content)) {
            chunks.put(Routes.chunk(chunk.id()), chunk.stored());
        }
        answer = new Claim.Hit(new ArtifactRef(manifest.id(), 1, false));
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            exchange.getRequestBody().readAllBytes();
            byte[] body = chunks.getOrDefault(
                    exchange.getRequestURI().getPath(), answer.toJson().toBytes());
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
