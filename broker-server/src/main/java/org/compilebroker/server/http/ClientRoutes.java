package org.compilebroker.server.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.compilebroker.client.artifact.Chunk;
import org.compilebroker.client.protocol.EntryClaims;
import org.compilebroker.client.protocol.EntryCommit;
import org.compilebroker.client.protocol.JsonObject;
import org.compilebroker.client.protocol.MalformedMessageException;
import org.compilebroker.client.protocol.PlainChunks;
import org.compilebroker.client.protocol.Problem;
import org.compilebroker.client.protocol.Routes;
import org.compilebroker.key.Digest;
import org.compilebroker.key.Key;
import org.compilebroker.server.auth.Access;
import org.compilebroker.server.auth.Authenticator;
import org.compilebroker.server.auth.MungeLogins;
import org.compilebroker.server.broker.Broker;
import org.compilebroker.server.broker.Entries;
import org.compilebroker.server.broker.Health;
import org.compilebroker.server.broker.SpaceAllocator;
import org.compilebroker.server.store.ArtifactId;
import org.compilebroker.server.store.ChunkId;
import org.compilebroker.server.store.Namespace;
import org.jspecify.annotations.Nullable;

/** Admits the requests of {@link Routes} as far as their token allows, and passes each to its handler. */
public final class ClientRoutes implements Router {
    private static final Pattern KEY = Pattern.compile(Routes.KEYS + "/([0-9a-f]{64})(?:/([a-z]+))?");
    private static final Pattern CHUNK = Pattern.compile(Routes.CHUNKS + "/([0-9a-f]{64})");

    /** Enough for a build's log in which every character is escaped. */
    private static final int MAX_SMALL_MESSAGE_BYTES = 64 << 10;

    private static final int MAX_LOGIN_BYTES = 4 << 10;

    public static final Problem READ_ONLY =
            new Problem(Problem.Code.FORBIDDEN, "this token is read-only, so it can neither build nor change anything");

    private final Broker broker;
    private final SpaceAllocator space;
    private final Health health;
    private final Downloads downloads;
    private final Authenticator authenticator;
    private final ArtifactHandler artifacts;
    private final EntryHandler entries;

    /** @param plainChunks where a namespace's chunks are also served in plain HTTP, if they are */
    public ClientRoutes(
            Broker broker,
            Entries entries,
            SpaceAllocator space,
            Health health,
            Downloads downloads,
            Authenticator authenticator,
            Function<Namespace, Optional<PlainChunks>> plainChunks) {
        this.broker = broker;
        this.space = space;
        this.health = health;
        this.downloads = downloads;
        this.authenticator = authenticator;
        this.artifacts =
                new ArtifactHandler(broker, space, downloads, new ClaimHandler(broker, authenticator, plainChunks));
        this.entries = new EntryHandler(entries, space);
    }

    @Override
    public Route route(RequestHead head) {
        if (head.method().equals("POST") && head.path().equals(Routes.LOGIN)) {
            return new Route.Accepted(Route.Traffic.MESSAGES, MAX_LOGIN_BYTES, (body, exchange) -> login(body));
        }
        return head.bearer()
                .flatMap(token -> authenticator.accessOf(token).map(access -> new Caller(token, access)))
                .map(caller -> route(caller, head.method(), head.path()))
                .orElse(new Route.Refused(Caller.UNKNOWN));
    }

    @Override
    public void refused(RequestHead head, Problem problem) {
        Matcher key = KEY.matcher(head.path());
        broker.refused(
                problem,
                head.bearer().flatMap(authenticator::accessOf).map(Access::namespace),
                key.matches() ? Optional.of(Key.parse(key.group(1))) : Optional.empty());
    }

