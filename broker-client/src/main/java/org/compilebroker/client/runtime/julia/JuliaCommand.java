package org.compilebroker.client.runtime.julia;

import static java.util.Map.entry;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The part of a command line up to Julia's script.
 *
 * @param wrapper what comes before Julia, such as {@code numactl -N0}
 * @param channel juliaup's {@code +1.10}, without the plus
 * @param spelt the words of each option, or of a cluster of letters
 * @param words how many words that took; the rest are the program's
 */
record JuliaCommand(
        List<String> wrapper,
        String program,
        Optional<String> channel,
        List<Option> options,
        List<Spelt> spelt,
        Optional<String> script,
        int words) {
    static final String NAME = "(.*/)?julia(-?\\d+(\\.\\d+)*)?";
    private static final Map<Character, String> LETTERS = Map.ofEntries(
            entry('J', "sysimage"),
            entry('H', "home"),
            entry('e', "eval"),
            entry('E', "print"),
            entry('m', "module"),
            entry('L', "load"),
            entry('t', "threads"),
            entry('p', "procs"),
            entry('C', "cpu-target"));
    private static final Map<Character, String> LETTERS_WITH_OPTIONAL_VALUE =
            Map.of('O', "optimize", 'g', "debug-info");

    /** With these the value follows an equals sign or is absent. Any other's may be the next word. */
    private static final List<String> NEVER_TAKE_THE_NEXT_WORD = List.of(
            "project",
            "optimize",
            "debug-info",
            "min-optlevel",
            "code-coverage",
            "track-allocation",
            "trim",
            "interactive",
            "quiet",
            "version",
            "help",
            "help-hidden",
            "experimental",
            "strip-metadata",
            "strip-ir",
            "image-codegen",
            "trace-compile-timing",
            "worker",
            "lisp");

    /** With another value of one of these, Julia compiles other code or refuses a cache. */
    private static final List<String> SHAPE_CODE = List.of(
            "optimize",
            "debug-info",
            "min-optlevel",
            "check-bounds",
            "inline",
            "math-mode",
            "cpu-target",
            "pkgimages",
            "sysimage",
            "sysimage-native-code",
            "compile",
            "code-coverage",
            "track-allocation");

    private static final List<String> START_WORKERS = List.of("procs", "machine-file");

    /** @param name its long name, without dashes */
    record Option(String name, Optional<String> value) {
        String word() {
            return "--" + name + value.map(text -> "=" + text).orElse("");
        }
    }

    /** @param last the last of the options in these words */
    record Spelt(List<String> words, Option last) {}

    static Optional<JuliaCommand> find(List<String> command) {
        for (int i = 0; i < command.size(); i++) {
            if (command.get(i).matches(NAME)) {
                return Optional.of(parse(command, i));
            }
        }
        return Optional.empty();
    }

    static JuliaCommand parse(List<String> command, int programAt) {
        int next = programAt + 1;
        Optional<String> channel = Optional.empty();
        if (next < command.size() && command.get(next).startsWith("+")) {
            channel = Optional.of(command.get(next++).substring(1));
        }
        List<Option> options = new ArrayList<>();
        List<Spelt> spelt = new ArrayList<>();
        boolean runsScript = true;
        while (runsScript && next < command.size() && command.get(next).matches("(?s)-(-.+|[^-].*)")) {
            int first = next;
            next = readOption(command, first, options);
            Option last = options.get(options.size() - 1);
            spelt.add(new Spelt(command.subList(first, next), last));
            runsScript = !last.name().equals("module");
        }
        runsScript &=
                options.stream().noneMatch(option -> List.of("eval", "print").contains(option.name()));
        int scriptAt = next < command.size() && command.get(next).equals("--") ? next + 1 : next;
        boolean hasScript = runsScript
                && scriptAt < command.size()
                && !command.get(scriptAt).startsWith("-");
        return new JuliaCommand(
                command.subList(0, programAt),
                command.get(programAt),
                channel,
                options,
                spelt,
                hasScript ? Optional.of(command.get(scriptAt)) : Optional.empty(),
                hasScript ? scriptAt + 1 : next);
    }

    /** Returns where the next word is. */
    private static int readOption(List<String> command, int at, List<Option> options) {
        String word = command.get(at);
        if (word.startsWith("--")) {
            String[] nameAndValue = word.substring(2).split("=", 2);
            String name = inFull(nameAndValue[0]);
            if (nameAndValue.length == 2) {
                options.add(new Option(name, Optional.of(nameAndValue[1])));
                return at + 1;
            }
            return readValue(name, !NEVER_TAKE_THE_NEXT_WORD.contains(name), command, at, options);
        }
        for (int i = 1; i < word.length(); i++) {
            char letter = word.charAt(i);
            String name = LETTERS.getOrDefault(letter, LETTERS_WITH_OPTIONAL_VALUE.get(letter));
            if (name == null) {
                options.add(new Option(String.valueOf(letter), Optional.empty()));
            } else if (i + 1 < word.length()) {
                options.add(new Option(name, Optional.of(word.substring(i + 1))));
                break;
            } else {
                boolean valueFollows =
                        at + 1 < command.size() && !command.get(at + 1).startsWith("-");
                return readValue(name, LETTERS.containsKey(letter) || valueFollows, command, at, options);
            }
        }
        return at + 1;
    }

    private static int readValue(String name, boolean takesOne, List<String> command, int at, List<Option> options) {
        boolean hasOne = takesOne && at + 1 < command.size();
        options.add(new Option(name, hasOne ? Optional.of(command.get(at + 1)) : Optional.empty()));
        return at + (hasOne ? 2 : 1);
    }

    /** Julia takes any unambiguous start of a long option. */
    private static String inFull(String name) {
        List<String> known = new ArrayList<>(SHAPE_CODE);
        known.addAll(NEVER_TAKE_THE_NEXT_WORD);
        known.addAll(LETTERS.values());
        known.addAll(START_WORKERS);
        List<String> matches =
                known.stream().filter(full -> full.startsWith(name)).distinct().toList();
        return matches.size() == 1 ? matches.get(0) : name;
    }

    boolean startsWorkers() {
        return options.stream().anyMatch(option -> START_WORKERS.contains(option.name()));
    }

    boolean skipsStartupFile() {
        boolean skips = false;
        for (Option option : options) {
            skips = option.name().equals("startup-file") ? option.word().endsWith("=no") : skips;
        }
        return skips;
    }

    /** The last value given for each option that shapes code, in name order. */
    static List<Option> shapingCode(List<Option> options) {
        Map<String, Option> last = new TreeMap<>();
        for (Option option : options) {
            if (SHAPE_CODE.contains(option.name())) {
                last.put(option.name(), option);
            }
        }
        return List.copyOf(last.values());
    }
}
