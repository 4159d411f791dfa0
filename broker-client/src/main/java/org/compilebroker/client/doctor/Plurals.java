package org.compilebroker.client.doctor;

final class Plurals {
    private Plurals() {}

    /** Such as {@code 1 CPU} or {@code 20 CPUs}. */
    static String of(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }
}
