package org.compilebroker.probe;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Picks the instruction-set features out of the kernel's flags, by their whole name or by how it starts. */
record FeatureFilter(Set<String> names, List<String> prefixes) {
    Set<String> keep(List<String> flags) {
        Set<String> features = new HashSet<>();
        for (String flag : flags) {
            if (names.contains(flag) || hasKnownPrefix(flag)) {
                features.add(flag);
            }
        }
        return features;
    }

    private boolean hasKnownPrefix(String flag) {
        for (String prefix : prefixes) {
            if (flag.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }
}