    private Route route(Caller caller, String method, String path) {
        Namespace namespace = caller.access().namespace();
        Matcher chunk = CHUNK.matcher(path);
        if (chunk.matches()) {
            return chunkRoute(caller, method, Digest.parse(chunk.group(1)));
        }
        Matcher key = KEY.matcher(path);
        if (key.matches()) {
            return keyRoute(caller, method, new ArtifactId(namespace, Key.parse(key.group(1))), key.group(2));
        }
        return switch (method) {
            case "GET" -> getRoute(caller, path);
            case "POST" -> postRoute(caller, path);
            default -> Route.unknown();
        };
    }

    private Route getRoute(Caller caller, String path) {
        Namespace namespace = caller.access().namespace();
        return switch (path) {
            case Routes.KEYS ->
                new Route.Accepted(Route.Traffic.MESSAGES, 0, (body, exchange) -> artifacts.list(namespace, exchange));
            case Routes.ENTRIES ->
                new Route.Accepted(Route.Traffic.MESSAGES, 0, (body, exchange) -> entries.totals(namespace));
            case Routes.HEALTH ->
                Route.answering(() -> Reply.of(new JsonObject()
                        .put("problems", health.problems())
                        .put("refusal", health.refusalIn(namespace))));
            case Routes.ROOM ->
                forWriters(caller, new Route.Accepted(Route.Traffic.MESSAGES, 0, (body, exchange) -> room(namespace)));
            default -> Route.unknown();
        };
    }

    private Route postRoute(Caller caller, String path) {
        Namespace namespace = caller.access().namespace();
        return switch (path) {
            case Routes.OFFER ->
                forWriters(
                        caller,
                        new Route.Accepted(
                                Route.Traffic.UPLOADS,
                                MAX_SMALL_MESSAGE_BYTES,
                                withDigests(
                                        caller,
                                        "chunks",
                                        Routes.MAX_OFFERED_CHUNKS,
                                        (ids, exchange) -> offer(namespace, ids))));
            case Routes.BATCH ->
                new Route.Accepted(
                        Route.Traffic.BATCHES,
                        MAX_SMALL_MESSAGE_BYTES,
                        withDigests(
                                caller,
                                "chunks",
                                Routes.MAX_BATCHED_CHUNKS,
                                (ids, exchange) -> downloads.batch(namespace, ids, exchange)));
            case Routes.CLAIM_ENTRIES ->
                new Route.Accepted(
                        Route.Traffic.ENTRY_CLAIMS,
                        EntryHandler.MAX_CLAIMS_BYTES,
                        whileValid(
                                caller,
                                (body, exchange) ->
                                        entries.claim(caller.access(), EntryClaims.fromJson(JsonObject.parse(body)))));
            case Routes.COMMIT_ENTRIES ->
                forWriters(
                        caller,
                        new Route.Accepted(
                                Route.Traffic.MESSAGES,
                                EntryHandler.MAX_COMMIT_BYTES,
                                whileValid(
                                        caller,
                                        (body, exchange) -> entries.commit(
                                                namespace, EntryCommit.fromJson(JsonObject.parse(body))))));
            case Routes.REMOVE_ENTRIES ->
                forWriters(
                        caller,
                        new Route.Accepted(
                                Route.Traffic.MESSAGES,
                                MAX_SMALL_MESSAGE_BYTES,
                                withDigests(
                                        caller,
                                        "keys",
                                        Routes.MAX_OFFERED_CHUNKS,
                                        (keys, exchange) -> entries.remove(namespace, keys))));
            default -> Route.unknown();
        };
    }

    /** For a body that is one list of digests. */
    private Route.Handler withDigests(
            Caller caller,
            String field,
            int most,
            BiFunction<List<Digest>, Exchange, CompletableFuture<Reply>> handler) {
        return whileValid(caller, (body, exchange) -> {
            List<String> texts = JsonObject.parse(body).list(field, String.class);
            if (texts.size() > most) {
                return completedFuture(
                        Reply.of(Problem.Code.TOO_LARGE, "this route takes at most " + most + " " + field));
            }
            List<Digest> digests;
            try {
                digests = texts.stream().map(Digest::parse).toList();
            } catch (IllegalArgumentException e) {
                throw new MalformedMessageException("each of \"" + field + "\" must be 64 hexadecimal digits");
            }
            return handler.apply(digests, exchange);
        });
    }

