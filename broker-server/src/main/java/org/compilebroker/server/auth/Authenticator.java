package org.compilebroker.server.auth;

import java.util.Map;
import java.util.Optional;
import org.compilebroker.server.store.Namespace;

/** Tells which namespace a token opens. */
public final class Authenticator {
    private final Map<Namespace, Token> tokens;

    public Authenticator(Map<Namespace, Token> tokens) {
        this.tokens = Map.copyOf(tokens);
    }

    public Optional<Namespace> namespaceOf(Token presented) {
        return tokens.entrySet().stream()
                .filter(entry -> entry.getValue().matches(presented))
                .map(Map.Entry::getKey)
                .findAny();
    }
}
