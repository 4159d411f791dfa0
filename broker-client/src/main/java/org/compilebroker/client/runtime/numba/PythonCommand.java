package org.compilebroker.client.runtime.numba;

import java.util.List;
import java.util.Optional;

/**
 * The part of a Python command line that is Python's own.
 *
 * @param flags the one-letter options that take no value, such as {@code OOu}
 * @param script absent with {@code -c}, {@code -m} or stdin
 * @param words how many words that took; the rest are the program's
 */
record PythonCommand(String program, String flags, Optional<String> script, int words) {
    private static final String NAME = "(.*/)?python(\\d+(\\.\\d+)?[a-z]?)?";
    private static final String IGNORE_THE_HOOK = "IES";
    private static final String CHANGE_THE_SEARCH_PATH = "IESs";

    static boolean isPython(List<String> command) {
        return !command.isEmpty() && command.get(0).matches(NAME);
    }

    static PythonCommand parse(List<String> command) {
        StringBuilder flags = new StringBuilder();
        for (int i = 1; i < command.size(); i++) {
            String word = command.get(i);
            if (!word.startsWith("-") || word.equals("-")) {
                Optional<String> script = word.equals("-") ? Optional.empty() : Optional.of(word);
                return new PythonCommand(command.get(0), flags.toString(), script, i + 1);
            }
            if (word.startsWith("--")) {
                i += word.equals("--check-hash-based-pycs") ? 1 : 0;
                continue;
            }
            for (int letter = 1; letter < word.length(); letter++) {
                char option = word.charAt(letter);
                if (option == 'c' || option == 'm') {
                    return new PythonCommand(command.get(0), flags.toString(), Optional.empty(), i + 1);
                }
                if (option == 'W' || option == 'X') {
                    i += letter == word.length() - 1 ? 1 : 0;
                    break;
                }
                flags.append(option);
            }
        }
        // One past the end, because a longer command would be read further.
        return new PythonCommand(command.get(0), flags.toString(), Optional.empty(), command.size() + 1);
    }

    /** Those of its flags with which Python never loads the hook. */
    String flagsAgainstTheHook() {
        return flagsAmong(IGNORE_THE_HOOK);
    }

    /** Those of its flags that decide which packages Python sees. */
    String searchFlags() {
        return flagsAmong(CHANGE_THE_SEARCH_PATH);
    }

    int optimisation() {
        return flagsAmong("O").length();
    }

    private String flagsAmong(String wanted) {
        StringBuilder found = new StringBuilder();
        for (int i = 0; i < flags.length(); i++) {
            if (wanted.indexOf(flags.charAt(i)) >= 0) {
                found.append(flags.charAt(i));
            }
        }
        return found.toString();
    }
}
