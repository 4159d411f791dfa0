package org.compilebroker.client.runtime.julia;

import java.util.HexFormat;
import java.util.List;
import java.util.zip.CRC32C;

/** Names the folder of one version of a package in a depot, as Julia's {@code Base.version_slug} does. */
final class Slugs {
    private static final String DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    private static final int LENGTH = 5;

    private Slugs() {}

    /** Today's name, then the shorter one of old depots. None for a package that is not installed by its tree hash. */
    static List<String> of(JuliaProject.Dependency dependency) {
        String uuid = dependency.uuid().replace("-", "");
        String tree = dependency.tree().orElse("");
        if (!uuid.matches("\\p{XDigit}{32}") || !tree.matches("\\p{XDigit}{40}")) {
            return List.of();
        }
        CRC32C crc = new CRC32C();
        byte[] bigEndian = HexFormat.of().parseHex(uuid);
        for (int i = bigEndian.length - 1; i >= 0; i--) {
            crc.update(bigEndian[i]);
        }
        crc.update(HexFormat.of().parseHex(tree));
        StringBuilder slug = new StringBuilder();
        for (long rest = crc.getValue(); slug.length() < LENGTH; rest /= DIGITS.length()) {
            slug.append(DIGITS.charAt((int) (rest % DIGITS.length())));
        }
        return List.of(slug.toString(), slug.substring(0, LENGTH - 1));
    }
}
