package org.compilebroker.client.protocol;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations and sizes as people write them, the same in both commands. */
public final class Units {
    private static final String NUMBER = "(\\d{1,19}(?:\\.\\d{1,9})?|\\.\\d{1,9})";

    /** A century, which still fits a count of nanoseconds. */
    private static final long LONGEST_MILLIS = 36_525L * 86_400_000;

    private Units() {}

    /**
     * Reads {@code 500ms}, {@code 90s}, {@code 1.5h}, {@code 1h30m}, {@code 15 minutes}, {@code 00:15:00}, Slurm's
     * {@code 1-12:00:00}, or {@code 0}. Schedulers disagree on what {@code 15} and {@code 15:00} mean.
     *
     * @throws IllegalArgumentException with a message for the user
     */
    public static Duration parseDuration(String text) {
        String spelling = plain(text)
                .replaceFirst("^(\\d+)-(\\d+):([0-5]\\d):([0-5]\\d)$", "$1d$2h$3m$4s")
                .replaceFirst("^(\\d+):([0-5]\\d):([0-5]\\d)$", "$1h$2m$3s")
                .replaceFirst("^0$", "0s");
        Matcher term = Pattern.compile("\\G" + NUMBER + " *([a-z]+) *").matcher(spelling);
        BigDecimal millis = BigDecimal.ZERO;
        int end = 0;
        while (term.find() && millisIn(term.group(2)) > 0) {
            millis = millis.add(new BigDecimal(term.group(1)).multiply(BigDecimal.valueOf(millisIn(term.group(2)))));
            end = term.end();
        }
        if (end == 0 || end < spelling.length() || millis.compareTo(BigDecimal.valueOf(LONGEST_MILLIS)) > 0) {
            throw new IllegalArgumentException(
                    "'" + text + "' is not a duration; give it a unit, as in 90s, 15m, 2h or 00:15:00");
        }
        return Duration.ofMillis(millis.longValue());
    }

    /** Zero for what is no unit. */
    private static long millisIn(String unit) {
        return switch (unit) {
            case "ms", "msec", "millisecond", "milliseconds" -> 1;
            case "s", "sec", "secs", "second", "seconds" -> 1000;
            case "m", "min", "mins", "minute", "minutes" -> 60_000;
            case "h", "hr", "hrs", "hour", "hours" -> 3_600_000;
            case "d", "day", "days" -> 86_400_000;
            default -> 0;
        };
    }

    /**
     * Reads {@code 500M}, {@code 1.5GiB}, {@code 20 GB} or a number of bytes. Only KB, MB and so on count in thousands.
     *
     * @throws IllegalArgumentException with a message for the user
     */
    public static long parseBytes(String text) {
        Matcher size =
                Pattern.compile(NUMBER + " *(?:([kmgtp])(i|ib|b)?|b|bytes?)?").matcher(plain(text));
        if (size.matches() && (size.group(2) != null || !size.group(1).contains("."))) {
            int power = size.group(2) == null ? 0 : 1 + "kmgtp".indexOf(size.group(2));
            BigDecimal unit =
                    BigDecimal.valueOf("b".equals(size.group(3)) ? 1000 : 1024).pow(power);
            BigDecimal bytes = new BigDecimal(size.group(1)).multiply(unit);
            if (bytes.toBigInteger().bitLength() < Long.SIZE) {
                return bytes.longValue();
            }
        }
        throw new IllegalArgumentException("'" + text + "' is not a size; write it as in 500M, 20G or 1.5TiB");
    }

    private static String plain(String text) {
        return text.replace('\u00A0', ' ').strip().toLowerCase(Locale.ROOT);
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
