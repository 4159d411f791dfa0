package org.compilebroker.server.broker;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import org.compilebroker.server.store.StoreException;

/**
 * Where disk I/O runs. The kinds are kept apart so that none waits behind another.
 *
 * @param transfers writes single chunks, and reads single rows
 * @param changes commits, extends and removes
 * @param checks reads whole artifacts
 */
public record Workers(Executor transfers, Executor changes, Executor checks) {
    public static <T> CompletableFuture<T> run(Executor executor, Callable<T> task) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return task.call();
                    } catch (Exception e) {
                        throw new CompletionException(e);
                    }
                },
                executor);
    }

    /** Blocks, so it is for none of these three kinds of thread, nor for an event loop. */
    public static <T> T await(CompletableFuture<T> work) throws StoreException {
        try {
            return work.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof StoreException refusal) {
                throw refusal;
            }
            throw e;
        }
    }
}
