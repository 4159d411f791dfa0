package org.compilebroker.client.protocol;

import java.time.Instant;
import org.compilebroker.key.Key;

/** One row of a namespace's list of artifacts. */
public record ArtifactSummary(
        Key key,
        Provenance provenance,
        long generation,
        long files,
        long contentBytes,
        long storedBytes,
        Instant created) {
    public static ArtifactSummary fromJson(JsonObject json) throws MalformedMessageException {
        return new ArtifactSummary(
                new Key(json.digest("key")),
                Provenance.fromJson(json),
                json.count("generation"),
                json.count("files"),
                json.count("contentBytes"),
                json.count("storedBytes"),
                Instant.ofEpochMilli(json.count("createdMillis")));
    }

    public JsonObject toJson() {
        return provenance
                .toJson()
                .put("key", key.toString())
                .put("generation", generation)
                .put("files", files)
                .put("contentBytes", contentBytes)
                .put("storedBytes", storedBytes)
                .put("createdMillis", created.toEpochMilli());
    }
}
