package org.compilebroker.client.protocol;

import java.time.Duration;

/**
 * Where an artifact came from, for people. None of it is part of the key.
 *
 * @param recipe the name of the recipe's folder
 * @param architecture the architecture's id
 */
public record Provenance(String recipe, String runtime, String architecture, String host, Duration buildTime) {
    public static Provenance fromJson(JsonObject json) throws MalformedMessageException {
        return new Provenance(
                json.text("recipe"),
                json.text("runtime"),
                json.text("architecture"),
                json.text("host"),
                json.millis("buildMillis"));
    }

    public JsonObject toJson() {
        return new JsonObject()
                .put("recipe", recipe)
                .put("runtime", runtime)
                .put("architecture", architecture)
                .put("host", host)
                .put("buildMillis", buildTime.toMillis());
    }
}
