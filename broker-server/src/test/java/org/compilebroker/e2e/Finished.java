package org.compilebroker.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.compilebroker.client.protocol.JsonObject;

/** What a process left. A signal shows in the status as 128 plus its number. */
record Finished(int status, String out, String err) {
    /** Asserts that it exited 0, as all the methods below do. */
    Finished succeeded() {
        assertThat(status).as("the status after:%n%s%s", out, err).isZero();
        return this;
    }

    JsonObject json() throws IOException {
        return JsonObject.parse(succeeded().out.getBytes(UTF_8));
    }

    String key() throws IOException {
        return json().text("key");
    }

    String outcome() throws IOException {
        return json().text("outcome");
    }

    /** The cache folder that {@code fetch --json} reports. */
    Path cache() throws IOException {
        return Path.of(json().text("path"));
    }
}
