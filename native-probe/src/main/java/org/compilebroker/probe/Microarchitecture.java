package org.compilebroker.probe;

import java.util.Set;

/**
 * A named kind of CPU.
 *
 * @param vendor as in {@link Cpu}; empty for a level that any vendor's CPU can reach
 * @param model as in {@link Cpu}, or empty
 * @param ancestors the names of all that it extends
 * @param features all that it needs, its ancestors' included
 */
record Microarchitecture(String name, String vendor, String model, Set<String> ancestors, Set<String> features) {
    boolean isGeneric() {
        return vendor.isEmpty();
    }

    boolean runsOn(Cpu cpu) {
        return (isGeneric() || vendor.equals(cpu.vendor())) && cpu.features().containsAll(features);
    }

    boolean isNewerThan(Microarchitecture other) {
        return ancestors.size() == other.ancestors.size()
                ? features.size() > other.features.size()
                : ancestors.size() > other.ancestors.size();
    }
}
