package org.compilebroker.client.recipe;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;

/** Writes a recipe as a {@code broker.toml} that explains itself. */
public final class RecipeWriter {
    private static final Map<Setting, String> EXAMPLES = Map.of(
            Setting.ENV, "[\"MODEL_ORDER\"]",
            Setting.STAGE, "[\"project\", \"runtime\"]",
            Setting.GPU, "true");

    private RecipeWriter() {}

    /** @param examples TOML values, shown as comments for the settings that have no value */
    public static String write(Map<Setting, List<String>> values, Map<Setting, String> examples) {
        StringBuilder toml = new StringBuilder("# What compile-broker caches. 'broker-client key' shows the result.\n");
        for (Setting setting : Setting.values()) {
            List<String> value = values.get(setting);
            String example = examples.getOrDefault(setting, EXAMPLES.getOrDefault(setting, ""));
            if (value != null || !example.isEmpty()) {
                toml.append("\n# ")
                        .append(setting.description().replace(" Repeatable.", ""))
                        .append(value == null ? "\n# " : "\n")
                        .append(setting.key())
                        .append(" = ")
                        .append(value == null ? example : tomlOf(setting, value))
                        .append('\n');
            }
        }
        return toml.toString();
    }

    private static String tomlOf(Setting setting, List<String> value) {
        return switch (setting == Setting.RUNTIME && value.size() == 1 ? Setting.Kind.TEXT : setting.kind()) {
            case SWITCH -> value.get(0);
            case TEXT -> quote(value.get(0));
            case LIST -> value.stream().map(RecipeWriter::quote).collect(joining(", ", "[", "]"));
        };
    }

    private static String quote(String text) {
        if (text.contains("\"") && text.matches("[^'\\p{Cntrl}]*")) {
            return "'" + text + "'";
        }
        StringBuilder quoted = new StringBuilder("\"");
        text.chars().forEach(c -> {
            if (Character.isISOControl(c)) {
                quoted.append(String.format("\\u%04X", c));
            } else {
                quoted.append(c == '"' || c == '\\' ? "\\" : "").append((char) c);
            }
        });
        return quoted.append('"').toString();
    }
}
