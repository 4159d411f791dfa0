package org.compilebroker.client.runtime.jit;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import org.compilebroker.client.protocol.JsonObject;
import org.compilebroker.client.protocol.MalformedMessageException;
import org.compilebroker.key.Digest;

/** Tells a compiler's files by where they lie, and finished ones by their content. */
public final class Shapes {
    private static final int ELF_MAGIC = 0x464c457f;
    private static final int ELF_HEADER_BYTES = 64;
    private static final int SECTION_TABLE_AT = 0x28;
    private static final int SECTION_BYTES_AT = 0x3a;
    private static final int SECTION_COUNT_AT = 0x3c;

    private Shapes() {}

    /** Whether it is a folder with something in it, whose last names match {@code pattern}. */
    public static boolean isFolder(Path path, String pattern) {
        if (!endsIn(path, pattern) || !Files.isDirectory(path, NOFOLLOW_LINKS)) {
            return false;
        }
        String[] names = path.toFile().list();
        return names != null && names.length > 0;
    }

    /** Whether it is a file with something in it, whose last names match {@code pattern}. */
    public static boolean isFile(Path path, String pattern) {
        return endsIn(path, pattern)
                && Files.isRegularFile(path, NOFOLLOW_LINKS)
                && path.toFile().length() > 0;
    }

    private static boolean endsIn(Path path, String pattern) {
        return path.toString().matches("(?s).*/(" + pattern + ")");
    }

    /** Whether a file starts with the SHA-256 of its rest, as the hook's own entries do. */
    public static boolean isSealed(Path file) {
        byte[] bytes = contentOf(file);
        return bytes.length > Digest.BYTES
                && Digest.of(Arrays.copyOfRange(bytes, Digest.BYTES, bytes.length))
                        .equals(Digest.fromBytes(Arrays.copyOf(bytes, Digest.BYTES)));
    }

    /** Whether a 64-bit library reaches the end of its section table, which a linker puts last. */
    public static boolean isWholeLibrary(Path file) {
        ByteBuffer bytes = ByteBuffer.wrap(contentOf(file)).order(ByteOrder.LITTLE_ENDIAN);
        if (bytes.limit() < ELF_HEADER_BYTES || bytes.getInt(0) != ELF_MAGIC) {
            return false;
        }
        long tableBytes = (long) bytes.getChar(SECTION_BYTES_AT) * bytes.getChar(SECTION_COUNT_AT);
        return tableBytes > 0 && bytes.getLong(SECTION_TABLE_AT) + tableBytes <= bytes.limit();
    }

    public static Optional<JsonObject> jsonIn(Path file) {
        try {
            return Optional.of(JsonObject.parse(contentOf(file)));
        } catch (MalformedMessageException e) {
            return Optional.empty();
        }
    }

    /** Nothing for a file that is gone, as a running program's files come and go. */
    public static byte[] contentOf(Path file) {
        try {
            return Files.readAllBytes(file);
        } catch (IOException e) {
            return new byte[0];
        }
    }
}
