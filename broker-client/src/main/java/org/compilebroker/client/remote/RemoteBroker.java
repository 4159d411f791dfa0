package org.compilebroker.client.remote;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.compilebroker.client.artifact.Chunk;
import org.compilebroker.client.artifact.ChunkSource;
import org.compilebroker.client.artifact.DamagedArtifactException;
import org.compilebroker.client.artifact.Manifest;
import org.compilebroker.client.artifact.VerifiedChunks;
import org.compilebroker.client.node.NodeClock;
import org.compilebroker.client.protocol.Address;
import org.compilebroker.client.protocol.ArtifactRef;
import org.compilebroker.client.protocol.BuildFailure;
import org.compilebroker.client.protocol.Claim;
import org.compilebroker.client.protocol.ClaimRequest;
import org.compilebroker.client.protocol.Claimant;
import org.compilebroker.client.protocol.Commit;
import org.compilebroker.client.protocol.JsonObject;
import org.compilebroker.client.protocol.Lease;
import org.compilebroker.client.protocol.MalformedMessageException;
import org.compilebroker.client.protocol.Offer;
import org.compilebroker.client.protocol.PlainChunks;
import org.compilebroker.client.protocol.Problem;
import org.compilebroker.client.protocol.Purpose;
import org.compilebroker.client.protocol.Routes;
import org.compilebroker.client.protocol.Routes.Action;
import org.compilebroker.client.protocol.Units;
import org.compilebroker.key.Digest;
import org.compilebroker.key.Key;

/** The routes that a job needs as methods, safe for several threads. Nothing is read or dialled before the first call. */
public final class RemoteBroker implements AutoCloseable {
    private static final String MORE_SPACE = "Ask the broker's admin for more space.";

    interface Reader<T> {
        T read(JsonObject json) throws MalformedMessageException;
    }

    /** Works out what a tree would take on the broker, which costs as much as compressing it. */
    public interface StoredSize {
        long bytes() throws IOException;
    }

    private final Transport transport;
    private final Claimant claimant;
    private final NodeClock clock;
    private final Map<Key, Purpose> purposes = new ConcurrentHashMap<>();
    private final RemoteEntries entries = new RemoteEntries(this);

    /**
     * @param connectionFiles in order of preference
     * @param notices is told why a request takes long
     */
    public RemoteBroker(List<Path> connectionFiles, Claimant claimant, Consumer<String> notices, NodeClock clock) {
        this.clock = clock;
        this.transport = new Transport(connectionFiles, notices, clock);
        this.claimant = claimant;
    }

    /** Lets the TLS handshake, which is the longest part of a start, go on while the key is worked out. */
    public void dialAhead() {
        dialAhead(() -> {});
    }

    /** @param first what the same thread does before */
    public void dialAhead(Runnable first) {
        transport.dialAhead(first);
    }

    public NodeClock clock() {
        return clock;
    }

    public Claimant claimant() {
        return claimant;
    }

    public RemoteNamespace namespace() {
        return new RemoteNamespace(this, transport);
    }

    public RemoteEntries entries() {
        return entries;
    }

    /** Has later claims of this key say what it is needed for. Only such claims count as hits and misses. */
    public void describe(Key key, Purpose purpose) {
        purposes.put(key, purpose);
    }

    private JsonObject request(Key key, Offer offer, Duration patience) {
        return new ClaimRequest(claimant, offer, patience, Optional.ofNullable(purposes.get(key))).toJson();
    }

    /** Asks once, without waiting for a holder. */
    public Claim claim(Key key, Offer offer) throws BrokerException {
        return post(key, Action.CLAIM, request(key, offer, Duration.ZERO), Claim::fromJson);
    }

    /**
     * Asks, and waits up to {@code patience} while another has the lease. After an outage it offers nothing, and so may
     * get a {@link Claim.Miss} whatever its offer: the old holder, who is still building, should have the lease back.
     */
    public Claim await(Key key, Offer offer, Duration patience) throws BrokerException {
        IntFunction<Request> claim =
                failures -> posting(key, Action.CLAIM, request(key, failures > 1 ? Offer.NOTHING : offer, patience));
        return read(transport.send(claim), Claim::fromJson);
    }

