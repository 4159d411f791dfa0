package org.compilebroker.server.admin;

import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.Executor;
import org.compilebroker.server.auth.Tokens;
import org.compilebroker.server.broker.Broker;
import org.compilebroker.server.broker.Quotas;
import org.compilebroker.server.broker.Recency;
import org.compilebroker.server.broker.Space;
import org.compilebroker.server.store.RocksStore;
import org.compilebroker.server.store.StoreException;

/** All that works on one open store, wired together. */
public record Subsystems(
        RocksStore store,
        Broker broker,
        Quotas quotas,
        Recency recency,
        Space space,
        Tokens tokens,
        Journal journal,
        Misses misses,
        InstantSource clock) {
    /** @param upkeep see {@link Space} */
    public static Subsystems around(
            Broker broker, RocksStore store, Quotas.Defaults limits, InstantSource clock, Executor upkeep)
            throws StoreException {
        Quotas quotas = new Quotas(store, limits);
        Recency recency = new Recency(store, clock);
        Journal journal = new Journal(store, clock);
        Misses misses = new Misses(store, clock, upkeep);
        List.of(recency, journal, misses).forEach(broker::observe);
        Space space = new Space(store, broker, quotas, recency, clock, upkeep);
        return new Subsystems(store, broker, quotas, recency, space, new Tokens(store), journal, misses, clock);
    }
}
