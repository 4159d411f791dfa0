package org.compilebroker.client.runtime;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.recipe.Recipe;
import org.compilebroker.client.recipe.RecipeException;
import org.compilebroker.client.recipe.Setting;
import org.compilebroker.key.Sources;

/** The files that a recipe's {@code sources} name. */
public final class ListedSources {
    private ListedSources() {}

    public static Sources of(Recipe recipe, Environment environment, Predicate<Path> skipped) throws IOException {
        return with(List.of(), recipe, environment, skipped);
    }

    /** @param others the runtime's own patterns, which need not match */
    public static Sources with(List<String> others, Recipe recipe, Environment environment, Predicate<Path> skipped)
            throws IOException {
        List<String> patterns = new ArrayList<>(others);
        for (String pattern : recipe.list(Setting.SOURCES)) {
            if (pattern.isEmpty()) {
                throw new RecipeException(
                        recipe.origin() + " has an empty source pattern.",
                        "Write \".\" for the recipe's whole folder.");
            }
            patterns.add(
                    pattern.startsWith("~/") ? environment.get("HOME").orElse("~") + pattern.substring(1) : pattern);
        }
        Sources sources = Sources.find(recipe.folder(), patterns, skipped);
        for (String pattern : sources.unmatched()) {
            if (!others.contains(pattern)) {
                throw new RecipeException(
                        "the source '" + pattern + "' matches no file in " + recipe.folder() + ".",
                        "Correct it, or take it out of 'sources'.");
            }
        }
        return sources;
    }
}
