package org.compilebroker.client.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.InvalidPathException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.compilebroker.client.cli.Invocation.Digests;
import org.compilebroker.client.fetch.Policy;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.node.Log;
import org.compilebroker.client.project.Project;
import org.compilebroker.client.recipe.Recipe;
import org.compilebroker.client.recipe.RecipeException;
import org.compilebroker.client.runtime.Identity.Trait;
import org.compilebroker.client.runtime.Part;
import org.compilebroker.client.runtime.RuntimeKind;
import org.compilebroker.client.runtime.Toolchain;
import picocli.CommandLine.Model.CommandSpec;

/** Only prepares. The launcher starts the command, because Java would close the descriptor that MPI starts up over. */
final class RunCommand implements Command {
    @Override
    public void declare(CommandSpec spec) {
        Arguments.declareRecipe(spec);
        Arguments.declarePolicy(spec);
        Arguments.declareOperands(spec, "CMD", "0..*", "The command and its arguments, after --.");
    }

    @Override
    public int execute(Arguments arguments, Invocation invocation) throws IOException {
        List<String> command = invocation.launcher().command();
        if (command.isEmpty()) {
            throw new UsageException("there is no command to run.", "Write it last: " + Subcommand.RUN.example());
        }
        Policy policy = arguments.policy();
        Recipe recipe = invocation.recipe(arguments);
        Optional<CacheFolder> served = invocation.launcher().agentsCache();
        if (served.isPresent()) {
            return new RunAgent(invocation, served.get(), policy.patience()).run(recipe);
        }
        if (TaskSize.suits(command)) {
            invocation.launcher().sizeTasks(TaskSize.of(invocation.resources().share(), recipe));
        }
        AnyCommand any = new AnyCommand(
                invocation, arguments, recipe, Optional.of(invocation.launcher().run()));
        if (!policy.strict() && isUnknownAhead(recipe, command, invocation)) {
            return leaveToThePrograms(any, command, invocation);
        }
        RuntimeKind runtime = invocation.runtimeOf(recipe, command);
        long start = invocation.clock().nanos();
        invocation.expectToFetch(runtime);
        Project project = null;
        try {
            project = projectOf(recipe, runtime, command, invocation);
            Optional<String> obstacle = project.obstacle();
            if (obstacle.isPresent() && runtime.canAttach() && !policy.strict()) {
                if (runtime.recognises(command.get(0))) {
                    invocation.say(obstacle.get() + ", so only other Pythons that it starts can share.");
                }
                return leaveToThePrograms(any, command, invocation);
            }
            Run.refuse(obstacle);
            return Run.prepare(invocation, policy, project, start, any::addTo);
        } catch (IOException | UncheckedIOException | InvalidPathException e) {
            if (e instanceof RecipeException || policy.strict() || !runtime.runsWithoutACache()) {
                throw e;
            }
            // The Python on the path was only a guess: the command may activate another.
            if (project == null && runtime.canAttach() && !runtime.recognises(command.get(0))) {
                return leaveToThePrograms(any, command, invocation);
            }
            return Run.plainly(invocation, runtime, e);
        }
    }

    private static boolean isUnknownAhead(Recipe recipe, List<String> command, Invocation invocation)
            throws RecipeException {
        if (ContainerRuntimes.start(command)) {
            return invocation
                    .knownRuntimeOf(recipe, List.of())
                    .map(RuntimeKind::canAttach)
                    .orElse(true);
        }
        return invocation.knownRuntimeOf(recipe, command).isEmpty() && !recipe.needsItsRuntimeAhead();
    }

    private static Project projectOf(Recipe recipe, RuntimeKind runtime, List<String> command, Invocation invocation)
            throws IOException {
        Toolchain toolchain = runtime.toolchainFor(recipe, command, invocation.environment());
        boolean needsThisNodesFiles =
                !Part.stagedBy(recipe).isEmpty() || toolchain.identity().has(Trait.BAKES_PATHS);
        if (!TaskSize.suits(command) && needsThisNodesFiles) {
            throw new UsageException(
                    command.get(0) + " starts tasks on nodes that are not made ready.",
                    "Put it first, as in: " + command.get(0) + " broker-client run -- ...");
        }
        Run.refuse(toolchain.identity().obstacle());
        return invocation.project(recipe, runtime, toolchain, Digests.OF_ENV_IF_THEY_APPLY);
    }

    /** Fetches nothing. Each Python attaches when it imports a compiler. */
    private static int leaveToThePrograms(AnyCommand any, List<String> command, Invocation invocation) {
        Launcher launcher = invocation.launcher();
        try {
            Map<String, String> exports = any.exports();
            exports.putAll(
                    ContainerRuntimes.passing(exports, invocation.root().path(), command, invocation.environment()));
            if (!ContainerRuntimes.start(command)) {
                exports.putAll(new AnyJulia(invocation).exportsFor(command));
            }
            // Tasks on other nodes cannot say that they have loaded the hook.
            launcher.run().report(TaskSize.suits(command) ? List.of() : List.of("hook"));
            invocation.root().forgetOldSteps();
            int wordsRead = ContainerRuntimes.start(command) ? Verdict.ALL_WORDS : launcher.commandAt() + 1;
            invocation.handOver(Verdict.supervise(exports, launcher.commandAt(), wordsRead));
        } catch (IOException e) {
            invocation.say(Log.reasonOf(e) + "\nThe command runs without the cache, and nothing is shared.");
            invocation.handOver(Verdict.exec(Map.of(), launcher.commandAt()));
        }
        return ExitStatus.DONE;
    }
}
