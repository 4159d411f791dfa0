package org.compilebroker.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/**
 * What holds for every parser: it reads its samples, and any damage to them is read or refused in the way that its
 * callers expect, never with a crash. {@link Fuzzing} puts the same check under Jazzer.
 */
public abstract class Parser {
    protected static final String SEED = "1";

    private static final Pattern TOKEN = Pattern.compile("\\w+|.", Pattern.DOTALL);
    private static final List<String> AWKWARD = List.of(
            "",
            "0",
            "-1",
            "2147483647",
            "4294967296",
            "9223372036854775807",
            "99999999999999999999",
            "1e9",
            "null",
            "\0",
            "\n",
            "\r",
            "\t",
            " ",
            "\\",
            "\"",
            "'",
            "[",
            "]",
            "{",
            "}",
            "(",
            ")",
            ",",
            ":",
            "=",
            "-",
            ".",
            "/",
            "é",
            "٣",
            "\uFEFF");

    /** Valid input. */
    protected abstract List<String> samples();

    /** Asserts what must hold of the result, or of the refusal. */
    protected abstract void check(byte[] input) throws Exception;

    @Property(tries = 200, seed = SEED)
    protected void damagedInputIsReadOrRefusedWithoutACrash(@ForAll("damaged") String text) throws Exception {
        check(text.getBytes(UTF_8));
    }

    @Provide
    protected Arbitrary<String> damaged() {
        return Arbitraries.randomValue(
                random -> damage(samples().get(random.nextInt(samples().size())), random));
    }

    private static String damage(String sample, Random random) {
        List<String> tokens = new ArrayList<>(
                TOKEN.matcher(sample).results().map(MatchResult::group).toList());
        for (int edits = random.nextInt(4); edits > 0; edits--) {
            List<String> source = random.nextInt(4) == 0 ? tokens : AWKWARD;
            String other = source.get(random.nextInt(source.size()));
            int at = random.nextInt(tokens.size());
            tokens.set(at, random.nextBoolean() ? other : other + tokens.get(at));
        }
        boolean isCutShort = random.nextInt(8) == 0;
        return String.join("", isCutShort ? tokens.subList(0, random.nextInt(tokens.size())) : tokens);
    }

    protected static String text(byte[] input) {
        return new String(input, UTF_8);
    }

    /** No argument or variable can hold a NUL. */
    protected static List<String> words(byte[] input) {
        return List.of(text(input).replace("\0", "").split(" ", -1));
    }

    /** A file of this name, which the next call replaces. */
    protected static Path saved(String name, byte[] input) throws IOException {
        Path file = Scratch.FOLDER.resolve(name);
        file.toFile().deleteOnExit();
        // Overwriting would wait for the disk.
        Files.deleteIfExists(file);
        return Files.write(file, input);
    }

    private static final class Scratch {
        static final Path FOLDER;

        static {
            try {
                FOLDER = Files.createTempDirectory("parser");
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            FOLDER.toFile().deleteOnExit();
        }
    }
}
