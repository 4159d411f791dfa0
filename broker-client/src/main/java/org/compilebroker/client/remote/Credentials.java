package org.compilebroker.client.remote;

import java.io.IOException;
import org.compilebroker.client.protocol.Connection;
import org.compilebroker.client.protocol.JsonObject;
import org.compilebroker.client.protocol.Problem;
import org.compilebroker.client.protocol.Routes;
import org.compilebroker.probe.Munge;

/** The token that requests bear: the connection file's or, where that has none, one that MUNGE earns. */
final class Credentials {
    private static final String FIX = "Ask the broker's admin for a connection file with a token.";

    /** Sends a login's body to the broker. */
    interface Login {
        Response send(byte[] body) throws IOException;
    }

    private final Connection connection;
    private String token;

    Credentials(Connection connection) {
        this.connection = connection;
        this.token = connection.token();
    }

    /** @throws BrokerException if there is no token to be had, which trying again would not change */
    synchronized String token(Login login) throws IOException {
        if (token.isEmpty()) {
            Response response = login.send(
                    new JsonObject().put("credential", mungeCredential()).toBytes());
            if (response.retryAfter().isPresent()) {
                throw new IOException("it is too busy for a login");
            }
            JsonObject json = JsonObject.parse(response.body());
            if (!json.has("token")) {
                Problem problem = Problem.fromJson(json);
                throw new BrokerException(
                        "the connection file has no token, and the broker at " + connection.address()
                                + " refuses a login: " + problem.message() + ".",
                        FIX,
                        problem.code());
            }
            token = json.text("token");
        }
        return token;
    }

    /** Forgets a token that a login gave, as it ends with the broker's process. False for the file's own. */
    synchronized boolean forget(String refused) {
        if (!connection.token().isEmpty()) {
            return false;
        }
        if (token.equals(refused)) {
            token = "";
        }
        return true;
    }

    private String mungeCredential() throws BrokerException {
        try {
            return Munge.load().encode(Routes.loginPayload(connection.fingerprint()));
        } catch (IOException e) {
            throw new BrokerException(
                    "the connection file has no token, and this node has no working MUNGE (" + e.getMessage() + ").",
                    FIX,
                    Problem.Code.UNAUTHORIZED);
        }
    }
}