    /** Tells the broker that this node has stopped waiting for the key, and compiles alone. */
    public void leave(Key key) {
        mention(posting(key, Action.LEAVE, request(key, Offer.NOTHING, Duration.ZERO)));
    }

    /** For what only the broker's admin needs to know, so the answer does not matter. */
    private void mention(Request request) {
        try {
            transport.sendBriefly(request);
        } catch (BrokerException e) {
            // Only a count is lost.
        }
    }

    /** Asks for a lease that was lost. */
    Claim claimAgain(Key key, Offer offer) throws BrokerException {
        ClaimRequest request =
                new ClaimRequest(claimant, offer, Duration.ZERO, Optional.ofNullable(purposes.get(key)), true);
        return post(key, Action.CLAIM, request.toJson(), Claim::fromJson);
    }

    void heartbeat(Key key, Lease lease) throws BrokerException {
        accepted(transport.send(Request.heartbeat(
                Routes.action(key, Action.HEARTBEAT), lease.toJson().toBytes())));
    }

    void release(Key key, Lease lease) throws BrokerException {
        transport.sendBriefly(posting(key, Action.RELEASE, lease.toJson()));
    }

    void fail(Key key, BuildFailure failure) throws BrokerException {
        post(key, Action.FAIL, JsonObject.of(failure), json -> json);
    }

    ArtifactRef commit(Key key, Commit commit) throws BrokerException {
        return post(key, Action.COMMIT, commit.toJson(), ArtifactRef::fromJson);
    }

    public ArtifactRef extend(Key key, Digest manifest) throws BrokerException {
        return post(key, Action.EXTEND, new JsonObject().put("manifest", manifest), ArtifactRef::fromJson);
    }

    /** The generation that the key had when a rank of that step first asked; empty if it had none. */
    public Optional<ArtifactRef> join(Key key, Digest step) throws BrokerException {
        return post(
                key,
                Action.JOIN,
                new JsonObject().put("step", step),
                json -> json.has("manifest") ? Optional.of(ArtifactRef.fromJson(json)) : Optional.empty());
    }

    /** The newest other artifact of the same project, runtime and architecture. An older broker knows of none. */
    public Optional<ArtifactRef> nearest(Key key, Purpose purpose) throws BrokerException {
        Response response = transport.send(posting(key, Action.NEAREST, purpose.toJson()));
        return response.is(Problem.Code.NOT_FOUND)
                ? Optional.empty()
                : read(
                        response,
                        json -> json.has("manifest") ? Optional.of(ArtifactRef.fromJson(json)) : Optional.empty());
    }

    /** Has the broker check the artifact, and drop it if it is damaged. */
    public void check(Key key) throws BrokerException {
        post(key, Action.CHECK, new JsonObject(), json -> json);
    }

    /** Refuses a tree that can never fit, before it is uploaded in vain. */
    public void checkRoom(Key key, long contentBytes, StoredSize stored) throws IOException {
        Response response = transport.send(Request.of("GET", Routes.ROOM));
        if (response.is(Problem.Code.NOT_FOUND)) {
            return;
        }
        long roomBytes = read(response, json -> json.count("roomBytes"));
        long storedBytes = contentBytes <= roomBytes ? contentBytes : stored.bytes();
        if (storedBytes > roomBytes) {
            mention(posting(key, Action.FIT, new JsonObject().put("storedBytes", storedBytes)));
            throw new BrokerException(
                    transport.name() + " has no space for " + Units.formatBytes(storedBytes)
                            + ": your quota and its own size leave at most " + Units.formatBytes(roomBytes) + ".",
                    MORE_SPACE,
                    Problem.Code.NO_SPACE);
        }
    }

    /** Offers chunks. The broker keeps those that it has as it would keep their upload. */
    public Set<Digest> missingOf(Set<Digest> chunks) throws BrokerException {
        Request offer = Request.of(
                "POST", Routes.OFFER, new JsonObject().put("chunks", chunks).toBytes());
        Set<String> named = Set.copyOf(read(transport.send(offer), json -> json.list("missing", String.class)));
        Set<Digest> missing = new HashSet<>(chunks);
        missing.removeIf(id -> !named.contains(id.toString()));
        return missing;
    }

