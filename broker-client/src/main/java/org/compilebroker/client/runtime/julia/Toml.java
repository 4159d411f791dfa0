package org.compilebroker.client.runtime.julia;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.toml.TomlFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A value in one of Julia's TOML files. Asking for what is not there gives an empty one. */
record Toml(Optional<String> text, Map<String, Toml> fields, List<Toml> elements) {
    static final Toml EMPTY = new Toml(Optional.empty(), Map.of(), List.of());

    static Toml read(Path file) throws IOException {
        try (JsonParser parser = new TomlFactory().createParser(Files.readString(file))) {
            parser.nextToken();
            return valueOf(parser);
        } catch (JsonProcessingException e) {
            throw new IOException(file + " is not valid TOML: " + e.getOriginalMessage() + ".", e);
        }
    }

    private static Toml valueOf(JsonParser parser) throws IOException {
        Map<String, Toml> fields = new LinkedHashMap<>();
        List<Toml> elements = new ArrayList<>();
        if (parser.currentToken() == JsonToken.START_OBJECT) {
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                parser.nextToken();
                fields.put(name, valueOf(parser));
            }
        } else if (parser.currentToken() == JsonToken.START_ARRAY) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                elements.add(valueOf(parser));
            }
        } else {
            return new Toml(Optional.of(parser.getText()), Map.of(), List.of());
        }
        return new Toml(Optional.empty(), fields, elements);
    }

    Toml get(String name) {
        return fields.getOrDefault(name, EMPTY);
    }

    /** Part of a key. A record's own takes 15 ms to link. */
    @Override
    public String toString() {
        return "Toml[text=" + text + ", fields=" + fields + ", elements=" + elements + "]";
    }
}
