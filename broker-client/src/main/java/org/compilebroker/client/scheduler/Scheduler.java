package org.compilebroker.client.scheduler;

import java.util.Map;
import java.util.Optional;
import org.compilebroker.client.node.Environment;

/** A batch system. */
public interface Scheduler {
    /** Empty unless this scheduler started the process that has these variables. */
    Optional<Job> jobOf(Map<String, String> variables);

    /** Empty outside this scheduler's jobs, and where it does not say how many CPUs the job has. */
    Optional<Allocation> allocationOf(Environment environment);
}
