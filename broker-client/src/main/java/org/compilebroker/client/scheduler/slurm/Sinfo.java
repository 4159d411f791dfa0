package org.compilebroker.client.scheduler.slurm;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One line of {@code sinfo}: nodes of one partition that are alike and in the same state.
 *
 * @param features without those that only tell where a node stands
 * @param layout sockets, cores and threads
 */
record Sinfo(
        String partition,
        boolean isDefault,
        String availability,
        Optional<Duration> timeLimit,
        String state,
        List<String> features,
        List<String> allFeatures,
        String gres,
        String cpus,
        String layout,
        String hostList,
        List<String> nodes) {

    static final List<String> COMMAND = List.of("sinfo", "--all", "--exact", "-h", "-o", "%P|%a|%l|%T|%f|%G|%c|%z|%N");

    private static final int COLUMNS = 9;
    private static final String PLACE =
            "(?i)(rack|row|switch|sw|leaf|chassis|pod|island|cell|su|group)[-_=]?[a-z]?\\d.*";

    static List<Sinfo> parse(String output) {
        List<Sinfo> lines = new ArrayList<>();
        for (String line : output.lines().toList()) {
            String[] cells = line.strip().replace("(null)", "").split("\\|", -1);
            if (cells.length == COLUMNS && !cells[8].isEmpty()) {
                List<String> nodes = HostList.expand(cells[8]);
                List<String> features = Stream.of(cells[4].split(",", -1))
                        .filter(feature -> !feature.isEmpty())
                        .sorted()
                        .toList();
                lines.add(new Sinfo(
                        cells[0].replace("*", ""),
                        cells[0].endsWith("*"),
                        cells[1],
                        durationOf(cells[2]),
                        cells[3],
                        features.stream()
                                .filter(feature -> !feature.matches(PLACE) && !nodes.contains(feature))
                                .toList(),
                        features,
                        cells[5].replaceAll("\\([^)]*\\)", ""),
                        cells[6],
                        cells[7],
                        cells[8],
                        nodes));
            }
        }
        return lines;
    }

    /** Reads {@code [DAYS-][HOURS:]MINUTES:SECONDS}; empty for {@code infinite}. */
    private static Optional<Duration> durationOf(String text) {
        if (!text.matches("(\\d{1,5}-)?(\\d{1,5}:){1,2}\\d\\d")) {
            return Optional.empty();
        }
        int dash = text.indexOf('-');
        long seconds = 0;
        for (String part : text.substring(dash + 1).split(":", -1)) {
            seconds = 60 * seconds + Long.parseLong(part);
        }
        return Optional.of(
                Duration.ofSeconds(seconds).plusDays(dash < 0 ? 0 : Long.parseLong(text.substring(0, dash))));
    }

    /** Equal for nodes of one type. A site that gives no features usually has a partition for each kind of CPU. */
    List<String> type() {
        return List.of(name(), gres, cpus, layout);
    }

    String name() {
        return features.isEmpty() ? partition : String.join(",", features);
    }

    boolean partitionIsUp() {
        return availability.equals("up");
    }

    /** A star marks a node that does not respond. One that is powered down is woken for a job. */
    boolean takesJobs() {
        return partitionIsUp() && !state.matches("(down|drain|fail|inval|future|maint).*|.*\\*.*");
    }
}
