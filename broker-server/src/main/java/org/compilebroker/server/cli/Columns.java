package org.compilebroker.server.cli;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.compilebroker.server.broker.Printable;

/** A table for a terminal. Every cell is escaped, so it may hold a client's text. */
final class Columns {
    private static final int GAP = 2;

    /** A longer cell pushes its own row out of line, and no other. */
    private static final int MAX_WIDTH = 40;

    private final List<List<String>> rows = new ArrayList<>();

    Columns(String... headings) {
        add((Object[]) headings);
    }

    void add(Object... cells) {
        rows.add(Stream.of(cells).map(cell -> Printable.escape(cell.toString())).toList());
    }

    boolean isEmpty() {
        return rows.size() == 1;
    }

    String toText(String indent) {
        int[] widths = new int[rows.get(0).size()];
        rows.forEach(row -> Arrays.setAll(
                widths, i -> Math.min(MAX_WIDTH, Math.max(widths[i], row.get(i).length()))));
        List<String> lines = new ArrayList<>();
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder(indent);
            for (int i = 0; i < widths.length; i++) {
                line.append(row.get(i))
                        .append(" "
                                .repeat(GAP + Math.max(0, widths[i] - row.get(i).length())));
            }
            lines.add(line.toString().stripTrailing());
        }
        return String.join("\n", lines);
    }
}
