package org.compilebroker.server.auth;

import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import org.compilebroker.key.Digest;

/** A bearer's secret. It prints as a placeholder, so that it cannot reach a log by accident. */
public final class Token {
    private static final int RANDOM_BYTES = 32;

    private final String secret;
    private final byte[] hash;

    public Token(String secret) {
        this.secret = secret;
        this.hash = Digest.of(secret).toBytes();
    }

    public static Token random() {
        byte[] bytes = new byte[RANDOM_BYTES];
        new SecureRandom().nextBytes(bytes);
        return new Token(HexFormat.of().formatHex(bytes));
    }

    /** Takes a time that tells nothing about the secret, not even its length. */
    public boolean matches(Token other) {
        return MessageDigest.isEqual(hash, other.hash);
    }

    /** All that is stored of an issued token. A secret of 256 random bits needs neither salt nor stretching. */
    Digest hash() {
        return Digest.fromBytes(hash);
    }

    public String reveal() {
        return secret;
    }

    @Override
    public String toString() {
        return "Token[hidden]";
    }
}
