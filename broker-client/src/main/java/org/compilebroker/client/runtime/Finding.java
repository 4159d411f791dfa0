package org.compilebroker.client.runtime;

import java.io.IOException;
import org.compilebroker.client.node.Log;

/**
 * One thing that {@code doctor} found out.
 *
 * @param fix what to do about it; empty if all is well
 */
public record Finding(Level level, String text, String fix) {
    public enum Level {
        OK,
        /** Jobs run, but waste something. */
        WARNING,
        /** Jobs fail, hang or share nothing. */
        PROBLEM
    }

    public static Finding ok(String text) {
        return new Finding(Level.OK, text, "");
    }

    public static Finding warning(String text, String fix) {
        return new Finding(Level.WARNING, text, fix);
    }

    public static Finding problem(String text, String fix) {
        return new Finding(Level.PROBLEM, text, fix);
    }

    /** @param usualFix for a message that does not end with its own */
    public static Finding problem(IOException e, String usualFix) {
        String[] causeAndFix = Log.reasonOf(e).strip().split("\n", 2);
        return problem(causeAndFix[0], causeAndFix.length == 2 ? causeAndFix[1] : usualFix);
    }
}
