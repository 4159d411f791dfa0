package org.compilebroker.client.fetch;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.compilebroker.client.agent.BuildAgent;
import org.compilebroker.client.artifact.DamagedArtifactException;
import org.compilebroker.client.artifact.Manifest;
import org.compilebroker.client.artifact.Restorer;
import org.compilebroker.client.artifact.TreeItem;
import org.compilebroker.client.artifact.VerifiedChunks;
import org.compilebroker.client.cache.BuildFailedException;
import org.compilebroker.client.cache.Cacheable;
import org.compilebroker.client.cache.LocalCache;
import org.compilebroker.client.cache.Seed;
import org.compilebroker.client.fetch.Fetched.Sharing;
import org.compilebroker.client.fetch.NextStep.Answer;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.node.CacheFolder.State;
import org.compilebroker.client.node.Log;
import org.compilebroker.client.protocol.ArtifactRef;
import org.compilebroker.client.protocol.Claim;
import org.compilebroker.client.protocol.Offer;
import org.compilebroker.client.protocol.Problem;
import org.compilebroker.client.protocol.Units;
import org.compilebroker.client.remote.BrokerException;
import org.compilebroker.client.remote.ClaimWaiter;
import org.compilebroker.client.remote.HeldLease;
import org.compilebroker.client.remote.RemoteBroker;
import org.compilebroker.client.runtime.Identity;
import org.compilebroker.client.transfer.ChunkRoutes;
import org.compilebroker.client.transfer.DeliveredParcels;
import org.compilebroker.client.transfer.Installer;
import org.compilebroker.client.transfer.Uploader;
import org.compilebroker.key.Key;
import org.compilebroker.key.KeyParts;

/** Makes one cache ready on this node, by doing what {@link NextStep} says. */
final class Fetcher {
    /** The second try finds the damaged artifact dropped, or its bytes were only garbled on the way. */
    private static final int TRIES = 2;

    private final Cacheable wanted;
    private final Key key;
    private final FetchContext context;
    private final RemoteBroker broker;
    private final Log log;
    private final LocalCache local;
    private final ClaimWaiter claims;
    private final Uploader uploader;
    private boolean wasDelivered;
    private boolean mayRead = true;

    Fetcher(Cacheable wanted, FetchContext context) throws IOException {
        this.wanted = wanted;
        this.key = wanted.key();
        this.context = context;
        this.broker = context.broker();
        this.log = context.log();
        Duration patience = context.policy().patience();
        this.local = new LocalCache(wanted, context.root(), context.space(), context.users(), patience, log);
        this.claims = new ClaimWaiter(broker, key, log);
        this.uploader = new Uploader(broker, wanted, log);
        if (!wanted.isACopy()) {
            broker.describe(key, wanted.purpose());
        }
    }

    CacheFolder folder() {
        return local.folder();
    }

    /** Whether a program may start on {@link #folder} now. One that needs no broker is as soon ready altogether. */
    boolean settle() throws IOException {
        return NextStep.of(local.folder().state(), wanted.isMergeable(), Answer.NOT_ASKED) != NextStep.USE_LOCAL
                && local.settle();
    }

    /** @throws BrokerException only under a strict policy */
    Fetched fetch() throws IOException {
        return fetch(wanted.hasBuild() ? Offer.BUILD : Offer.NOTHING);
    }

    /** For the sake of other nodes, so it neither waits nor downloads. False unless this call has published it. */
    boolean buildIfNobodyHas() throws IOException {
        Claim claim = claims.settle(Offer.BUILD, Duration.ZERO);
        if (claim instanceof Claim.Held) {
            broker.leave(key);
        }
        return claim instanceof Claim.Granted
                && buildAndPublish(keep(Optional.of(claim), Offer.BUILD)).outcome() == Outcome.BUILT;
    }

    /** Leaves the cache to the program, as after a failed build. */
    Fetched withoutBuild() throws IOException {
        Outcome outcome = local.change(this::open);
        return done(outcome == Outcome.MISS ? Outcome.FALLBACK : outcome, Sharing.NONE);
    }

