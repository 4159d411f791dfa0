package org.compilebroker.server.admin;

import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import org.compilebroker.client.protocol.JsonObject;
import org.compilebroker.client.protocol.MalformedMessageException;

/** What happened in some span of time. */
record Tally(Map<Count, Long> counts) {
    static final Tally NOTHING = new Tally(Map.of());

    enum Count {
        HITS("hits"),
        /** Hits that first waited for another node's build. */
        WAITED("waited"),
        MISSES("misses"),
        BUILDS("builds"),
        FAILURES("failures"),
        EVICTIONS("evictions"),
        /** For each hit, waited or not, the time that its artifact took to build. */
        SAVED_MILLIS("savedMillis"),
        BUILD_MILLIS("buildMillis");

        private final String field;

        Count(String field) {
            this.field = field;
        }
    }

    static Tally one(Count count) {
        return new Tally(Map.of(count, 1L));
    }

    static Tally one(Count count, Count millis, Duration time) {
        return new Tally(Map.of(count, 1L, millis, time.toMillis()));
    }

    long get(Count count) {
        return counts.getOrDefault(count, 0L);
    }

    Tally plus(Tally other) {
        Map<Count, Long> sums = new EnumMap<>(Count.class);
        sums.putAll(counts);
        other.counts.forEach((count, more) -> sums.merge(count, more, Long::sum));
        return new Tally(sums);
    }

    static Tally fromJson(JsonObject json) throws MalformedMessageException {
        Map<Count, Long> counts = new EnumMap<>(Count.class);
        for (Count count : Count.values()) {
            counts.put(count, json.has(count.field) ? json.count(count.field) : 0);
        }
        return new Tally(counts);
    }

    JsonObject toJson() {
        JsonObject json = new JsonObject();
        for (Count count : Count.values()) {
            json.put(count.field, get(count));
        }
        long served = get(Count.HITS) + get(Count.WAITED);
        long asked = served + get(Count.MISSES);
        return asked == 0 ? json : json.putFraction("hitRate", (double) served / asked);
    }
}
