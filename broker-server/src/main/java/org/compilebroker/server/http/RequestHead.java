package org.compilebroker.server.http;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpRequest;
import java.util.Optional;
import org.compilebroker.server.auth.Token;

/**
 * What is known of a request before its body is read.
 *
 * @param path without the query
 * @param query what follows the question mark, not yet decoded
 */
public record RequestHead(String method, String path, String query, Optional<Token> bearer) {
    private static final String SCHEME = "Bearer ";

    static RequestHead of(HttpRequest request) {
        String uri = originForm(request.uri());
        int query = uri.indexOf('?');
        String authorization = request.headers().get(HttpHeaderNames.AUTHORIZATION, "");
        return new RequestHead(
                request.method().name(),
                query < 0 ? uri : uri.substring(0, query),
                query < 0 ? "" : uri.substring(query + 1),
                authorization.regionMatches(true, 0, SCHEME, 0, SCHEME.length())
                        ? Optional.of(new Token(
                                authorization.substring(SCHEME.length()).strip()))
                        : Optional.empty());
    }

    /** What was meant for a proxy names a scheme and a host before its path. */
    private static String originForm(String target) {
        int scheme = target.startsWith("/") ? -1 : target.indexOf("://");
        int path = scheme < 0 ? -1 : target.indexOf('/', scheme + "://".length());
        return path < 0 ? target : target.substring(path);
    }
}
