package org.compilebroker.probe;

import java.util.HashSet;
import java.util.Set;

/** POWER's cpuinfo lists no features: the generation, in a line like {@code POWER9, altivec supported}, decides. */
final class PowerFeatures {
    private static final String POWER = "power";
    private static final int FIRST_LITTLE_ENDIAN_GENERATION = 8;
    private static final int MAX_DIGITS = 2;

    private PowerFeatures() {}

    static boolean describes(String cpu) {
        return generation(cpu) > 0;
    }

    /** One feature, such as {@code power9}, for each generation whose code this CPU runs. */
    static Set<String> of(String cpu) {
        Set<String> features = new HashSet<>();
        for (int generation = generation(cpu); generation >= FIRST_LITTLE_ENDIAN_GENERATION; generation--) {
            features.add(POWER + generation);
        }
        if (cpu.contains("altivec supported")) {
            features.add("altivec");
        }
        return features;
    }

    /** Zero if there is none. The kernel writes {@code POWER8NVL} and {@code POWER10}, but {@code Power11}. */
    private static int generation(String cpu) {
        if (!cpu.regionMatches(true, 0, POWER, 0, POWER.length())) {
            return 0;
        }
        int start = POWER.length();
        int end = start;
        while (end < Math.min(cpu.length(), start + MAX_DIGITS) && Character.isDigit(cpu.charAt(end))) {
            end++;
        }
        return end == start ? 0 : Integer.parseInt(cpu, start, end, 10);
    }
}
