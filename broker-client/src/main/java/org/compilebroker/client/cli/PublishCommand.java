package org.compilebroker.client.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.compilebroker.client.fetch.Policy;
import org.compilebroker.client.fetch.Project;
import org.compilebroker.client.fetch.Publisher;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.protocol.JsonObject;
import org.compilebroker.client.remote.BrokerException;
import picocli.CommandLine.Model.CommandSpec;

final class PublishCommand implements Command {
    @Override
    public void declare(CommandSpec spec) {
        Arguments.declareRecipe(spec);
        Arguments.declarePolicy(spec);
        Arguments.declareJson(spec);
        Arguments.declareOperands(spec, "DIR", "0..1", "Code that was compiled on this node. Default: its cache.");
    }

    @Override
    public int execute(Arguments arguments, Invocation invocation) throws IOException {
        Policy policy = arguments.policy();
        Project project = invocation.project(arguments);
        Path tree = arguments.operands().isEmpty()
                ? cacheOf(project, invocation)
                : invocation.resolve(arguments.operands().get(0));
        Publisher publisher = new Publisher(project, invocation.broker(), invocation.log());
        if (!Files.isDirectory(tree) || !publisher.findsAnythingIn(tree)) {
            throw new UsageException(
                    "there is nothing to publish: " + tree + " is no folder with code compiled for the runtime "
                            + project.runtime().name() + ".",
                    "Compile into $" + CacheFolder.VARIABLE + " after 'broker-client fetch', or name another folder.");
        }
        String outcome = "fallback";
        String line = "did not publish";
        try {
            Publisher.Result result = publisher.publish(tree, policy.patience());
            line = describe(result);
            outcome = result.name().toLowerCase(Locale.ROOT);
        } catch (BrokerException e) {
            if (policy.strict()) {
                throw e;
            }
            invocation.log().say("warning: " + e.getMessage());
        }
        if (arguments.wantsJson()) {
            invocation.print(new JsonObject()
                    .put("key", project.key().toString())
                    .put("path", tree.toString())
                    .put("outcome", outcome));
        } else {
            invocation
                    .log()
                    .say(invocation.node() + ": " + line + " " + project.key().abbreviated());
        }
        boolean refused = policy.strict() && outcome.equals("held");
        return refused ? ExitStatus.NO_BROKER : ExitStatus.DONE;
    }

    private static Path cacheOf(Project project, Invocation invocation) throws IOException {
        CacheFolder folder = new CacheFolder(invocation.launcher().root().folderFor(project.inputs()), project.key());
        boolean unfit = project.runtime().compilesOnDemand()
                ? folder.belongsToAnotherKey()
                : folder.state() == CacheFolder.State.SPOILT;
        if (unfit) {
            throw new UsageException(
                    folder.cache() + " holds another key's code, or an unfinished build, so it is not published.",
                    "Run 'broker-client fetch' first.");
        }
        project.toolchain().pack(folder.cache());
        return folder.cache();
    }

    private static String describe(Publisher.Result result) throws UsageException {
        return switch (result) {
            case PUBLISHED -> "published";
            case EXTENDED -> "added the new files to";
            case PRESENT -> "sent nothing, as the broker already has";
            case HELD -> "did not publish, as another node holds the lease of";
            case OUTDATED ->
                throw new UsageException(
                        "a source or a package has changed since the key was made, so nothing is published.",
                        "Run 'broker-client env' again, and compile again.");
        };
    }
}