    public void putChunk(Chunk chunk) throws BrokerException {
        accepted(transport.send(Request.of("PUT", Routes.chunk(chunk.id()), chunk.stored())));
    }

    /** As a {@link ChunkSource}. */
    public ByteBuffer getChunk(Digest id, byte[] spare) throws IOException {
        Response response = transport.send(Request.download(Routes.chunk(id), spare));
        if (response.is(Problem.Code.NOT_FOUND)) {
            throw new DamagedArtifactException("chunk " + id.abbreviated() + " is missing");
        }
        return accepted(response).content();
    }

    /** Those of the chunks that the broker sends in one reply, unchecked. An older broker sends none. */
    public Map<Digest, ByteBuffer> getChunks(List<Digest> ids) throws BrokerException {
        Response response = transport.send(Request.of(
                "POST", Routes.BATCH, new JsonObject().put("chunks", ids).toBytes()));
        ByteBuffer content = response.status() == Response.OK ? response.content() : ByteBuffer.allocate(0);
        Map<Digest, ByteBuffer> chunks = new HashMap<>();
        for (int i = 0; i < ids.size() && content.remaining() >= Integer.BYTES; i++) {
            int length = content.getInt();
            if (length < 0 || length > content.remaining()) {
                break;
            }
            if (length > 0) {
                chunks.put(ids.get(i), content.slice(content.position(), length));
                content.position(content.position() + length);
            }
        }
        return chunks;
    }

    public Manifest manifestOf(ArtifactRef artifact) throws IOException {
        return new VerifiedChunks(this::getChunk).manifest(artifact.manifest());
    }

    /** The site's proxy, if the connection file names one. */
    public Optional<Address> chunkProxy() throws BrokerException {
        return transport.connection().chunkProxy();
    }

    public PlainLink linkTo(PlainChunks chunks) throws BrokerException {
        Address origin = new Address(chunks.host().orElse(transport.dialer().host()), chunks.port());
        return PlainLink.direct(origin, chunks, transport::newBackoff);
    }

    /** Every node names the broker as the connection file does, so that the proxy keeps one copy for all. */
    public PlainLink linkThrough(Address proxy, PlainChunks chunks) throws BrokerException {
        Address origin = new Address(
                chunks.host().orElse(transport.connection().address().host()), chunks.port());
        return PlainLink.through(proxy, origin, chunks, transport::newBackoff);
    }

    private <T> T post(Key key, Action action, JsonObject request, Reader<T> reader) throws BrokerException {
        return ask(posting(key, action, request), reader);
    }

    <T> T ask(Request request, Reader<T> reader) throws BrokerException {
        return read(transport.send(request), reader);
    }

    private static Request posting(Key key, Action action, JsonObject message) {
        return Request.of("POST", Routes.action(key, action), message.toBytes());
    }

    Response accepted(Response response) throws BrokerException {
        if (response.status() / 100 == 2) {
            return response;
        }
        Problem problem = parse(response.body(), Problem::fromJson);
        if (problem.code() == Problem.Code.UNAUTHORIZED) {
            throw new BrokerException(
                    transport.name() + " refuses the token in the connection file.",
                    "Use the connection file that 'broker-server start' wrote for this broker, or ask its admin for a new one.",
                    problem.code());
        }
        String fix = switch (problem.code()) {
            case FORBIDDEN -> "Ask the broker's admin for a read-write token.";
            case NO_SPACE -> MORE_SPACE;
            case BUSY -> "For a large job, use 'broker-client broadcast' or a caching proxy.";
            default -> "The log in the broker's data folder may say more.";
        };
        throw new BrokerException(transport.name() + " refuses: " + problem.message() + ".", fix, problem.code());
    }

    <T> T read(Response response, Reader<T> reader) throws BrokerException {
        return parse(accepted(response).body(), reader);
    }

    <T> T parse(byte[] body, Reader<T> reader) throws BrokerException {
        try {
            return reader.read(JsonObject.parse(body));
        } catch (MalformedMessageException e) {
            throw new BrokerException(
                    transport.name() + " sent a reply that this client cannot read: " + e.getMessage() + ".",
                    "Use a client of the broker's release.");
        }
    }

    @Override
    public void close() {
        transport.close();
    }
}
