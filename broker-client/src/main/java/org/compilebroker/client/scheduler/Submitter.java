package org.compilebroker.client.scheduler;

import java.util.List;
import org.compilebroker.client.node.Environment;

/** A scheduler that the client can also give jobs to. */
public interface Submitter extends Scheduler {
    /** As {@code --scheduler} takes it. */
    String name();

    /** The programs that show that it is installed. */
    List<String> programs();

    /** A distribution's package may have installed the programs on a machine that has no such cluster. */
    default boolean isConfigured(Environment environment) {
        return true;
    }

    Queue queue(Order order);

    /** Runs its jobs inside the allocation that this process is in. */
    default Queue steps(Order order) {
        return Steps.onThisNode(order);
    }
}
