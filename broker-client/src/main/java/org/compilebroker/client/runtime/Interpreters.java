package org.compilebroker.client.runtime;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.recipe.Recipe;
import org.compilebroker.client.recipe.Setting;
import org.compilebroker.client.recipe.Tilde;

/** Reads and finds a recipe's {@code interpreter}. */
public final class Interpreters {
    private Interpreters() {}

    /** The program, then its flags. A path with a space in it is one word. */
    public static Optional<List<String>> namedBy(Recipe recipe, Environment environment) {
        return recipe.text(Setting.INTERPRETER)
                .map(text -> Tilde.expand(text, environment::get))
                .map(text -> environment.which(text, recipe.folder()).isPresent()
                        ? List.of(text)
                        : List.of(text.split("\\s+")));
    }

    /** Tells an interpreter behind a wrapper from an argument that only has its name. */
    public static boolean isStarted(String word, List<String> command, Environment environment) {
        return word.equals(command.get(0))
                || environment.which(word, environment.workingDirectory()).isPresent();
    }

    public static Path locate(String program, Path folder, Environment environment) throws IOException {
        Optional<Path> found = environment.which(program, folder);
        if (found.isEmpty()) {
            throw new IOException("the interpreter '" + program + "' is not found.\n"
                    + "Load its module or activate its environment, or give its path as the recipe's 'interpreter'.");
        }
        return found.get();
    }
}
