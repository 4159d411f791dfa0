package org.compilebroker.key;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Named values with one canonical digest. Every part of a key is a section, so this is the key's whole encoding: each
 * name and value in name order, as a four-byte big-endian length and then UTF-8.
 */
public record Section(SortedMap<String, String> values) {
    public Section {
        SortedMap<String, String> inNaturalOrder = new TreeMap<>();
        inNaturalOrder.putAll(values);
        values = Collections.unmodifiableSortedMap(inNaturalOrder);
    }

    public static Section of(Map<String, String> values) {
        return new Section(new TreeMap<>(values));
    }

    public Digest digest() {
        MessageDigest sha256 = Digest.sha256();
        for (Map.Entry<String, String> entry : values.entrySet()) {
            update(sha256, entry.getKey());
            update(sha256, entry.getValue());
        }
        return Digest.fromBytes(sha256.digest());
    }

    private static void update(MessageDigest sha256, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        sha256.update(ByteBuffer.allocate(Integer.BYTES).putInt(bytes.length).array());
        sha256.update(bytes);
    }
}
