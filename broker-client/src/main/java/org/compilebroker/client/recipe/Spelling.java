package org.compilebroker.client.recipe;

import java.util.List;
import java.util.Locale;

/** Advice for a name that is not among the known ones. */
public final class Spelling {
    private static final int MAX_EDITS = 2;

    private Spelling() {}

    public static String advice(String given, List<String> known) {
        for (String name : known) {
            if (isWithin(MAX_EDITS, given.toLowerCase(Locale.ROOT), name)) {
                return "Did you mean '" + name + "'?";
            }
        }
        return "Use one of: " + String.join(", ", known) + ".";
    }

    private static boolean isWithin(int edits, String a, String b) {
        if (a.isEmpty() || b.isEmpty()) {
            return a.length() + b.length() <= edits;
        }
        if (a.charAt(0) == b.charAt(0)) {
            return isWithin(edits, a.substring(1), b.substring(1));
        }
        return edits > 0
                && (isWithin(edits - 1, a.substring(1), b.substring(1))
                        || isWithin(edits - 1, a.substring(1), b)
                        || isWithin(edits - 1, a, b.substring(1)));
    }
}
