package org.compilebroker.client.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.compilebroker.client.cli.Invocation.Digests;
import org.compilebroker.client.fetch.Policy;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.project.InputScan;
import org.compilebroker.client.project.Project;
import org.compilebroker.client.recipe.Recipe;
import org.compilebroker.client.recipe.Setting;
import org.compilebroker.client.runtime.RuntimeKind;
import picocli.CommandLine.Model.CommandSpec;

/** What {@code run} does, for a Python that has already started and is about to import a compiler. Only the hook calls it. */
final class AttachCommand implements Command {
    @Override
    public void declare(CommandSpec spec) {
        Arguments.declareRecipe(spec);
        Arguments.declarePolicy(spec);
    }

    @Override
    public int execute(Arguments arguments, Invocation invocation) throws IOException {
        long start = invocation.clock().nanos();
        List<String> command = invocation.launcher().command();
        Policy policy = arguments.policy();
        Recipe recipe = recipeOf(arguments, invocation);
        Optional<CacheFolder> served = invocation.launcher().agentsCache();
        if (served.isPresent()) {
            return new RunAgent(invocation, served.get(), policy.patience()).run(recipe);
        }
        invocation.expectToFetch(invocation.runtimeOf(recipe, command));
        Project project = invocation.project(recipe, command, Digests.OF_ENV_IF_THEY_APPLY);
        // No flag of the command's is an obstacle, since the hook is evidently there.
        Run.refuse(project.scan().flatMap(InputScan::obstacle));
        // The process has its search path, and a child of it that needs another cache attaches as it did.
        return Run.prepare(invocation, policy, project.neverBuilt(), start, (exports, ignored) -> {
            exports.keySet().removeAll(List.of("PYTHONPATH", "COMPILE_BROKER_HOOK"));
            exports.putAll(AnyCommand.anyPython(invocation).preparedFor(Path.of(command.get(0)), exports));
        });
    }

    /** The recipe, less what cannot apply to a program that is running. One for another runtime does not apply at all. */
    private static Recipe recipeOf(Arguments arguments, Invocation invocation) throws IOException {
        Path folder = AnyCommand.Inherited.from(invocation.environment()).folder();
        Recipe recipe = invocation.recipeIn(folder, arguments);
        Optional<RuntimeKind> named = invocation.knownRuntimeOf(recipe, List.of());
        if (named.isPresent() && !named.get().canAttach()) {
            recipe = Recipe.blank(invocation.environment().workingDirectory().toRealPath());
        }
        return recipe.with(Map.of(Setting.STAGE, List.of(), Setting.INTERPRETER, List.of()));
    }
}
