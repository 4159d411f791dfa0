package org.compilebroker.e2e;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.compilebroker.client.protocol.Connection;
import org.compilebroker.client.protocol.JsonObject;
import org.compilebroker.server.WireClient;
import org.compilebroker.server.cli.Installation;

/** The built broker, on loopback. */
final class ThrowawayBroker implements AutoCloseable {
    private final Installation installation;

    ThrowawayBroker(Path home) {
        installation = new Installation(home);
    }

    /** Returns when it is ready. Started again, it has the same store and port. */
    void start(String... options) throws IOException {
        installation.start(options).json();
    }

    /** As {@code kill -9}. */
    void kill() throws IOException {
        installation.kill();
    }

    /** For its other commands. */
    Installation installation() {
        return installation;
    }

    Path connectionFile() {
        return installation.connectionFile;
    }

    Connection connection() throws IOException {
        return installation.connection();
    }

    JsonObject status() throws IOException {
        return installation.run("status", "--json").json();
    }

    List<JsonObject> leases() throws IOException {
        return status().list("leases", JsonObject.class);
    }

    /** Waits until a lease is held, with this many clients waiting for it. */
    void awaitWaiters(int count) {
        Sandbox.patiently().alias("a lease with " + count + " waiters").until(() -> {
            List<JsonObject> leases = leases();
            return leases.size() == 1 && leases.get(0).count("waiters") == count;
        });
    }

    List<JsonObject> artifacts() throws IOException {
        try (WireClient client = installation.client()) {
            return client.list();
        }
    }

    @Override
    public void close() {
        installation.close();
    }
}
