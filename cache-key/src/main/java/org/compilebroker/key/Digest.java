package org.compilebroker.key;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Locale;

/** A SHA-256 value. Its text is 64 lower-case hexadecimal digits, so it is safe in a path or a URL. */
public final class Digest implements Comparable<Digest> {
    public static final int BYTES = 32;

    private static final int ABBREVIATED_DIGITS = 12;
    private static final int BUFFER_BYTES = 64 * 1024;

    private final String hex;

    private Digest(String hex) {
        this.hex = hex;
    }

    /** @throws IllegalArgumentException unless {@code hex} is 64 hexadecimal digits */
    public static Digest parse(String hex) {
        if (hex.length() != 2 * BYTES) {
            throw new IllegalArgumentException("a digest has 64 hexadecimal digits, not " + hex.length());
        }
        for (int i = 0; i < hex.length(); i++) {
            if (!HexFormat.isHexDigit(hex.charAt(i))) {
                throw new IllegalArgumentException("a digest has only hexadecimal digits");
            }
        }
        return new Digest(hex.toLowerCase(Locale.ROOT));
    }

    /** The inverse of {@link #toBytes}. */
    public static Digest fromBytes(byte[] value) {
        if (value.length != BYTES) {
            throw new IllegalArgumentException("a digest has 32 bytes, not " + value.length);
        }
        return new Digest(HexFormat.of().formatHex(value));
    }

    public static Digest of(byte[] content) {
        return fromBytes(sha256().digest(content));
    }

    /** Of the bytes that remain, which it leaves unread. */
    public static Digest of(ByteBuffer content) {
        MessageDigest sha256 = sha256();
        sha256.update(content.duplicate());
        return fromBytes(sha256.digest());
    }

    public static Digest of(String text) {
        return of(text.getBytes(UTF_8));
    }

    public static Digest ofFile(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return ofRest(in);
        }
    }

    public static Digest ofRest(InputStream in) throws IOException {
        MessageDigest sha256 = sha256();
        byte[] buffer = new byte[BUFFER_BYTES];
        for (int read = in.read(buffer); read >= 0; read = in.read(buffer)) {
            sha256.update(buffer, 0, read);
        }
        return fromBytes(sha256.digest());
    }

    static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every Java has SHA-256", e);
        }
    }

    public byte[] toBytes() {
        return HexFormat.of().parseHex(hex);
    }

    /** The first digits, for people. */
    public String abbreviated() {
        return hex.substring(0, ABBREVIATED_DIGITS);
    }

    @Override
    public int compareTo(Digest other) {
        return hex.compareTo(other.hex);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Digest digest && hex.equals(digest.hex);
    }

    @Override
    public int hashCode() {
        return hex.hashCode();
    }

    @Override
    public String toString() {
        return hex;
    }
}
