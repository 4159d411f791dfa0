package org.compilebroker.client.recipe;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;

/**
 * What the TOML reader does not tell: where each key stands, and how deep the nesting goes. It also mends the two
 * slips that can mean only one thing outside quotes: an unusual space, and Python's {@code True} and {@code False}.
 */
final class Outline {
    static final int MAX_NESTING = 16;

    private static final String INVISIBLE = "\u200B\u2060\uFEFF";

    /** @param name the first part of a key, or of a table's header */
    record Key(String name, int line, boolean isTable) {}

    private final String text;
    private final StringBuilder mended;
    private final List<Key> keys = new ArrayList<>();
    private OptionalInt tooDeep = OptionalInt.empty();
    private int line = 1;
    private int brackets;
    private int dots;
    private boolean expectsKey = true;

    Outline(String text) {
        this.text = text;
        this.mended = new StringBuilder(text);
        int at = 0;
        while (at < text.length()) {
            int end = endOfToken(at);
            note(at, end);
            at = end;
        }
    }

    String mended() {
        return mended.toString();
    }

    List<Key> keys() {
        return keys;
    }

    /** The first line that passes {@link #MAX_NESTING}. */
    OptionalInt tooDeep() {
        return tooDeep;
    }

    private int endOfToken(int start) {
        char first = text.charAt(start);
        if (first == '"' || first == '\'') {
            return endOfQuoted(start, first);
        }
        int end = start + 1;
        while (end < text.length()
                && (first == '#' ? text.charAt(end) != '\n' : isBare(first) && isBare(text.charAt(end)))) {
            end++;
        }
        return end;
    }

    private int endOfQuoted(int start, char quote) {
        String triple = String.valueOf(quote).repeat(3);
        String closing = text.startsWith(triple, start) ? triple : String.valueOf(quote);
        int at = start + closing.length();
        while (at < text.length() && !text.startsWith(closing, at)) {
            at += quote == '"' && text.charAt(at) == '\\' ? 2 : 1;
        }
        // Quotes just before the closing three are part of the text.
        while (closing.equals(triple) && text.startsWith(triple, at + 1)) {
            at++;
        }
        return Math.min(at + closing.length(), text.length());
    }

    private void note(int start, int end) {
        char first = text.charAt(start);
        if (first == '\n') {
            expectsKey = brackets == 0;
            dots = 0;
        } else if (first == '[' || first == '{') {
            brackets++;
        } else if (first == ']' || first == '}') {
            brackets = Math.max(brackets - 1, 0);
        } else if (first == '.' || first == ',') {
            dots = first == '.' ? dots + 1 : 0;
        } else if (Character.isSpaceChar(first) || INVISIBLE.indexOf(first) >= 0) {
            mended.setCharAt(start, ' ');
        } else if (isBare(first) || first == '"' || first == '\'') {
            noteWord(text.substring(start, end), start);
        }
        if (brackets + dots > MAX_NESTING && tooDeep.isEmpty()) {
            tooDeep = OptionalInt.of(line);
        }
        for (int i = start; i < end; i++) {
            line += text.charAt(i) == '\n' ? 1 : 0;
        }
    }

    private void noteWord(String word, int start) {
        if (expectsKey) {
            keys.add(new Key(word.replace("\"", "").replace("'", ""), line, brackets > 0));
            expectsKey = false;
        } else if (word.equalsIgnoreCase("true") || word.equalsIgnoreCase("false")) {
            for (int i = 0; i < word.length(); i++) {
                mended.setCharAt(start + i, Character.toLowerCase(word.charAt(i)));
            }
        }
    }

    private static boolean isBare(char c) {
        return Character.isLetterOrDigit(c) || c == '_' || c == '-';
    }
}
