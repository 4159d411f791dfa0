package org.compilebroker.client.runtime.jit;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.compilebroker.client.protocol.JsonObject;
import org.compilebroker.client.protocol.MalformedMessageException;
import org.compilebroker.key.Digest;

/** Tells a compiler's files by where they lie, and finished ones by their content. */
public final class FileChecks {
    private static final int ELF_MAGIC = 0x464c457f;
    private static final int ELF_HEADER_BYTES = 64;
    private static final int SECTION_TABLE_AT = 0x28;
    private static final int SECTION_BYTES_AT = 0x3a;
    private static final int SECTION_COUNT_AT = 0x3c;

    private static final Map<String, Pattern> PATTERNS = new ConcurrentHashMap<>();

    private FileChecks() {}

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
        return PATTERNS.computeIfAbsent(pattern, names -> Pattern.compile("(?s).*/(" + names + ")"))
                .matcher(path.toString())
                .matches();
    }

    /** Whether a file starts with the SHA-256 of its rest, as the hook's own entries do. */
    public static boolean isSealed(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] seal = in.readNBytes(Digest.BYTES);
            return Files.size(file) > Digest.BYTES && Digest.ofRest(in).equals(Digest.fromBytes(seal));
        } catch (IOException | IllegalArgumentException e) {
            return false;
        }
    }

    /** Whether a 64-bit library reaches the end of its section table, which a linker puts last. */
    public static boolean isWholeLibrary(Path file) {
        ByteBuffer header = ByteBuffer.wrap(partOf(file, 0, ELF_HEADER_BYTES)).order(ByteOrder.LITTLE_ENDIAN);
        if (header.limit() < ELF_HEADER_BYTES || header.getInt(0) != ELF_MAGIC) {
            return false;
        }
        long tableBytes = (long) header.getChar(SECTION_BYTES_AT) * header.getChar(SECTION_COUNT_AT);
        long tableEnd = header.getLong(SECTION_TABLE_AT) + tableBytes;
        return tableBytes > 0 && tableEnd <= file.toFile().length();
    }

    public static boolean endsWith(Path file, byte last) {
        return Arrays.equals(partOf(file, file.toFile().length() - 1, 1), new byte[] {last});
    }

    /** A library, or a graph with its constants, may be larger than the client's heap. */
    private static byte[] partOf(Path file, long start, int bytes) {
        try (InputStream in = Files.newInputStream(file)) {
            in.skipNBytes(start);
            return in.readNBytes(bytes);
        } catch (IOException e) {
            return new byte[0];
        }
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
