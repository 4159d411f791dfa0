package org.compilebroker.client.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.compilebroker.client.cli.Invocation.Digests;
import org.compilebroker.client.fetch.Fetched;
import org.compilebroker.client.fetch.Outcome;
import org.compilebroker.client.fetch.Policy;
import org.compilebroker.client.fetch.ProjectFetcher;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.project.CompiledCode;
import org.compilebroker.client.project.Project;
import org.compilebroker.client.recipe.Recipe;
import org.compilebroker.client.runtime.Identity.Trait;
import org.compilebroker.client.runtime.RuntimeKind;
import org.compilebroker.client.runtime.Staging;
import picocli.CommandLine.Model.CommandSpec;

final class FetchCommand implements Command {
    @Override
    public void declare(CommandSpec spec) {
        Arguments.declareRecipe(spec);
        Arguments.declarePolicy(spec);
        Arguments.declareJson(spec);
    }

    @Override
    public int execute(Arguments arguments, Invocation invocation) throws IOException {
        long start = invocation.clock().nanos();
        Policy policy = arguments.policy();
        Recipe recipe = invocation.recipe(arguments);
        RuntimeKind runtime = Guess.runtime(recipe, invocation);
        invocation.expectToFetch(runtime);
        Project project = Guess.project(recipe, runtime, Digests.OF_ENV_IF_THEY_APPLY, invocation);
        project.obstacle().ifPresent(reason -> invocation.say("warning: " + reason + ", so nothing is shared."));
        ProjectFetcher fetcher = new ProjectFetcher(invocation.fetchContext(policy));
        CompiledCode code = fetcher.stage(project);
        Fetched fetched = fetcher.fetch(code);
        Summary summary = new Summary(code, fetched, invocation.clock().since(start));
        if (arguments.wantsJson()) {
            invocation.print(summary.json());
        } else {
            invocation.say(summary.line(invocation.node(), false));
        }
        checkTheJobsExports(code, fetched.folder(), invocation);

        boolean missed = fetched.outcome() == Outcome.MISS;
        int status = missed && policy.strict() ? ExitStatus.MISS : ExitStatus.DONE;
        if (invocation.launcher().hasOtherRanks()) {
            Verdict verdict = new Verdict(
                    Verdict.Role.EXIT,
                    status,
                    arguments.wantsJson() ? summary.jsonForOtherRanks().toString() : "",
                    Map.of(CacheFolder.VARIABLE, fetched.folder().cache().toString()),
                    0,
                    List.of(),
                    Verdict.ALL_WORDS,
                    fetcher.foldersOf(fetched.folder()),
                    missed ? Optional.empty() : summary.evidence());
            invocation.handOver(verdict);
        }
        invocation.root().forgetOldSteps();
        return status;
    }

    /** A program that has only the job's exports will look where they point, whatever was fetched. */
    private static void checkTheJobsExports(CompiledCode code, CacheFolder folder, Invocation invocation)
            throws IOException {
        String named = invocation.environment().get(CacheFolder.VARIABLE).orElse("");
        Path exported = Path.of(named);
        Path usual = CacheFolder.cacheIn(invocation.root().folderFor(code.inputs()));
        if (named.isEmpty() && !usual.equals(folder.cache())) {
            invocation.say("warning: another job or step on this node is using " + usual + ", so this one's code is in "
                    + folder.cache() + ".\nStart the program with 'broker-client run', since 'env' does not"
                    + " point it there.");
        }
        if (named.isEmpty() || exported.equals(folder.cache())) {
            return;
        }
        if (exported.equals(usual)) {
            invocation.say("warning: another job or step on this node is using " + exported
                    + " for another architecture, so this one's code is in " + folder.cache()
                    + ".\nStart the program with 'broker-client run', which points it there.");
            return;
        }
        if (!exported.equals(CacheFolder.cacheIn(code.project().unstagedFolder()))) {
            invocation.say("warning: " + CacheFolder.VARIABLE + " names " + exported + ", but this cache is "
                    + folder.cache() + ".\nAn input has changed since 'broker-client env'. Run that again.");
        }
        if (code.has(Trait.BAKES_PATHS) && exported.startsWith(invocation.root().path())) {
            // A program that has only those exports then runs right, if slowly.
            code.project().toolchain().equip(exported.resolveSibling(".").normalize(), Staging.NONE);
        }
    }
}
