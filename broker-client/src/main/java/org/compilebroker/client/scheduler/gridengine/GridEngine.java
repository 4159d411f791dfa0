package org.compilebroker.client.scheduler.gridengine;

import java.util.Map;
import java.util.Optional;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.scheduler.Allocation;
import org.compilebroker.client.scheduler.Counts;
import org.compilebroker.client.scheduler.Hosts;
import org.compilebroker.client.scheduler.Job;
import org.compilebroker.client.scheduler.Scheduler;

/** Other programs set {@code JOB_ID} too, so it counts only beside {@code NSLOTS}. */
public final class GridEngine implements Scheduler {
    @Override
    public Optional<Job> jobOf(Map<String, String> variables) {
        String id = variables.getOrDefault("JOB_ID", "");
        if (id.isEmpty() || !variables.containsKey("NSLOTS")) {
            return Optional.empty();
        }
        String index = variables.getOrDefault("SGE_TASK_ID", "");
        return Optional.of(new Job(Counts.parse(index).isPresent() ? id + "." + index : id, "", ""));
    }

    @Override
    public Optional<Allocation> allocationOf(Environment environment) {
        return environment.get("NSLOTS").isEmpty() || environment.get("JOB_ID").isEmpty()
                ? Optional.empty()
                : Hosts.inFile(environment, "PE_HOSTFILE").asCpus(Counts.in(environment, "NSLOTS"));
    }
}
