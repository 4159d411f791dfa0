package org.compilebroker.client.fetch;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.compilebroker.client.node.DiskSpace;
import org.compilebroker.client.node.Log;
import org.compilebroker.client.project.Project;
import org.compilebroker.client.protocol.Units;
import org.compilebroker.client.publish.Publisher;
import org.compilebroker.client.remote.BrokerException;
import org.compilebroker.client.runtime.Part;
import org.compilebroker.client.runtime.RunFolder;
import org.compilebroker.client.stage.StagedCopy;
import org.compilebroker.client.stage.UsedFiles;
import org.compilebroker.client.transfer.Uploader;

/** Keeps a project's {@link UsedFiles} up to date, on this node and on the broker. */
public record Learner(FetchContext context) implements UsedFiles.Update {
    /** The nodes of a step end together, and each must wait for the one that publishes first. */
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    @Override
    public void apply(UsedFiles list) throws IOException {
        try {
            new Fetcher(list, context.strictly()).fetch();
        } catch (BrokerException e) {
            // What this node has will do. Whoever needs the broker next says that it is away.
        }
    }

    /** For a command that names the runtime's copy to other nodes. */
    public void update(Project project) throws IOException {
        Optional<UsedFiles> list = project.usedFiles();
        if (list.isPresent()) {
            apply(list.get());
        }
    }

    /** Publishes what a run has opened, and a copy of the runtime that holds it. A failure costs later jobs only time. */
    public void learnFrom(RunFolder run, Project project) {
        try {
            Set<String> opened = run.takeOpened();
            Optional<UsedFiles> list = project.usedFiles();
            if (!opened.isEmpty() && list.isPresent()) {
                apply(list.get());
                if (list.get().add(opened) > 0) {
                    publish(list.get());
                }
            }
        } catch (IOException e) {
            context.log()
                    .say("warning: the files that the program has opened are not staged yet, because "
                            + Log.reasonOf(e));
        }
    }

    private void publish(UsedFiles list) throws IOException {
        new Publisher(list, new Uploader(context.broker(), list, context.log()))
                .publish(list.folder().cache(), PATIENCE);
        StagedCopy copy = StagedCopy.of(Part.RUNTIME, list.recipe(), list.originals(this), Optional.empty());
        Fetcher fetcher = new Fetcher(copy, context.strictly());
        if (fetcher.buildIfNobodyHas()) {
            String size = Units.formatBytes(DiskSpace.takenBy(fetcher.folder().cache(), Set.of()));
            context.log().say("later jobs get the part of the runtime that this project has opened (" + size + ").");
        }
    }
}
