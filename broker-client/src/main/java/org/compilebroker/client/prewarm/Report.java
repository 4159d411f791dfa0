package org.compilebroker.client.prewarm;

import java.util.Map;
import java.util.TreeMap;
import org.compilebroker.client.protocol.JsonObject;
import org.compilebroker.client.protocol.MalformedMessageException;
import org.compilebroker.key.Key;
import org.compilebroker.key.Section;

/**
 * What a job found on its node. The broker has the key's artifact.
 *
 * @param built whether this node made it
 */
public record Report(String node, Key key, Section architecture, boolean built) {
    static Report fromJson(JsonObject json) throws MalformedMessageException {
        JsonObject architecture = json.object("architecture");
        Map<String, String> values = new TreeMap<>();
        for (String name : architecture.names()) {
            values.put(name, architecture.text(name));
        }
        return new Report(json.text("node"), new Key(json.digest("key")), Section.of(values), json.flag("built"));
    }

    public JsonObject toJson() {
        return new JsonObject()
                .put("node", node)
                .put("key", key.toString())
                .put("architecture", JsonObject.ofTexts(architecture.values()))
                .put("built", built);
    }
}
