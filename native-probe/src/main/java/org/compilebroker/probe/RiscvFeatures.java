package org.compilebroker.probe;

import java.util.HashSet;
import java.util.Set;

/** The unprivileged extensions in a RISC-V ISA string, such as {@code rv64imafdc_zba_sstc}. */
final class RiscvFeatures {
    private static final String BASE = "rv64";
    /** The hypervisor extension, and the privilege modes that older kernels list. */
    private static final String PRIVILEGED_LETTERS = "hsu";

    private RiscvFeatures() {}

    static boolean describes(String isa) {
        return isa.startsWith(BASE);
    }

    static Set<String> of(String isa) {
        Set<String> features = new HashSet<>();
        // The first long name may follow the single letters without an underscore.
        int lettersEnd = BASE.length();
        while (lettersEnd < isa.length() && "_zx".indexOf(isa.charAt(lettersEnd)) < 0) {
            lettersEnd++;
        }
        String letters = isa.substring(BASE.length(), lettersEnd).replace("g", "imafd");
        for (int i = 0; i < letters.length(); i++) {
            String letter = letters.substring(i, i + 1);
            if (!PRIVILEGED_LETTERS.contains(letter)) {
                features.add(letter);
            }
        }
        for (String extension : Words.of(isa.substring(lettersEnd).replace('_', ' '))) {
            // Standard extensions start with z and vendors' with x; those with s are the supervisor's.
            if (extension.startsWith("z") || extension.startsWith("x")) {
                features.add(extension);
            }
        }
        return features;
    }
}
