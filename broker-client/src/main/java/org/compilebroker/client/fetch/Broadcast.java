package org.compilebroker.client.fetch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.compilebroker.client.artifact.DamagedArtifactException;
import org.compilebroker.client.artifact.Manifest;
import org.compilebroker.client.artifact.Parcel;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.node.Log;
import org.compilebroker.client.protocol.Claim;
import org.compilebroker.client.protocol.Offer;
import org.compilebroker.client.protocol.Purpose;
import org.compilebroker.client.protocol.Units;
import org.compilebroker.client.recipe.RecipeException;
import org.compilebroker.client.remote.BrokerException;
import org.compilebroker.client.scheduler.Courier;
import org.compilebroker.key.Key;

/**
 * Downloads what a project needs once, and has the scheduler hand it to every node of the job. It sends what is staged, and
 * the code for this node's architecture. Nothing depends on it: a node that finds no use for a parcel asks the broker.
 */
public final class Broadcast {
    public enum Outcome {
        SENT,
        /** The broker has nothing to send. */
        MISS,
        /** The nodes will ask the broker themselves. */
        FALLBACK
    }

    /** @param outcome the compiled code's */
    public record Result(Key key, Outcome outcome, long sentBytes) {}

    private final Site site;
    private final Courier courier;
    private long sentBytes;

    public Broadcast(Site site, Courier courier) {
        this.site = site;
        this.courier = courier;
    }

    /** @throws BrokerException only under a strict policy */
    public Result send(Project project) throws IOException {
        List<Subject> subjects = new ArrayList<>();
        for (Stage stage : project.stages()) {
            if (canBeStaged(stage)) {
                subjects.add(stage);
            }
        }
        subjects.add(project);
        List<Path> folders = new ArrayList<>();
        for (Subject subject : subjects) {
            folders.add(site.root().folderFor(subject.inputs()));
        }
        // Nodes that a parcel serves never ask, so this claim is the one that counts.
        site.broker()
                .describe(
                        project.key(),
                        new Purpose(
                                project.name(),
                                project.kind(),
                                project.architecture().id()));
        Outcome outcome = Outcome.FALLBACK;
        try {
            for (Subject subject : subjects) {
                outcome = send(subject, folders);
            }
        } catch (IOException e) {
            if (e instanceof BrokerException && site.policy().strict()) {
                throw e;
            }
            site.log().say("warning: " + Log.reasonOf(e).strip() + "\nEach node will ask the broker itself.");
            outcome = Outcome.FALLBACK;
        }
        return new Result(project.key(), outcome, sentBytes);
    }

    private static boolean canBeStaged(Stage stage) throws RecipeException {
        try {
            stage.inputs();
            return true;
        } catch (RecipeException e) {
            throw e;
        } catch (IOException e) {
            return false; // Each node's fetch says why.
        }
    }

    private Outcome send(Subject subject, List<Path> allFolders) throws IOException {
        Claim claim = new Claims(site.broker(), subject.key(), site.log())
                .settle(Offer.NOTHING, site.policy().patience());
        if (!(claim instanceof Claim.Hit hit)) {
            return Outcome.MISS;
        }
        CacheFolder folder = new CacheFolder(site.root().folderFor(subject.inputs()), subject.key());
        String name = Long.toHexString(ThreadLocalRandom.current().nextLong());
        Path outgoing = Files.createDirectories(folder.folder()).resolve("outgoing-" + name);
        outgoing.toFile().deleteOnExit();
        try {
            download(hit, folder, outgoing);
            long bytes = Files.size(outgoing);
            site.log().progress("sending " + Units.formatBytes(bytes) + " to the nodes");
            courier.makeFolders(site.root().path(), allFolders);
            courier.deliver(outgoing, Delivery.parcelIn(folder.folder(), name));
            sentBytes += bytes;
            return Outcome.SENT;
        } finally {
            Files.deleteIfExists(outgoing);
        }
    }

    private void download(Claim.Hit hit, CacheFolder folder, Path parcel) throws IOException {
        try (Downlink link = new Downlink(hit, site)) {
            Manifest manifest = link.supply().manifest(hit.artifact().manifest());
            // This node gets its parcel as the others do, and so holds two for a moment.
            site.room().make("the broadcast", 2 * manifest.storedBytes(), folder);
            link.supply().tell(new Meter(site.log(), "downloading")::add);
            Parcel.write(parcel, folder.key(), manifest, link.supply(), folder.cache());
        } catch (DamagedArtifactException e) {
            site.broker().check(folder.key());
            throw new IOException(
                    "the artifact " + folder.key().abbreviated() + " is damaged: " + e.getMessage() + ".", e);
        }
    }
}
