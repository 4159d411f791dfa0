package org.compilebroker.server.cli;

import java.util.List;
import org.compilebroker.client.protocol.Address;
import org.compilebroker.client.protocol.Connection;
import org.compilebroker.client.protocol.JsonObject;
import org.compilebroker.client.protocol.MalformedMessageException;
import org.compilebroker.key.Digest;
import org.compilebroker.server.auth.Token;

/**
 * Where a broker that is ready can be reached.
 *
 * @param localAdminUrl the admin listener as seen from its own host, which needs no name to resolve
 * @param plainChunksUrl the plain listener, without any prefix, or empty
 * @param siteFile the connection file for users of MUNGE, or empty
 */
record Endpoints(
        Address address,
        List<String> otherHosts,
        Digest fingerprint,
        String adminUrl,
        String localAdminUrl,
        String plainChunksUrl,
        String connectionFile,
        String siteFile) {
    static Endpoints fromJson(JsonObject json) throws MalformedMessageException {
        try {
            return new Endpoints(
                    Address.parse(json.text("address")),
                    json.list("otherHosts", String.class),
                    json.digest("fingerprint"),
                    json.text("adminUrl"),
                    json.text("localAdminUrl"),
                    json.has("plainChunksUrl") ? json.text("plainChunksUrl") : "",
                    json.text("connectionFile"),
                    json.has("siteFile") ? json.text("siteFile") : "");
        } catch (IllegalArgumentException e) {
            throw new MalformedMessageException("\"address\": " + e.getMessage());
        }
    }

    Connection connectionWith(Token token) {
        return new Connection(address, otherHosts, fingerprint, token.reveal());
    }

    JsonObject toJson() {
        return new JsonObject()
                .put("address", address.toString())
                .put("otherHosts", otherHosts)
                .put("fingerprint", fingerprint.toString())
                .put("adminUrl", adminUrl)
                .put("localAdminUrl", localAdminUrl)
                .put("plainChunksUrl", plainChunksUrl)
                .put("connectionFile", connectionFile)
                .put("siteFile", siteFile);
    }
}
