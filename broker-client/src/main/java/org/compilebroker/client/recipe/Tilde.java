package org.compilebroker.client.recipe;

import java.util.Optional;
import java.util.function.Function;

/** A leading {@code ~} that no shell has seen: in a recipe, in {@code --flag=~/x}, or in a submit file's variable. */
public final class Tilde {
    private Tilde() {}

    /** @param variables is asked for {@code HOME}, and only if that is needed */
    public static String expand(String path, Function<String, Optional<String>> variables) {
        if (!path.equals("~") && !path.startsWith("~/")) {
            return path;
        }
        return variables.apply("HOME").orElse(System.getProperty("user.home")) + path.substring(1);
    }
}
