package org.compilebroker.server.http;

import io.netty.handler.codec.DateFormatter;
import java.util.Date;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.compilebroker.client.protocol.Problem;
import org.compilebroker.key.Digest;
import org.compilebroker.server.auth.ChunkPrefixes;
import org.compilebroker.server.broker.Broker;
import org.compilebroker.server.store.ChunkId;
import org.compilebroker.server.store.Namespace;

/** The one route of the plain listener: {@code GET PREFIX+ID}, where the prefix stands in for a token. */
public final class PlainRoutes implements Router {
    private static final Pattern CHUNK = Pattern.compile("(/[^/]+/)([0-9a-f]{64})");
    private static final String IMMUTABLE = "public, max-age=31536000, immutable";

    private final Broker broker;
    private final Downloads downloads;
    private final ChunkPrefixes prefixes;

    public PlainRoutes(Broker broker, Downloads downloads, ChunkPrefixes prefixes) {
        this.broker = broker;
        this.downloads = downloads;
        this.prefixes = prefixes;
    }

    @Override
    public Route route(RequestHead head) {
        Matcher chunk = CHUNK.matcher(head.path());
        Optional<Namespace> namespace = head.method().equals("GET") && chunk.matches()
                ? prefixes.namespaceOf(chunk.group(1))
                : Optional.empty();
        return namespace
                .map(known -> downloads.plainRoute(new ChunkId(known, Digest.parse(chunk.group(2))), headers()))
                .orElseGet(Route::unknown);
    }

    @Override
    public void refused(RequestHead head, Problem problem) {
        broker.refused(problem, Optional.empty(), Optional.empty());
    }

    /** Squid keeps no reply that lacks a date. */
    @SuppressWarnings("JavaUtilDate") // Netty's formatter takes nothing else.
    private static Map<String, String> headers() {
        return Map.of("cache-control", IMMUTABLE, "date", DateFormatter.format(new Date()));
    }
}
