package org.compilebroker.client.protocol;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.compilebroker.client.recipe.Spelling;
import org.compilebroker.key.Digest;

/**
 * The connection file: where the broker is, how to recognise it, and the user's token.
 *
 * @param otherHosts more names or IP addresses of the same listener, for nodes that cannot reach {@code address}
 * @param fingerprint the SHA-256 of the broker's certificate in DER
 * @param token empty in a site's file, whose users log in with MUNGE
 * @param chunkProxy a site's caching HTTP proxy, which people add by hand
 */
public record Connection(
        Address address, List<String> otherHosts, Digest fingerprint, String token, Optional<Address> chunkProxy) {
    public static final String VARIABLE = "COMPILE_BROKER_CONNECTION";
    public static final Path SITE_FILE = Path.of("/etc/compile-broker/connection.json");

    private static final List<String> FIELDS = List.of("address", "otherHosts", "fingerprint", "token", "chunkProxy");

    public Connection {
        otherHosts = List.copyOf(otherHosts);
    }

    public Connection(Address address, List<String> otherHosts, Digest fingerprint, String token) {
        this(address, otherHosts, fingerprint, token, Optional.empty());
    }

    /**
     * Reads {@code http://HOST:PORT} or {@code HOST:PORT}. Blank text names no proxy.
     *
     * @throws IllegalArgumentException with a message that does not quote {@code text}, which may hold a password
     */
    public static Optional<Address> parseProxy(String text) {
        return text.isBlank() ? Optional.empty() : Optional.of(Address.parseUrl("http", text));
    }

    public static Path defaultFile(Path home) {
        return home.resolve(".config/compile-broker/connection.json");
    }

    public static Connection fromJson(JsonObject json) throws MalformedMessageException {
        refuseMisspeltFields(json);
        String token = json.has("token") ? json.text("token").strip() : "";
        for (int i = 0; i < token.length(); i++) {
            if (token.charAt(i) <= ' ' || token.charAt(i) > '~') {
                throw new MalformedMessageException("\"token\" has a character that no token has");
            }
        }
        return new Connection(addressIn(json), otherHostsIn(json), fingerprintIn(json), token, proxyIn(json));
    }

    /** Other unknown fields are left for later releases. */
    private static void refuseMisspeltFields(JsonObject json) throws MalformedMessageException {
        for (String name : json.names()) {
            Optional<String> meant = FIELDS.contains(name) ? Optional.empty() : Spelling.nearest(name, FIELDS);
            if (meant.isPresent() && !json.has(meant.get())) {
                throw new MalformedMessageException(
                        "\"" + name + "\" is no field (did you mean \"" + meant.get() + "\"?)");
            }
        }
    }

    private static List<String> otherHostsIn(JsonObject json) throws MalformedMessageException {
        if (!json.has("otherHosts")) {
            return List.of();
        }
        List<String> texts = json.fields().get("otherHosts") instanceof String one
                ? List.of(one.split(",", -1))
                : json.list("otherHosts", String.class);
        List<String> hosts = new ArrayList<>();
        for (String text : texts) {
            String host = text.replace("[", "").replace("]", "").strip();
            if (!host.isEmpty() && !Address.isHost(host)) {
                throw new MalformedMessageException("\"otherHosts\" must be names or IP addresses, without a port");
            }
            if (!host.isEmpty()) {
                hosts.add(host);
            }
        }
        return hosts;
    }

    /** Also as OpenSSL and browsers show one. */
    private static Digest fingerprintIn(JsonObject json) throws MalformedMessageException {
        String digits = json.text("fingerprint").toLowerCase(Locale.ROOT).replace("sha256:", "");
        try {
            return Digest.parse(digits.replace(":", "").replace(" ", "").strip());
        } catch (IllegalArgumentException e) {
            throw new MalformedMessageException("\"fingerprint\" must be 64 hexadecimal digits");
        }
    }

    private static Address addressIn(JsonObject json) throws MalformedMessageException {
        try {
            return Address.parseUrl("https", json.text("address"));
        } catch (IllegalArgumentException e) {
            throw new MalformedMessageException("\"address\" " + e.getMessage());
        }
    }

    private static Optional<Address> proxyIn(JsonObject json) throws MalformedMessageException {
        try {
            return parseProxy(json.has("chunkProxy") ? json.text("chunkProxy") : "");
        } catch (IllegalArgumentException e) {
            throw new MalformedMessageException("\"chunkProxy\" " + e.getMessage());
        }
    }

    public JsonObject toJson() {
        JsonObject json = new JsonObject()
                .put("address", address.toString())
                .put("otherHosts", otherHosts)
                .put("fingerprint", fingerprint.toString());
        if (chunkProxy.isPresent()) {
            json.put("chunkProxy", "http://" + chunkProxy.get());
        }
        return token.isEmpty() ? json : json.put("token", token);
    }

    public Connection withoutToken() {
        return new Connection(address, otherHosts, fingerprint, "", chunkProxy);
    }

    public Connection withChunkProxy(Optional<Address> proxy) {
        return new Connection(address, otherHosts, fingerprint, token, proxy);
    }

    /** Leaves the token out, so that it cannot reach a log. */
    @Override
    public String toString() {
        return "Connection[" + address + "]";
    }
}
