package org.compilebroker.client.recipe;

import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What to cache.
 *
 * @param folder where relative names start, and where {@code build} runs
 * @param file the {@code broker.toml}, if there is one
 * @param values the settings that were given; a text or a switch is a list of one
 */
public record Recipe(Path folder, Optional<Path> file, Map<Setting, List<String>> values) {
    /** A recipe with no file, and nothing set yet. */
    public static Recipe blank(Path folder) {
        return new Recipe(folder, Optional.empty(), Map.of());
    }

    /** This recipe with {@code overrides} in place of its own values. */
    public Recipe with(Map<Setting, List<String>> overrides) {
        Map<Setting, List<String>> merged = new EnumMap<>(Setting.class);
        merged.putAll(values);
        merged.putAll(overrides);
        return new Recipe(folder, file, merged);
    }

    /** Empty for blank text too, so that {@code --build ''} takes a build away. */
    public Optional<String> text(Setting setting) {
        List<String> texts = list(setting);
        return texts.isEmpty() || texts.get(0).isBlank()
                ? Optional.empty()
                : Optional.of(texts.get(0).strip());
    }

    public List<String> list(Setting setting) {
        return values.getOrDefault(setting, List.of());
    }

    public boolean isOn(Setting setting) {
        return list(setting).contains("true");
    }

    /** What people call it: the name of its folder. */
    public String name() {
        Path name = folder.getFileName();
        return name == null ? "/" : name.toString();
    }

    /** Where its settings came from, for a message. */
    public String origin() {
        return file.isPresent() ? file.get().toString() : "the recipe";
    }
}
