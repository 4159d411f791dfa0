package org.compilebroker.client.protocol;

import java.nio.file.Path;
import java.util.List;
import org.compilebroker.key.Digest;

/**
 * The connection file: where the broker is, how to recognise it, and the user's token.
 *
 * @param otherHosts more names or IP addresses of the same listener, for nodes that cannot reach {@code address}
 * @param fingerprint the SHA-256 of the broker's certificate in DER
 * @param token empty in a site's file, whose users log in with MUNGE
 */
public record Connection(Address address, List<String> otherHosts, Digest fingerprint, String token) {
    public static final String VARIABLE = "COMPILE_BROKER_CONNECTION";
    public static final Path SITE_FILE = Path.of("/etc/compile-broker/connection.json");

    public Connection {
        otherHosts = List.copyOf(otherHosts);
    }

    public static Path defaultFile(Path home) {
        return home.resolve(".config/compile-broker/connection.json");
    }

    public static Connection fromJson(JsonObject json) throws MalformedMessageException {
        String token = json.has("token") ? json.text("token").strip() : "";
        for (int i = 0; i < token.length(); i++) {
            if (token.charAt(i) <= ' ' || token.charAt(i) > '~') {
                throw new MalformedMessageException("\"token\" has a character that no token has");
            }
        }
        try {
            return new Connection(
                    Address.parse(json.text("address").strip()),
                    json.has("otherHosts") ? json.list("otherHosts", String.class) : List.of(),
                    json.digest("fingerprint"),
                    token);
        } catch (IllegalArgumentException e) {
            throw new MalformedMessageException("\"address\": " + e.getMessage());
        }
    }

    public JsonObject toJson() {
        JsonObject json = new JsonObject()
                .put("address", address.toString())
                .put("otherHosts", otherHosts)
                .put("fingerprint", fingerprint.toString());
        return token.isEmpty() ? json : json.put("token", token);
    }

    public Connection withoutToken() {
        return new Connection(address, otherHosts, fingerprint, "");
    }

    /** Leaves the token out, so that it cannot reach a log. */
    @Override
    public String toString() {
        return "Connection[" + address + "]";
    }
}
