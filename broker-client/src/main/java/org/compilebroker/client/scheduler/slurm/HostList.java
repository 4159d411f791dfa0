package org.compilebroker.client.scheduler.slurm;

import java.util.ArrayList;
import java.util.List;

/** Slurm's short form of many host names, such as {@code gpu1,rack[1-2]n[01-16,20]}. */
final class HostList {
    private static final int MAX_HOSTS = 1 << 20;
    private static final int MAX_NAME_CHARACTERS = 255;

    private HostList() {}

    /** Empty if it is no host list. */
    static List<String> expand(String list) {
        List<String> hosts = new ArrayList<>();
        int start = 0;
        boolean inBrackets = false;
        try {
            for (int i = 0; i <= list.length(); i++) {
                char c = i < list.length() ? list.charAt(i) : ',';
                inBrackets = c == '[' || (inBrackets && c != ']');
                if (c == ',' && !inBrackets) {
                    expand("", list.substring(start, i), hosts);
                    start = i + 1;
                }
            }
        } catch (IllegalArgumentException e) {
            return List.of();
        }
        return inBrackets ? List.of() : hosts;
    }

    /** Every step of the search ends in a host or a refusal, so {@link #MAX_HOSTS} bounds its time too. */
    private static void expand(String prefix, String rest, List<String> hosts) {
        int open = rest.indexOf('[');
        if (prefix.length() > MAX_NAME_CHARACTERS || hosts.size() >= MAX_HOSTS) {
            throw new IllegalArgumentException("too long a list");
        }
        if (open < 0) {
            if (!prefix.isEmpty() || !rest.isEmpty()) {
                hosts.add(prefix.concat(rest));
            }
            return;
        }
        int close = rest.indexOf(']', open);
        for (String range : rest.substring(open + 1, close).split(",", -1)) {
            String[] ends = range.split("-", 2);
            long first = Long.parseLong(ends[0]);
            long last = Long.parseLong(ends[ends.length - 1]);
            if (last < first || last - first >= MAX_HOSTS) {
                throw new IllegalArgumentException("no range");
            }
            for (long step = 0; step <= last - first; step++) {
                String digits = Long.toString(first + step);
                String padding = "0".repeat(Math.max(0, ends[0].length() - digits.length()));
                expand(
                        String.join("", prefix, rest.substring(0, open), padding, digits),
                        rest.substring(close + 1),
                        hosts);
            }
        }
    }
}
