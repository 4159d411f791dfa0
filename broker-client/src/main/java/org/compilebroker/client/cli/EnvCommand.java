package org.compilebroker.client.cli;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.compilebroker.client.cli.Invocation.Digests;
import org.compilebroker.client.fetch.Learner;
import org.compilebroker.client.fetch.Policy;
import org.compilebroker.client.node.LocalRoot;
import org.compilebroker.client.project.Project;
import org.compilebroker.client.protocol.JsonObject;
import org.compilebroker.client.recipe.Recipe;
import org.compilebroker.client.recipe.Setting;
import org.compilebroker.client.runtime.Part;
import org.compilebroker.client.runtime.Toolchain;
import org.compilebroker.client.scheduler.Resources;
import org.compilebroker.client.scheduler.SizeVariables;
import org.compilebroker.client.scheduler.TaskShare;
import picocli.CommandLine.Model.CommandSpec;

/** Its output is right on every node of the job. */
final class EnvCommand implements Command {
    @Override
    public void declare(CommandSpec spec) {
        Arguments.declareRecipe(spec);
        Arguments.declareText(spec, "--shell", "SHELL", "sh, tcsh or fish. Default: sh, which suits bash and zsh too.");
        Arguments.declareSwitch(spec, "--threads", "Also size the tasks, by the smallest share on any node.");
        Arguments.declareJson(spec);
    }

    @Override
    public int execute(Arguments arguments, Invocation invocation) throws IOException {
        Shell shell = Shell.named(arguments.text("--shell").orElse("sh"));
        Recipe recipe = invocation.recipe(arguments);
        Map<String, String> exports = new TreeMap<>();
        AnyCommand any = new AnyCommand(invocation, arguments, recipe, Optional.empty());
        if (recipe.runtimes().isEmpty() && !recipe.needsItsRuntimeAhead()) {
            exports.putAll(any.exports());
            exports.putAll(new AnyJulia(invocation).exportsForAShell());
            if (arguments.has("--threads")) {
                exports.put(LocalRoot.VARIABLE, invocation.root().base().toString());
            }
        } else {
            if (recipe.list(Setting.STAGE).contains(Part.RUNTIME.word())) {
                invocation.broker().dialAhead();
            }
            Project project = invocation.project(recipe, List.of(), Digests.AS_THE_FILES_ARE_NOW);
            if (project.usedFiles().isPresent() && !invocation.job().id().isEmpty()) {
                new Learner(invocation.fetchContext(new Policy(Duration.ZERO, false))).update(project);
            }
            Toolchain.Exports ofTheJob = project.jobExports(invocation.job().id());
            exports.putAll(ofTheJob.variables());
            any.addTo(exports, project);
            invocation.sayWhatIsOverridden(ofTheJob);
        }
        if (arguments.has("--threads")) {
            exports.putAll(sizeExports(recipe, invocation));
        }
        List<String> lines = new ArrayList<>();
        exports.forEach((name, value) -> lines.add(shell.export(name, value)));
        invocation.print(arguments.wantsJson() ? JsonObject.of(exports) : String.join("\n", lines));
        return ExitStatus.DONE;
    }

    private static Map<String, String> sizeExports(Recipe recipe, Invocation invocation) {
        Resources resources = invocation.resources();
        TaskShare share = resources.smallestShare().boundTo(resources.limits().affinity());
        SizeVariables variables = new SizeVariables(invocation.environment().unnoted());
        List<String> excess = new ArrayList<>();
        variables.exceeding(share.threads()).forEach((name, threads) -> excess.add(name + "=" + threads));
        if (!excess.isEmpty()) {
            invocation.say("warning: " + String.join(", ", excess) + " oversubscribes a task's share of "
                    + share.threads() + " CPU(s), but is kept.\n"
                    + "Unset it to use the share, or ask the scheduler for more CPUs per task.");
        }
        Map<String, String> exports =
                variables.exports(share, TaskSize.of(share, recipe).libraries());
        resources.allocation().ifPresent(allocation -> exports.putAll(allocation.exports()));
        return exports;
    }
}
