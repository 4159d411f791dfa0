package org.compilebroker.client.protocol;

import java.util.LinkedHashMap;
import java.util.Map;
import org.compilebroker.key.Digest;
import org.compilebroker.key.Section;

/**
 * Makes uploaded chunks the first generation of a key's artifact, and ends the lease.
 *
 * @param mergeable whether its files are independent, so that later ones may be united with them
 * @param parts the key's sections by name
 */
public record Commit(
        long fencingToken, Digest manifest, boolean mergeable, Provenance provenance, Map<String, Section> parts) {
    public static Commit fromJson(JsonObject json) throws MalformedMessageException {
        return new Commit(
                json.count("fencingToken"),
                json.digest("manifest"),
                json.flag("mergeable"),
                Provenance.fromJson(json.object("provenance")),
                partsFromJson(json.object("parts")));
    }

    public JsonObject toJson() {
        return new JsonObject()
                .put("fencingToken", fencingToken)
                .put("manifest", manifest.toString())
                .put("mergeable", mergeable)
                .put("provenance", provenance.toJson())
                .put("parts", partsToJson(parts));
    }

    public static JsonObject partsToJson(Map<String, Section> parts) {
        JsonObject json = new JsonObject();
        parts.forEach((name, section) -> json.put(name, JsonObject.ofTexts(section.values())));
        return json;
    }

    public static Map<String, Section> partsFromJson(JsonObject json) throws MalformedMessageException {
        Map<String, Section> parts = new LinkedHashMap<>();
        for (String name : json.names()) {
            JsonObject section = json.object(name);
            Map<String, String> values = new LinkedHashMap<>();
            for (String valueName : section.names()) {
                values.put(valueName, section.text(valueName));
            }
            parts.put(name, Section.of(values));
        }
        return parts;
    }
}
