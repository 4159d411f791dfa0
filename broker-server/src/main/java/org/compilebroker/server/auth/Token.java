package org.compilebroker.server.auth;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import org.compilebroker.key.Digest;

/** A bearer's secret. It prints as a placeholder, so that it cannot reach a log by accident. */
public final class Token {
    private static final int RANDOM_BYTES = 32;

    private final String secret;
    private final Digest hash;
    private final byte[] hashText;

    public Token(String secret) {
        this.secret = secret;
        this.hash = Digest.of(secret);
        this.hashText = hash.toString().getBytes(US_ASCII);
    }

    public static Token random() {
        byte[] bytes = new byte[RANDOM_BYTES];
        new SecureRandom().nextBytes(bytes);
        return new Token(HexFormat.of().formatHex(bytes));
    }

    /** Takes a time that tells nothing about the secret, not even its length. */
    public boolean matches(Token other) {
        return MessageDigest.isEqual(hashText, other.hashText);
    }

    /** All that is stored of an issued token. A secret of 256 random bits needs neither salt nor stretching. */
    Digest hash() {
        return hash;
    }

    public String reveal() {
        return secret;
    }

    @Override
    public String toString() {
        return "Token[hidden]";
    }
}
