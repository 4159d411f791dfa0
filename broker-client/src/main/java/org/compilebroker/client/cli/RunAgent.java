package org.compilebroker.client.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.compilebroker.client.agent.Agent;
import org.compilebroker.client.agent.AgentSocket;
import org.compilebroker.client.agent.SharedEntries;
import org.compilebroker.client.cache.SizeLimit;
import org.compilebroker.client.cache.Trimmer;
import org.compilebroker.client.cli.Invocation.Digests;
import org.compilebroker.client.fetch.Learner;
import org.compilebroker.client.fetch.Policy;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.node.Log;
import org.compilebroker.client.node.Processes;
import org.compilebroker.client.project.CompiledCode;
import org.compilebroker.client.publish.Publisher;
import org.compilebroker.client.recipe.Recipe;
import org.compilebroker.client.remote.RemoteBroker;
import org.compilebroker.client.runtime.RunFolder;
import org.compilebroker.client.transfer.Uploader;

/** What {@code run} does in the JVM that a running command has started: it is the agent, and then publishes. */
record RunAgent(Invocation invocation, CacheFolder folder, Duration patience) {
    private static final String OUTDATED =
            "a source or a package changed while the program ran, so later jobs of it ask for each function by itself.";

    /** The nodes of a step end together, and each must wait for the one that publishes first. */
    private static final Duration FIRST_PUBLISH = Duration.ofSeconds(20);

    int run(Recipe recipe) throws IOException {
        Launcher launcher = invocation.launcher();
        RemoteBroker broker = invocation.broker();
        broker.dialAhead();
        CompiledCode code =
                CompiledCode.expected(invocation.project(recipe, launcher.command(), Digests.OF_ENV_IF_THEY_APPLY));
        Uploader uploader = new Uploader(broker, code, invocation.log());
        SharedEntries entries = new SharedEntries(code, folder, uploader);
        String pid = launcher.run().reported("command").orElse("0");
        Agent agent = new Agent(new AgentSocket(launcher.run().socket()), entries, patience, invocation.clock());
        BooleanSupplier isRunning =
                () -> Processes.isAlive(pid) && !launcher.run().hasEnded();
        Runnable finish = () -> {
            publish(new Publisher(code, uploader), entries);
            // The hook sees the libraries only as the program ends.
            if (!isRunning.getAsBoolean()) {
                new Learner(invocation.fetchContext(new Policy(patience, false)))
                        .learnFrom(launcher.run(), code.project());
            }
        };
        if (!agent.serve(isRunning, finish)) {
            // No later agent of this run then waits for the broker again.
            Files.deleteIfExists(launcher.run().startScript());
        }
        trim();
        return ExitStatus.DONE;
    }

    /** The cache has grown by what was compiled or downloaded. */
    private void trim() {
        try {
            new Trimmer(SizeLimit.of(invocation.root(), invocation.environment()), invocation.folderUsers())
                    .trim(Map.of(folder.folder(), 0L), Optional.of(folder.folder()));
        } catch (IOException e) {
            // The fetch has said what is wrong with the limit.
        }
    }

    private void publish(Publisher publisher, SharedEntries entries) {
        RunFolder run = invocation.launcher().run();
        // A command that has failed may have left half a file, and the next job may get further.
        boolean hasSucceeded = invocation.launcher().hasCommandSucceeded();
        try {
            if (!hasSucceeded && !publisher.findsAnythingIn(folder.cache())) {
                return;
            }
            run.report(List.of("publishing"));
            if (run.reported("crashed").isPresent()) {
                publisher.withdrawEntriesOf(folder.cache());
            }
            if (!publisher.code().key().equals(folder.key()) || folder.belongsToAnotherKey()) {
                invocation.say(OUTDATED);
                return;
            }
            if (hasSucceeded) {
                publisher.code().collector().pack(folder.cache());
            }
            if (publisher.publish(folder.cache(), FIRST_PUBLISH) == Publisher.Result.OUTDATED) {
                invocation.say(OUTDATED);
            }
        } catch (IOException e) {
            entries.warn(Log.reasonOf(e));
        }
    }
}
