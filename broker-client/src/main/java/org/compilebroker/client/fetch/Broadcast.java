package org.compilebroker.client.fetch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ThreadLocalRandom;
import org.compilebroker.client.artifact.DamagedArtifactException;
import org.compilebroker.client.artifact.Manifest;
import org.compilebroker.client.artifact.Parcel;
import org.compilebroker.client.fetch.NodeSurvey.Group;
import org.compilebroker.client.fetch.NodeSurvey.Need;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.node.Log;
import org.compilebroker.client.project.CompiledCode;
import org.compilebroker.client.project.Project;
import org.compilebroker.client.protocol.Claim;
import org.compilebroker.client.protocol.Offer;
import org.compilebroker.client.protocol.Units;
import org.compilebroker.client.remote.BrokerException;
import org.compilebroker.client.remote.ClaimWaiter;
import org.compilebroker.client.stage.StagedCopy;
import org.compilebroker.client.transfer.ChunkRoutes;
import org.compilebroker.client.transfer.DeliveredParcels;

/**
 * Downloads what a project needs once, and has the scheduler hand it to the nodes of the job. All get what is staged, and
 * each gets the code for its own architecture. Nothing depends on it: a node that finds no use for a parcel asks the broker.
 */
public final class Broadcast {
    public enum Outcome {
        SENT,
        /** The broker has nothing to send. */
        MISS,
        /** The nodes will ask the broker themselves. */
        FALLBACK
    }

    /**
     * @param outcome the compiled code's
     * @param sentBytes to each of the nodes, with what is staged
     */
    public record Result(Group group, Outcome outcome, long sentBytes) {}

    private final FetchContext context;
    private final NodeSurvey survey;
    private final long startNanos;
    private boolean isBrokerAway;

    public Broadcast(FetchContext context, NodeSurvey survey) {
        this.context = context;
        this.survey = survey;
        this.startNanos = context.broker().clock().nanos();
    }

    /**
     * Returns a result for each architecture, starting with the first node's.
     *
     * @throws BrokerException only under a strict policy
     */
    public List<Result> send(Project project) throws IOException {
        new Learner(context).update(project);
        List<StagedCopy> copies = project.copies();
        CompiledCode code = CompiledCode.expected(project, copies);
        Need ours = NodeSurvey.needOf(code);
        List<CacheFolder> staged = new ArrayList<>();
        project.usedFiles().ifPresent(list -> staged.add(list.folder()));
        copies.forEach(copy -> staged.add(new CacheFolder(context.root().folderFor(copy.inputs()), copy.key())));
        List<Path> folders = new ArrayList<>(List.of(ours.folder().folder()));
        staged.forEach(folder -> folders.add(folder.folder()));

        List<Group> groups;
        try {
            groups = survey.take(code, folders, context);
        } catch (IOException e) {
            failOpen(e, "Each node");
            return List.of(new Result(new Group(Optional.of(ours), List.of()), Outcome.FALLBACK, 0));
        }
        long stagedBytes = 0;
        for (CacheFolder folder : staged) {
            stagedBytes += send(folder, List.of()).orElse(0);
        }
        List<Result> results = new ArrayList<>();
        for (Group group : groups) {
            OptionalLong bytes = OptionalLong.empty();
            if (group.need().isPresent()) {
                Need need = group.need().get();
                // Nodes that a parcel serves never ask, so this claim is the one that counts.
                context.broker().describe(need.folder().key(), need.purpose());
                bytes = send(need.folder(), groups.size() == 1 ? List.of() : group.nodes());
            }
            Outcome outcome = bytes.isEmpty() ? Outcome.FALLBACK : bytes.getAsLong() == 0 ? Outcome.MISS : Outcome.SENT;
            results.add(new Result(group, outcome, stagedBytes + bytes.orElse(0)));
        }
        return results;
    }

    /**
     * Returns the size of the parcel: 0 if the broker has nothing to send, and empty after a failure.
     *
     * @param nodes empty for all
     */
    private OptionalLong send(CacheFolder folder, List<String> nodes) throws BrokerException {
        if (isBrokerAway) {
            return OptionalLong.empty();
        }
        try {
            // The builds that it waits for run side by side, so they share one wait.
            Duration patience =
                    context.policy().patience().minus(context.broker().clock().since(startNanos));
            Claim claim =
                    new ClaimWaiter(context.broker(), folder.key(), context.log()).settle(Offer.NOTHING, patience);
            return OptionalLong.of(claim instanceof Claim.Hit hit ? send(hit, folder, nodes) : 0);
        } catch (IOException e) {
            isBrokerAway = e instanceof BrokerException;
            failOpen(e, nodes.isEmpty() || isBrokerAway ? "Each node" : "Each node like " + nodes.get(0));
            return OptionalLong.empty();
        }
    }

    private long send(Claim.Hit hit, CacheFolder folder, List<String> nodes) throws IOException {
        String name = Long.toHexString(ThreadLocalRandom.current().nextLong());
        Path outgoing = Files.createDirectories(folder.folder()).resolve("outgoing-" + name);
        outgoing.toFile().deleteOnExit();
        try {
            download(hit, folder, outgoing);
            long bytes = Files.size(outgoing);
            context.log().progress("sending " + Units.formatBytes(bytes) + " to the nodes");
            Path parcel = DeliveredParcels.parcelIn(folder.folder(), name);
            if (nodes.isEmpty()) {
                survey.broadcaster().deliver(outgoing, parcel);
            } else {
                survey.broadcaster().deliver(outgoing, parcel, nodes);
            }
            return bytes;
        } finally {
            Files.deleteIfExists(outgoing);
        }
    }

    private void failOpen(IOException e, String who) throws BrokerException {
        if (e instanceof BrokerException refusal && context.policy().strict()) {
            throw refusal;
        }
        context.log().say("warning: " + Log.reasonOf(e).strip() + "\n" + who + " will ask the broker itself.");
    }

    private void download(Claim.Hit hit, CacheFolder folder, Path parcel) throws IOException {
        try (ChunkRoutes routes = new ChunkRoutes(hit, context.broker(), context.environment(), context.log())) {
            Manifest manifest = routes.chunks().manifest(hit.artifact().manifest());
            // This node gets its parcel as the others do, and so holds two for a moment.
            context.space().makeRoom("the broadcast", 2 * manifest.storedBytes(), folder);
            routes.chunks().tell(context.log().meter("downloading"));
            Parcel.write(parcel, folder.key(), manifest, routes.chunks(), folder.cache());
        } catch (DamagedArtifactException e) {
            context.broker().check(folder.key());
            throw new IOException(
                    "the artifact " + folder.key().abbreviated() + " is damaged: " + e.getMessage() + ".", e);
        }
    }
}
