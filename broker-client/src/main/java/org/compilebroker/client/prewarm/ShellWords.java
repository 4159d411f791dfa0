package org.compilebroker.client.prewarm;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Between words and the text that {@code sh} reads as those words. */
public final class ShellWords {
    private static final Pattern WORD = Pattern.compile("(?:'[^']*+'|\"[^\"]*+\"|\\\\.|[^\\s'\"\\\\;|&<>])++");
    private static final Pattern QUOTED = Pattern.compile("'([^']*)'|\"([^\"]*)\"|\\\\(.)");

    private ShellWords() {}

    public static String quote(String word) {
        return word.matches("[\\w/=,.:+-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    public static String join(List<String> words) {
        return words.stream().map(ShellWords::quote).collect(joining(" "));
    }

    /** The program that a command starts, and the words after it. Nothing is expanded. */
    public static List<String> programIn(String command) {
        return WORD.matcher(command)
                .results()
                .map(MatchResult::group)
                .dropWhile(word -> word.matches("(?s)[A-Za-z_]\\w*=.*"))
                .map(word -> QUOTED.matcher(word).replaceAll("$1$2$3"))
                .toList();
    }
}
