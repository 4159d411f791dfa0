package org.compilebroker.key;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Exactly what tells two keys apart, down to one file, package, variable or CPU feature.
 *
 * @param changes section by section, and by name within each
 */
public record Difference(List<Change> changes) {
    public static final String ARCHITECTURE = "architecture";

    /** Each CPU feature is compared by itself, under this prefix and with the value {@code yes}. */
    public static final String FEATURE = "feature/";

    /** A value is empty on the side that lacks the name. */
    public record Change(String section, String name, Optional<String> before, Optional<String> after) {}

    public Difference {
        changes = List.copyOf(changes);
    }

    /** Both are {@link KeyParts#sections}. A section that one side lacks counts as empty. */
    public static Difference between(Map<String, Section> before, Map<String, Section> after) {
        Set<String> sections = new LinkedHashSet<>(after.keySet());
        sections.addAll(before.keySet());
        List<Change> changes = new ArrayList<>();
        for (String section : sections) {
            Map<String, String> old = valuesOf(before, section);
            Map<String, String> now = valuesOf(after, section);
            Set<String> names = new TreeSet<>(old.keySet());
            names.addAll(now.keySet());
            for (String name : names) {
                Change change = new Change(
                        section, name, Optional.ofNullable(old.get(name)), Optional.ofNullable(now.get(name)));
                if (!change.before().equals(change.after())) {
                    changes.add(change);
                }
            }
        }
        return new Difference(changes);
    }

    private static Map<String, String> valuesOf(Map<String, Section> parts, String name) {
        Section section = parts.get(name);
        Map<String, String> values = new TreeMap<>(section == null ? Map.of() : section.values());
        String features = name.equals(ARCHITECTURE) ? values.remove("features") : null;
        if (features != null && !features.isEmpty()) {
            for (String feature : features.split(" ", -1)) {
                values.put(FEATURE + feature, "yes");
            }
        }
        return values;
    }

    public boolean isEmpty() {
        return changes.isEmpty();
    }

    /**
     * Orders keys by nearness. Another architecture counts as one step, however many features differ: a little more
     * than one edit, and less than two.
     */
    public int distance() {
        int edits = (int) changes.stream()
                .filter(change -> !change.section().equals(ARCHITECTURE))
                .count();
        return 2 * edits + (edits < changes.size() ? 3 : 0);
    }
}
