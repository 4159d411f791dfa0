package org.compilebroker.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import org.compilebroker.client.protocol.JsonObject;

/** A running broker's admin listener, as a script finds it through {@code status --json}. */
record AdminApi(String url, String token) {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    static AdminApi of(ThrowawayBroker broker) throws IOException {
        JsonObject status = broker.status();
        return new AdminApi(status.text("adminUrl"), status.text("adminToken"));
    }

    String text(String method, String path) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url + path))
                .header("Authorization", "Bearer " + token)
                .method(method, HttpRequest.BodyPublishers.noBody())
                .build();
        HttpResponse<String> response =
                HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return response.body();
    }

    JsonObject call(String method, String path) throws IOException {
        return JsonObject.parse(text(method, "/api/v1" + path).getBytes(UTF_8));
    }

    List<JsonObject> list(String name) throws IOException {
        return call("GET", "/" + name + "?limit=1000").list(name, JsonObject.class);
    }
}
