package org.compilebroker.client.recipe;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.toml.TomlFactory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a {@code broker.toml}. Every complaint names the file and the line. */
public final class RecipeParser {
    private static final int MAX_BYTES = 1 << 20;

    private final Path file;
    private final String text;

    private RecipeParser(Path file, String text) {
        this.file = file;
        this.text = text;
    }

    public static Recipe parse(Path file) throws IOException {
        RecipeParser parser = new RecipeParser(file, read(file));
        Map<Setting, List<String>> values = parser.settings();
        Map<Setting, Integer> lines = new EnumMap<>(Setting.class);
        for (Setting setting : values.keySet()) {
            Matcher line = parser.linesThatSet(setting.key());
            lines.put(setting, line.find() ? parser.numberOf(line) : 1);
        }
        return new Recipe(Objects.requireNonNull(file.getParent()).toRealPath(), Optional.of(file), values, lines);
    }

    private static String read(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new RecipeException(
                    "the recipe " + file + (Files.exists(file) ? " is not a file." : " does not exist."),
                    "Give --recipe the path of a broker.toml.");
        }
        if (Files.size(file) > MAX_BYTES) {
            throw new RecipeException(
                    file + " is larger than a recipe's limit of 1 MiB.", "Use folders or globs in 'sources'.");
        }
        byte[] bytes = Files.readAllBytes(file);
        // Neither byte of a UTF-16 byte order mark occurs in UTF-8.
        boolean utf16 = bytes.length > 0 && (bytes[0] & 0xFE) == 0xFE;
        try {
            String text = (utf16 ? UTF_16 : UTF_8)
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString();
            return (text.startsWith("\uFEFF") ? text.substring(1) : text).replace("\r\n", "\n");
        } catch (CharacterCodingException e) {
            throw new RecipeException(file + " is not UTF-8 text.", "Save it as UTF-8.");
        }
    }

    private Map<Setting, List<String>> settings() throws IOException {
        Map<Setting, List<String>> values = new EnumMap<>(Setting.class);
        try (JsonParser toml = new TomlFactory().createParser(text)) {
            toml.nextToken();
            for (String key = toml.nextFieldName(); key != null; key = toml.nextFieldName()) {
                Setting setting = settingNamed(key);
                values.put(setting, valueOf(setting, toml));
            }
        } catch (JsonProcessingException e) {
            if (String.valueOf(e.getOriginalMessage()).startsWith("Duplicate key")) {
                refuseRepeatedSettings();
            }
            JsonLocation location = e.getLocation();
            throw new RecipeException(
                    file + (location == null ? "" : ":" + location.getLineNr()) + ": this is not valid TOML: "
                            + e.getOriginalMessage() + ".",
                    "Write each setting once, with its text in quotes, as in: build = \"make\"");
        }
        return values;
    }

    /** The parser notices one only when it has read on, and does not name it. */
    private void refuseRepeatedSettings() throws RecipeException {
        for (Setting setting : Setting.values()) {
            Matcher line = linesThatSet(setting.key());
            boolean isSet = line.find();
            if (isSet && line.find()) {
                throw new RecipeException(
                        placeOf(line) + ": '" + setting.key() + "' is set twice.", "Keep one of the two.");
            }
        }
    }

    private Setting settingNamed(String key) throws RecipeException {
        List<String> keys = new ArrayList<>();
        for (Setting setting : Setting.values()) {
            if (setting.key().equals(key)) {
                return setting;
            }
            keys.add(setting.key());
        }
        throw new RecipeException(where(key) + ": there is no setting '" + key + "'.", Spelling.advice(key, keys));
    }

    private List<String> valueOf(Setting setting, JsonParser toml) throws IOException {
        JsonToken token = toml.nextToken();
        if (setting.kind() == Setting.Kind.SWITCH ? token.isBoolean() : token == JsonToken.VALUE_STRING) {
            return List.of(toml.getText());
        }
        if (setting.kind() == Setting.Kind.LIST && token == JsonToken.START_ARRAY) {
            List<String> texts = new ArrayList<>();
            while (toml.nextToken() == JsonToken.VALUE_STRING) {
                texts.add(toml.getText());
            }
            if (toml.currentToken() == JsonToken.END_ARRAY) {
                return texts;
            }
        }
        String expected = switch (setting.kind()) {
            case TEXT -> "text in quotes: " + setting.key() + " = \"" + setting.label() + "\"";
            case LIST -> "a list of texts: " + setting.key() + " = [\"" + setting.label() + "\"]";
            case SWITCH -> "true or false, without quotes.";
        };
        throw new RecipeException(
                where(setting.key()) + ": '" + setting.key() + "' has the wrong kind of value.",
                "It takes " + expected);
    }

    /** The parser keeps no positions, so the key is looked for in the text. */
    private String where(String key) {
        Matcher line = linesThatSet(key);
        return line.find() ? placeOf(line) : file.toString();
    }

    private Matcher linesThatSet(String key) {
        return Pattern.compile("^[ \\t\\[\"']*" + Pattern.quote(key) + "[\"' \\t]*[=.\\]]", Pattern.MULTILINE)
                .matcher(text);
    }

    private String placeOf(Matcher line) {
        return file + ":" + numberOf(line);
    }

    private int numberOf(Matcher line) {
        return (int) text.substring(0, line.end()).lines().count();
    }
}
