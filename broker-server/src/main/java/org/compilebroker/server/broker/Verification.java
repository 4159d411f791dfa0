package org.compilebroker.server.broker;

import java.util.ArrayList;
import java.util.List;
import org.compilebroker.client.protocol.JsonObject;
import org.compilebroker.server.store.Artifact;
import org.compilebroker.server.store.StoreException;

/**
 * What reading the whole store back has found.
 *
 * @param artifacts how many were checked
 * @param dropped those that were damaged
 */
public record Verification(long artifacts, long storedBytes, List<Artifact> dropped) {
    /** Blocks until every chunk of every artifact is read. One at a time, so that clients' checks get their turn. */
    public static Verification of(Broker broker) throws StoreException {
        List<Artifact> all = broker.artifacts().toList();
        List<Artifact> dropped = new ArrayList<>();
        for (Artifact artifact : all) {
            if (Workers.await(broker.check(artifact.id()))) {
                dropped.add(artifact);
            }
        }
        long bytes = all.stream()
                .mapToLong(artifact -> artifact.size().storedBytes())
                .sum();
        return new Verification(all.size(), bytes, dropped);
    }

    public JsonObject toJson() {
        return new JsonObject()
                .put("artifacts", artifacts)
                .put("storedBytes", storedBytes)
                .put(
                        "dropped",
                        dropped.stream()
                                .map(artifact -> new JsonObject()
                                        .put(
                                                "namespace",
                                                artifact.id().namespace().name())
                                        .put("key", artifact.id().key().toString())
                                        .put(
                                                "recipe",
                                                artifact.origin().provenance().recipe()))
                                .toList());
    }
}
