package org.compilebroker.client.protocol;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations and sizes as people write them, the same in both commands. */
public final class Units {
    private Units() {}

    /**
     * Reads {@code 500ms}, {@code 90s}, {@code 1.5h}, {@code 1h30m}, {@code 00:15:00} or {@code 0}.
     *
     * @throws IllegalArgumentException with a message for the user
     */
    public static Duration parseDuration(String text) {
        String spelling = text.replace(" ", "")
                .toLowerCase(Locale.ROOT)
                .replaceFirst("^(\\d+):([0-5]\\d):([0-5]\\d)$", "$1h$2m$3s")
                .replaceFirst("^0$", "0s");
        Matcher term =
                Pattern.compile("\\G(\\d{1,6}(?:\\.\\d+)?)(ms|sec|s|min|m|h|d)").matcher(spelling);
        long millis = 0;
        int end = 0;
        while (term.find()) {
            millis += new BigDecimal(term.group(1))
                    .multiply(BigDecimal.valueOf(millisIn(term.group(2))))
                    .longValue();
            end = term.end();
        }
        if (end == 0 || end < spelling.length()) {
            throw new IllegalArgumentException(
                    "'" + text + "' is not a duration; give it a unit, as in 90s, 15m, 2h or 00:15:00");
        }
        return Duration.ofMillis(millis);
    }

    private static long millisIn(String unit) {
        return switch (unit) {
            case "ms" -> 1;
            case "s", "sec" -> 1000;
            case "m", "min" -> 60_000;
            case "h" -> 3_600_000;
            default -> 86_400_000;
        };
    }

    /**
     * Reads {@code 500M}, {@code 1.5GiB}, {@code 20 GB} or a number of bytes. Only KB, MB, GB and TB count in thousands.
     *
     * @throws IllegalArgumentException with a message for the user
     */
    public static long parseBytes(String text) {
        Matcher size = Pattern.compile("(\\d{1,18}(?:\\.\\d{1,9})?) ?(?:([kmgt])(i|ib|b)?|b)?")
                .matcher(text.strip().toLowerCase(Locale.ROOT));
        if (size.matches()) {
            int power = size.group(2) == null ? 0 : 1 + "kmgt".indexOf(size.group(2));
            BigDecimal unit =
                    BigDecimal.valueOf("b".equals(size.group(3)) ? 1000 : 1024).pow(power);
            BigDecimal bytes = new BigDecimal(size.group(1)).multiply(unit);
            if (bytes.toBigInteger().bitLength() < Long.SIZE) {
                return bytes.longValue();
            }
        }
        throw new IllegalArgumentException("'" + text + "' is not a size; write it as in 500M, 20G or 1.5TiB");
    }

    /** Such as {@code 0.4 s}, {@code 12 min} or {@code 3 h}. */
    public static String format(Duration duration) {
        if (duration.toMinutes() < 2) {
            return tenths(duration.toMillis() / 100) + " s";
        }
        if (duration.toHours() < 2) {
            return duration.toMinutes() + " min";
        }
        return duration.toDays() < 2 ? duration.toHours() + " h" : duration.toDays() + " days";
    }

    /** Such as {@code 512 B} or {@code 1.5 MiB}. */
    public static String formatBytes(long bytes) {
        if (bytes < 1024) {
            return bytes + " B";
        }
        int power = (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes)) / 10;
        return tenths(Math.round(10.0 * bytes / (1L << (10 * power)))) + " " + "KMGTPE".charAt(power - 1) + "iB";
    }

    // String.format would load the locale tables at every start of a client.
    private static String tenths(long tenths) {
        return tenths / 10 + "." + tenths % 10;
    }
}