    private static Route forWriters(Caller caller, Route route) {
        return caller.access().readOnly() ? new Route.Refused(READ_ONLY) : route;
    }

    /** A body may come long after its head, and the token may be revoked by then. */
    private Route.Handler whileValid(Caller caller, Route.Handler handler) {
        return (body, exchange) -> authenticator.accessOf(caller.token()).isPresent()
                ? handler.handle(body, exchange)
                : completedFuture(Reply.of(Caller.UNKNOWN));
    }

    private Route chunkRoute(Caller caller, String method, Digest id) {
        Namespace namespace = caller.access().namespace();
        return switch (method) {
            case "GET" -> downloads.route(new ChunkId(namespace, id));
            case "PUT" ->
                forWriters(
                        caller,
                        new Route.Accepted(
                                Route.Traffic.UPLOADS,
                                Chunk.MAX_STORED_BYTES,
                                whileValid(caller, (body, exchange) -> upload(namespace, id, body))));
            default -> Route.unknown();
        };
    }

    private Route keyRoute(Caller caller, String method, ArtifactId id, @Nullable String segment) {
        if (method.equals("DELETE") && segment == null) {
            return forWriters(
                    caller,
                    new Route.Accepted(
                            Route.Traffic.MESSAGES,
                            MAX_SMALL_MESSAGE_BYTES,
                            whileValid(caller, (body, exchange) -> artifacts.remove(id))));
        }
        if (method.equals("GET") && Routes.PARTS.equals(segment)) {
            return new Route.Accepted(Route.Traffic.MESSAGES, 0, (body, exchange) -> artifacts.parts(id));
        }
        for (Routes.Action action : Routes.Action.values()) {
            if (method.equals("POST") && action.segment().equals(segment)) {
                int maxBytes = action == Routes.Action.COMMIT ? Routes.MAX_MESSAGE_BYTES : MAX_SMALL_MESSAGE_BYTES;
                Route route = new Route.Accepted(
                        action == Routes.Action.CLAIM ? Route.Traffic.CLAIMS : Route.Traffic.MESSAGES,
                        maxBytes,
                        whileValid(
                                caller,
                                (body, exchange) ->
                                        artifacts.act(caller, action, id, JsonObject.parse(body), exchange)));
                boolean reads = action == Routes.Action.CLAIM
                        || action == Routes.Action.CHECK
                        || action == Routes.Action.JOIN
                        || action == Routes.Action.LEAVE
                        || action == Routes.Action.NEAREST;
                return reads ? route : forWriters(caller, route);
            }
        }
        return Route.unknown();
    }

    private CompletableFuture<Reply> login(byte[] body) throws MalformedMessageException {
        return authenticator
                .login(JsonObject.parse(body).text("credential"))
                .thenApply(outcome -> outcome instanceof MungeLogins.Accepted accepted
                        ? Reply.of(
                                new JsonObject().put("token", accepted.token().reveal()))
                        : Reply.of(((MungeLogins.Refused) outcome).problem()));
    }

    private CompletableFuture<Reply> room(Namespace namespace) {
        return space.roomBytes(namespace).thenApply(bytes -> Reply.of(new JsonObject().put("roomBytes", bytes)));
    }

    private CompletableFuture<Reply> upload(Namespace namespace, Digest id, byte[] stored) {
        return space.upload(namespace, new Chunk(id, stored))
                .thenApply(refusal -> refusal.map(Reply::of).orElse(Reply.DONE));
    }

    private CompletableFuture<Reply> offer(Namespace namespace, List<Digest> chunks) {
        return space.offer(namespace, chunks).thenApply(missing -> Reply.of(new JsonObject().put("missing", missing)));
    }
}
