package org.compilebroker.probe;

import java.util.ArrayList;
import java.util.List;
import java.util.StringTokenizer;

/** Splits text at white space without a regular expression. */
final class Words {
    private Words() {}

    static List<String> of(String text) {
        List<String> words = new ArrayList<>();
        StringTokenizer tokens = new StringTokenizer(text);
        while (tokens.hasMoreTokens()) {
            words.add(tokens.nextToken());
        }
        return words;
    }
}
