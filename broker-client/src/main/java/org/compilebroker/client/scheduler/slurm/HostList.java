package org.compilebroker.client.scheduler.slurm;

import java.util.ArrayList;
import java.util.List;

/** Slurm's short form of many host names, such as {@code gpu1,rack[1-2]n[01-16,20]}. */
final class HostList {
    private static final int MAX_HOSTS = 1 << 20;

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
        } catch (NumberFormatException e) {
            return List.of();
        }
        return hosts;
    }

    private static void expand(String prefix, String rest, List<String> hosts) {
        int open = rest.indexOf('[');
        if (open < 0) {
            if (!prefix.isEmpty() || !rest.isEmpty()) {
                hosts.add(prefix.concat(rest));
            }
            return;
        }
        int close = rest.indexOf(']', open);
        for (String range : rest.substring(open + 1, close).split(",", -1)) {
            String[] ends = range.split("-", 2);
            long last = Long.parseLong(ends[ends.length - 1]);
            for (long n = Long.parseLong(ends[0]); n <= last && hosts.size() < MAX_HOSTS; n++) {
                String digits = Long.toString(n);
                String padding = "0".repeat(Math.max(0, ends[0].length() - digits.length()));
                expand(
                        String.join("", prefix, rest.substring(0, open), padding, digits),
                        rest.substring(close + 1),
                        hosts);
            }
        }
    }
}
