package org.compilebroker.client.scheduler;

import java.util.Map;
import java.util.Optional;

/** A batch system, as seen from inside one of its jobs. */
public interface Scheduler {
    /** Empty unless this scheduler started the process that has these variables. */
    Optional<Job> jobOf(Map<String, String> variables);
}
