package org.compilebroker.client.scheduler;

/** What one task may use of its node. */
public record Share(int threads, long memoryBytes) {
    Share least(Share other) {
        return new Share(Math.min(threads, other.threads), Math.min(memoryBytes, other.memoryBytes));
    }

    /** For a task whose affinity allows it this many CPUs. */
    public Share boundTo(int cpus) {
        return new Share(Math.min(threads, cpus), memoryBytes);
    }
}
