package org.compilebroker.server.broker;

import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.compilebroker.server.store.ArtifactId;

/** Runs the tasks of one artifact one after another. A task that waits for its turn holds no thread. */
final class Turns {
    private final Map<ArtifactId, CompletableFuture<Void>> lastInLine = new ConcurrentHashMap<>();

    <T> CompletableFuture<T> take(ArtifactId id, Executor executor, Callable<T> task) {
        CompletableFuture<Void> mine = new CompletableFuture<>();
        CompletableFuture<Void> ahead = lastInLine.put(id, mine);
        CompletableFuture<T> result =
                ahead == null ? Workers.run(executor, task) : ahead.thenCompose(done -> Workers.run(executor, task));
        // A copy, because a dependent that its caller cancels is never run.
        return result.whenComplete((value, failure) -> {
                    lastInLine.remove(id, mine);
                    mine.complete(null);
                })
                .copy();
    }
}
