package org.compilebroker.probe;

import java.util.HashSet;
import java.util.Set;

/**
 * What a CPU says about itself.
 *
 * @param vendor the vendor string on x86-64 and the implementer's code on Arm; otherwise empty
 * @param model the part number on Arm and the core's name on RISC-V; otherwise empty
 * @param features instruction-set features only
 */
record Cpu(Family family, String vendor, String model, Set<String> features) {
    Cpu {
        features = Set.copyOf(features);
    }

    Cpu withFeatures(Set<String> features) {
        return new Cpu(family, vendor, model, features);
    }

    /** A thread may move between cores at any time, so it can rely only on what both have. */
    Cpu commonWith(Cpu other) {
        Set<String> common = new HashSet<>(features);
        common.retainAll(other.features);
        return withFeatures(common);
    }
}