    private Fetched fetch(Offer offer) throws IOException {
        wasDelivered = new DeliveredParcels(context.root().folderFor(wanted.inputs()), broker, log)
                .unpack(key, (manifest, chunks) -> local.change(folder -> install(manifest, chunks, folder)));
        try {
            for (int tried = 0; tried < TRIES; tried++) {
                try {
                    return take(local.folder().state(), offer, Optional.empty(), Answer.NOT_ASKED);
                } catch (DamagedArtifactException e) {
                    log.say("the artifact " + key.abbreviated() + " is damaged and is not used: " + e.getMessage()
                            + ".");
                    broker.check(key);
                }
            }
        } catch (BrokerException e) {
            failOpen(e);
            mayRead = e.is(Problem.Code.FORBIDDEN) || e.is(Problem.Code.NO_SPACE);
        }
        return take(local.folder().state(), offer, Optional.empty(), Answer.UNUSABLE);
    }

    /** @param claim the broker's reply, if {@code answer} stands for one */
    private Fetched take(State state, Offer offer, Optional<Claim> claim, Answer answer) throws IOException {
        return switch (NextStep.of(state, wanted.isMergeable(), answer)) {
            case USE_LOCAL -> {
                if (local.reserve()) {
                    yield done(Outcome.LOCAL, Sharing.NONE);
                }
                // Another process has the folder, and what is in it may still be of use.
                yield take(local.folder().state().isWhole() ? State.BUILT : State.SPOILT, offer, claim, answer);
            }
            case ASK -> ask(state, offer, Duration.ZERO);
            case ASK_AND_WAIT -> ask(state, offer, context.policy().patience());
            case RESTORE -> {
                Claim.Hit hit = (Claim.Hit) claim.orElseThrow();
                Outcome outcome = local.change(folder -> restore(hit, folder));
                yield done(outcome, Sharing.EXTENDS);
            }
            case PUBLISH -> buildAndPublish(keep(claim, offer));
            case REPORT_FAILURE -> {
                Claim.Failed failed = (Claim.Failed) claim.orElseThrow();
                local.change(this::open); // A job may go on with its exports regardless.
                throw BuildFailedException.elsewhere(failed.host(), failed.logTail());
            }
            case GO_ON_ALONE -> {
                if (claim.orElse(null) instanceof Claim.Held held) {
                    log.say(ClaimWaiter.nameOf(held.holder()) + " is still compiling after "
                            + Units.format(held.heldFor())
                            + ", so this node goes on alone.\nGive --wait a longer time to wait for it.");
                    broker.leave(key);
                }
                Seed seed = mayRead ? new EarlierArtifact(wanted, context) : Seed.NOTHING;
                yield done(
                        local.change(folder -> alone(folder, seed)),
                        claim.isPresent() ? Sharing.CREATES : Sharing.NONE);
            }
            case OPEN -> done(local.change(this::open), Sharing.CREATES);
        };
    }

    private Fetched ask(State state, Offer offer, Duration patience) throws IOException {
        Claim claim = claims.settle(offer, patience);
        return take(state, offer, Optional.of(claim), Answer.of(claim, broker.claimant()));
    }

    private HeldLease keep(Optional<Claim> granted, Offer offer) {
        return HeldLease.keep(broker, key, offer, ((Claim.Granted) granted.orElseThrow()).lease());
    }

    private boolean install(Manifest manifest, VerifiedChunks chunks, CacheFolder folder) throws IOException {
        return new Installer(wanted, folder, chunks, context.space(), log).install(manifest);
    }

    private Outcome restore(Claim.Hit hit, CacheFolder folder) throws IOException {
        boolean wasWhole = folder.state().isWhole();
        boolean downloaded = false;
        if (wanted.isMergeable() || !wasWhole) {
            try (ChunkRoutes routes = new ChunkRoutes(hit, broker, context.environment(), log)) {
                Manifest manifest = routes.chunks().manifest(hit.artifact().manifest());
                downloaded = install(manifest, routes.chunks(), folder);
                shareAdditions(hit.artifact(), manifest, folder);
            }
        }
        if (claims.waited()) {
            return Outcome.WAITED;
        }
        return wasWhole && !downloaded ? Outcome.LOCAL : Outcome.HIT;
    }

