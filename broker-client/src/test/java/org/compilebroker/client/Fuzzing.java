package org.compilebroker.client;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Jazzer's target for a {@link Parser}, which {@code src/test/fuzz} names, with a folder for its first inputs. */
public final class Fuzzing {
    private static Parser parser;

    private Fuzzing() {}

    public static void fuzzerInitialize(String[] classAndCorpus) throws IOException, ReflectiveOperationException {
        var constructor =
                Class.forName(classAndCorpus[0]).asSubclass(Parser.class).getDeclaredConstructor();
        constructor.setAccessible(true);
        parser = constructor.newInstance();
        for (int i = 0; i < parser.samples().size(); i++) {
            Files.writeString(
                    Path.of(classAndCorpus[1], "sample-" + i), parser.samples().get(i));
        }
    }

    public static void fuzzerTestOneInput(byte[] input) throws Exception {
        parser.check(input);
    }
}
