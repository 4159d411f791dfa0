package org.compilebroker.server.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Shares {@code ulimit -n} out. The store's part is kept from clients, because a flush that fails stops all writes. */
public final class OpenFiles {
    private static final Pattern LIMIT = Pattern.compile("Max open files +(\\d{1,9}) ");
    private static final int USUAL_LIMIT = 1024;
    private static final int MOST_FOR_THE_STORE = 256;

    /** Jars, logs, selectors and listeners. */
    private static final int FOR_THE_PROCESS = 96;

    private static final int FEWEST_SPARE = 16;

    private OpenFiles() {}

    static int forTheStore() {
        return Math.min(MOST_FOR_THE_STORE, limit() / 4);
    }

    /** What is left for connections. */
    public static int spare() {
        return Math.max(FEWEST_SPARE, limit() - forTheStore() - FOR_THE_PROCESS);
    }

    /** The JVM has raised it to the hard limit. */
    private static int limit() {
        try {
            Matcher limit = LIMIT.matcher(Files.readString(Path.of("/proc/self/limits")));
            return limit.find() ? Integer.parseInt(limit.group(1)) : Integer.MAX_VALUE;
        } catch (IOException noProc) {
            return USUAL_LIMIT;
        }
    }
}
