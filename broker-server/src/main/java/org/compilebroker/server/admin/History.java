package org.compilebroker.server.admin;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.compilebroker.server.store.Notebook;
import org.compilebroker.server.store.RocksStore;
import org.compilebroker.server.store.StoreException;

/** The tallies of all time, of each minute of the last hours, and of each half hour of the last month. */
final class History {
    private static final String TOTAL = "total";

    private enum Grain {
        MINUTE(Duration.ofMinutes(1), Duration.ofHours(2)),
        HALF_HOUR(Duration.ofMinutes(30), Duration.ofDays(32));

        private final long seconds;
        private final long keptSeconds;

        Grain(Duration length, Duration kept) {
            seconds = length.toSeconds();
            keptSeconds = kept.toSeconds();
        }

        /** Names sort by time, for as long as Unix time has ten digits. */
        String pageAt(long epochSecond) {
            return name() + "/" + (epochSecond - epochSecond % seconds);
        }
    }

    enum Range {
        HOUR(Grain.MINUTE, 1, 60),
        DAY(Grain.HALF_HOUR, 1, 48),
        WEEK(Grain.HALF_HOUR, 8, 42),
        MONTH(Grain.HALF_HOUR, 24, 60);

        private final Grain grain;
        private final long stepSeconds;
        private final int steps;

        Range(Grain grain, int grainsPerStep, int steps) {
            this.grain = grain;
            this.stepSeconds = grain.seconds * grainsPerStep;
            this.steps = steps;
        }

        Duration step() {
            return Duration.ofSeconds(stepSeconds);
        }
    }

    private final Notebook<Tally> tallies;
    private final InstantSource clock;
    private long currentMinute = Long.MIN_VALUE;
    private List<String> currentPages = List.of();

    History(RocksStore store, InstantSource clock) throws StoreException {
        this.tallies = store.notebook("tallies", Tally::fromJson, Tally::toJson);
        this.clock = clock;
    }

    synchronized void add(Tally tally) {
        long now = clock.instant().getEpochSecond();
        if (now / Grain.MINUTE.seconds != currentMinute) {
            turnPages(now);
        }
        for (String page : currentPages) {
            tallies.merge(page, tally, Tally::plus);
        }
    }

    private void turnPages(long now) {
        currentMinute = now / Grain.MINUTE.seconds;
        currentPages = List.of(TOTAL, Grain.MINUTE.pageAt(now), Grain.HALF_HOUR.pageAt(now));
        for (Grain grain : Grain.values()) {
            tallies.pages()
                    .subMap(grain.name(), grain.pageAt(now - grain.keptSeconds))
                    .keySet()
                    .forEach(tallies::remove);
        }
    }

    Tally total() {
        return tallies.get(TOTAL).orElse(Tally.NOTHING);
    }

    /** Every step of the range by its start, the one under way included. */
    SortedMap<Instant, Tally> steps(Range range) {
        long now = clock.instant().getEpochSecond();
        SortedMap<Instant, Tally> steps = new TreeMap<>();
        for (int back = 0; back < range.steps; back++) {
            long start = now - now % range.stepSeconds - back * range.stepSeconds;
            Map<String, Tally> grains =
                    tallies.pages().subMap(range.grain.pageAt(start), range.grain.pageAt(start + range.stepSeconds));
            steps.put(Instant.ofEpochSecond(start), sum(grains.values()));
        }
        return steps;
    }

    static Tally sum(Collection<Tally> tallies) {
        return tallies.stream().reduce(Tally.NOTHING, Tally::plus);
    }
}
