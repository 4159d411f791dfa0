package org.compilebroker.client.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.compilebroker.client.cli.Invocation.Digests;
import org.compilebroker.client.fetch.Policy;
import org.compilebroker.client.project.Project;
import org.compilebroker.client.recipe.Recipe;
import org.compilebroker.client.recipe.Setting;
import org.compilebroker.client.runtime.RuntimeKind;
import org.compilebroker.client.runtime.julia.JuliaRuntime;
import picocli.CommandLine.Model.CommandSpec;

/**
 * What {@code run} does, for a Julia that a script has started. Only the stand-in calls it. The script asked for plain
 * Julia, so it gets one whatever goes wrong, and with the threads that it would have had.
 */
final class StandInCommand implements Command {
    @Override
    public void declare(CommandSpec spec) {
        Arguments.declareRecipe(spec);
        Arguments.declarePolicy(spec);
    }

    @Override
    public int execute(Arguments arguments, Invocation invocation) throws IOException {
        long start = invocation.clock().nanos();
        RuntimeKind julia = new JuliaRuntime(invocation.launcher().lib().resolve("julia"));
        Policy policy = arguments.policy();
        try {
            invocation.expectToFetch(julia);
            Recipe recipe = recipeFor(julia, arguments, invocation);
            Project project = invocation.project(
                    recipe,
                    julia,
                    julia.toolchainFor(recipe, invocation.launcher().command(), invocation.environment()),
                    Digests.OF_ENV_IF_THEY_APPLY);
            return Run.prepare(invocation, policy, project, start, (exports, ignored) -> {});
        } catch (IOException | UncheckedIOException | InvalidPathException e) {
            return Run.plainly(invocation, julia, e);
        }
    }

    /** A recipe may be meant for the script's other programs. The variables that it lists count in any case. */
    private static Recipe recipeFor(RuntimeKind julia, Arguments arguments, Invocation invocation) throws IOException {
        Path folder = AnyCommand.Inherited.from(invocation.environment()).folder();
        Recipe recipe = invocation.recipeIn(folder, arguments);
        if (recipe.runtimes().contains(julia.name())) {
            return recipe;
        }
        if (recipe.runtimes().isEmpty() && !recipe.needsItsRuntimeAhead()) {
            return recipe.with(Map.of(Setting.INTERPRETER, List.of()));
        }
        return Recipe.blank(invocation.environment().workingDirectory().toRealPath())
                .with(Map.of(Setting.ENV, recipe.list(Setting.ENV)));
    }
}
