package org.compilebroker.server.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.compilebroker.client.artifact.Chunk;
import org.compilebroker.client.protocol.ArtifactSummary;
import org.compilebroker.client.protocol.BuildFailure;
import org.compilebroker.client.protocol.Claim;
import org.compilebroker.client.protocol.ClaimRequest;
import org.compilebroker.client.protocol.Commit;
import org.compilebroker.client.protocol.JsonObject;
import org.compilebroker.client.protocol.Lease;
import org.compilebroker.client.protocol.MalformedMessageException;
import org.compilebroker.client.protocol.Problem;
import org.compilebroker.client.protocol.Routes;
import org.compilebroker.key.Digest;
import org.compilebroker.key.Key;
import org.compilebroker.server.auth.Authenticator;
import org.compilebroker.server.broker.Broker;
import org.compilebroker.server.broker.Publication;
import org.compilebroker.server.store.Artifact;
import org.compilebroker.server.store.ArtifactId;
import org.compilebroker.server.store.Namespace;
import org.jspecify.annotations.Nullable;

/** The routes of {@link Routes}, each within the namespace of its token. */
public final class ClientRoutes implements Router {
    private static final Pattern KEY = Pattern.compile(Routes.KEYS + "/([0-9a-f]{64})(?:/([a-z]+))?");
    private static final Pattern CHUNK = Pattern.compile(Routes.CHUNKS + "/([0-9a-f]{64})");

    /** Enough for a build's log in which every character is escaped. */
    private static final int MAX_SMALL_MESSAGE_BYTES = 64 << 10;

    private static final int TYPICAL_SUMMARY_BYTES = 512;

    private final Broker broker;
    private final Authenticator authenticator;

    public ClientRoutes(Broker broker, Authenticator authenticator) {
        this.broker = broker;
        this.authenticator = authenticator;
    }

    @Override
    public Route route(RequestHead head) {
        return head.bearer()
                .flatMap(authenticator::namespaceOf)
                .map(namespace -> route(namespace, head.method(), head.path()))
                .orElseGet(() -> Route.refused(
                        Problem.Code.UNAUTHORIZED, "the token is missing, or is not one of this broker's"));
    }

    private Route route(Namespace namespace, String method, String path) {
        Matcher chunk = CHUNK.matcher(path);
        if (chunk.matches()) {
            return chunkRoute(method, namespace, Digest.parse(chunk.group(1)));
        }
        Matcher key = KEY.matcher(path);
        if (key.matches()) {
            return keyRoute(method, new ArtifactId(namespace, Key.parse(key.group(1))), key.group(2));
        }
        if (method.equals("GET") && path.equals(Routes.KEYS)) {
            return new Route.Accepted(Route.Traffic.MESSAGES, 0, (body, exchange) -> list(namespace, exchange));
        }
        return Route.unknown();
    }

    private Route chunkRoute(String method, Namespace namespace, Digest id) {
        return switch (method) {
            case "GET" ->
                new Route.Accepted(Route.Traffic.CHUNKS, 0, (body, exchange) -> download(namespace, id, exchange));
            case "PUT" ->
                new Route.Accepted(
                        Route.Traffic.CHUNKS, Chunk.MAX_STORED_BYTES, (body, exchange) -> upload(namespace, id, body));
            default -> Route.unknown();
        };
    }

    private Route keyRoute(String method, ArtifactId id, @Nullable String segment) {
        if (method.equals("DELETE") && segment == null) {
            return new Route.Accepted(Route.Traffic.MESSAGES, MAX_SMALL_MESSAGE_BYTES, (body, exchange) -> remove(id));
        }
        if (method.equals("GET") && Routes.PARTS.equals(segment)) {
            return new Route.Accepted(Route.Traffic.MESSAGES, 0, (body, exchange) -> parts(id));
        }
        for (Routes.Action action : Routes.Action.values()) {
            if (method.equals("POST") && action.segment().equals(segment)) {
                int maxBytes = action == Routes.Action.COMMIT ? Routes.MAX_MESSAGE_BYTES : MAX_SMALL_MESSAGE_BYTES;
                return new Route.Accepted(
                        Route.Traffic.MESSAGES,
                        maxBytes,
                        (body, exchange) -> act(action, id, JsonObject.parse(body), exchange));
            }
        }
        return Route.unknown();
    }

