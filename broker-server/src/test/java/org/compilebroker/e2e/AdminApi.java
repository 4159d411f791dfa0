package org.compilebroker.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.util.List;
import org.compilebroker.client.protocol.JsonObject;
import org.compilebroker.server.cli.Installation;

/** A running broker's admin listener. */
record AdminApi(String url, String token) {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    static AdminApi of(ThrowawayBroker broker) throws IOException {
        return of(broker.server());
    }

    static AdminApi of(Installation broker) throws IOException {
        return new AdminApi(broker.adminUrl(), broker.adminToken());
    }

    String createToken(String namespace) throws IOException {
        JsonObject request = new JsonObject().put("namespace", namespace);
        String reply = exchange("POST", "/api/v1/tokens", BodyPublishers.ofString(request.toString()), 201);
        return JsonObject.parse(reply.getBytes(UTF_8)).text("token");
    }

    void setQuota(String namespace, long bytes) {
        String request = new JsonObject().put("quotaBytes", bytes).toString();
        exchange("PUT", "/api/v1/namespaces/" + namespace + "/quota", BodyPublishers.ofString(request), 200);
    }

    String text(String method, String path) {
        return exchange(method, path, BodyPublishers.noBody(), 200);
    }

    private String exchange(String method, String path, BodyPublisher body, int status) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url + path))
                .header("Authorization", "Bearer " + token)
                .method(method, body)
                .build();
        HttpResponse<String> response =
                HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
        assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
        return response.body();
    }

    JsonObject call(String method, String path) throws IOException {
        return JsonObject.parse(text(method, "/api/v1" + path).getBytes(UTF_8));
    }

    List<JsonObject> list(String name) throws IOException {
        return call("GET", "/" + name + "?limit=1000").list(name, JsonObject.class);
    }
}