    /** What was compiled here while the broker was away, or after the publishing rank had ended. */
    private void shareAdditions(ArtifactRef artifact, Manifest manifest, CacheFolder folder) throws IOException {
        try {
            if (wanted.isMergeable()) {
                uploader.extend(artifact, manifest, folder.cache());
            }
        } catch (BrokerException e) {
            failOpen(e);
        }
    }

    private Fetched buildAndPublish(HeldLease lease) throws IOException {
        try (lease) {
            Outcome outcome = local.change(folder -> buildAndPublish(lease, folder));
            return done(outcome, outcome == Outcome.FALLBACK ? Sharing.NONE : Sharing.EXTENDS);
        }
    }

    private Outcome buildAndPublish(HeldLease lease, CacheFolder folder) throws IOException {
        boolean wasWhole = folder.state().isWhole();
        Duration took;
        try {
            took = wasWhole ? Duration.ZERO : buildWithAnAgent(folder);
        } catch (BuildFailedException e) {
            lease.fail(e.logTail());
            throw e;
        }
        Optional<KeyParts> parts = confirm();
        if (parts.isEmpty()) {
            return Outcome.FALLBACK;
        }
        List<TreeItem> entries = seal(folder, wasWhole);
        if (wanted.has(Identity.Trait.BAKES_PATHS) && local.isStandIn()) {
            return Outcome.FALLBACK;
        }
        try {
            if (uploader.commit(lease, parts.get(), folder.cache(), entries, took)) {
                folder.record(State.PUBLISHED, entries);
                return wasWhole ? Outcome.LOCAL : Outcome.BUILT;
            }
            log.say("the lease has passed to another node, so this build is used here only.");
        } catch (BrokerException e) {
            failOpen(e);
        } catch (IOException e) {
            log.say("this build is used here only, because " + Log.reasonOf(e));
        }
        return Outcome.FALLBACK;
    }

    private Duration buildWithAnAgent(CacheFolder folder) throws IOException {
        BuildAgent agent = BuildAgent.start(folder, uploader, context.policy().patience());
        try (agent) {
            return local.build(new EarlierArtifact(wanted, context));
        }
    }

    private Outcome alone(CacheFolder folder, Seed seed) throws IOException {
        if (folder.state().isWhole()) {
            return Outcome.LOCAL;
        }
        if (!wanted.hasBuild()) {
            open(folder);
        } else {
            local.build(seed);
            if (confirm().isPresent()) {
                seal(folder, false);
            }
        }
        return Outcome.FALLBACK;
    }

    private Outcome open(CacheFolder folder) throws IOException {
        State state = folder.state();
        if (state.isWhole()) {
            return Outcome.LOCAL;
        }
        if (state == State.SPOILT && !wanted.isMergeable()) {
            folder.wipe();
        }
        folder.record(State.OPEN, List.of());
        return Outcome.MISS;
    }

    private Optional<KeyParts> confirm() throws IOException {
        Optional<KeyParts> parts = wanted.confirmedParts();
        if (parts.isEmpty()) {
            log.say("a source or a package changed during the build, so its result is neither published nor kept.\n"
                    + "If the build writes beside the sources, list only the real ones in 'sources'.");
        }
        return parts;
    }

    private List<TreeItem> seal(CacheFolder folder, boolean isSealed) throws IOException {
        List<TreeItem> entries = uploader.scan(folder.cache());
        if (!isSealed) {
            Restorer.conform(entries, folder.cache());
            folder.record(State.BUILT, entries);
        }
        return entries;
    }

    private void failOpen(BrokerException e) throws BrokerException {
        if (context.policy().strict()) {
            throw e;
        }
        log.say("warning: " + e.getMessage() + " This node goes on without the broker.");
    }

    private Fetched done(Outcome outcome, Sharing sharing) throws IOException {
        context.space().keep(local.folder());
        Outcome told = wasDelivered && outcome == Outcome.LOCAL ? Outcome.HIT : outcome;
        return new Fetched(told, local.folder(), wanted.isMergeable() ? sharing : Sharing.NONE);
    }
}