    private CompletableFuture<Reply> act(Routes.Action action, ArtifactId id, JsonObject json, Exchange exchange)
            throws MalformedMessageException {
        return switch (action) {
            case CLAIM -> claim(id, ClaimRequest.fromJson(json), exchange);
            case HEARTBEAT ->
                ifLeaseHeld(broker.heartbeat(id, Lease.fromJson(json).fencingToken()));
            case RELEASE -> ifLeaseHeld(broker.release(id, Lease.fromJson(json).fencingToken()));
            case FAIL -> ifLeaseHeld(broker.fail(id, BuildFailure.fromJson(json)));
            case COMMIT -> broker.commit(id, Commit.fromJson(json)).thenApply(ClientRoutes::replyTo);
            case EXTEND -> broker.extend(id, json.digest("manifest")).thenApply(ClientRoutes::replyTo);
            case CHECK -> broker.check(id).thenApply(checked -> Reply.DONE);
        };
    }

    private CompletableFuture<Reply> claim(ArtifactId id, ClaimRequest request, Exchange exchange) {
        CompletableFuture<Claim> answer = broker.claim(id, request);
        exchange.onHangUp(() -> answer.cancel(false));
        return answer.thenApply(claim -> Reply.of(claim.toJson()));
    }

    private static CompletableFuture<Reply> ifLeaseHeld(boolean held) {
        return completedFuture(held ? Reply.DONE : Reply.of(Broker.LEASE_LOST));
    }

    private static Reply replyTo(Publication publication) {
        return publication instanceof Publication.Accepted accepted
                ? Reply.of(accepted.artifact().toJson())
                : Reply.of(((Publication.Refused) publication).problem());
    }

    private CompletableFuture<Reply> download(Namespace namespace, Digest id, Exchange exchange) {
        return broker.chunkSize(namespace, id)
                .thenCompose(size -> size.isEmpty()
                        ? completedFuture(Optional.<byte[]>empty())
                        : exchange.reserve(size.getAsInt()).thenCompose(room -> broker.readChunk(namespace, id)))
                .thenApply(stored -> stored.map(Reply::ofChunk)
                        .orElseGet(() -> Reply.of(
                                Problem.Code.NOT_FOUND, "chunk " + id.abbreviated() + " is missing or unreadable")));
    }

    private CompletableFuture<Reply> upload(Namespace namespace, Digest id, byte[] stored) {
        return broker.putChunk(namespace, id, stored)
                .thenApply(genuine -> genuine
                        ? Reply.DONE
                        : Reply.of(
                                Problem.Code.BAD_REQUEST, "chunk " + id.abbreviated() + " does not match its SHA-256"));
    }

    private CompletableFuture<Reply> remove(ArtifactId id) {
        return broker.remove(id)
                .thenApply(removed ->
                        removed ? Reply.DONE : Reply.of(Problem.Code.NOT_FOUND, "there is no artifact under this key"));
    }

    private CompletableFuture<Reply> parts(ArtifactId id) {
        return broker.parts(id)
                .thenApply(found -> found.map(Commit::partsToJson)
                        .map(parts -> Reply.of(new JsonObject().put(Routes.PARTS, parts)))
                        .orElseGet(() -> Reply.of(Problem.Code.NOT_FOUND, "there is no artifact under this key")));
    }

    private CompletableFuture<Reply> list(Namespace namespace, Exchange exchange) {
        return exchange.reserve(artifactsIn(namespace).count() * TYPICAL_SUMMARY_BYTES)
                .thenApply(room -> {
                    List<JsonObject> rows = artifactsIn(namespace)
                            .map(Artifact::summary)
                            .sorted(Comparator.comparing(ArtifactSummary::created)
                                    .reversed())
                            .map(ArtifactSummary::toJson)
                            .toList();
                    return Reply.of(new JsonObject().put("artifacts", rows));
                });
    }

    private Stream<Artifact> artifactsIn(Namespace namespace) {
        return broker.artifacts().filter(artifact -> artifact.id().namespace().equals(namespace));
    }
}
