package org.compilebroker.client.scheduler.slurm;

import java.util.Map;
import java.util.Optional;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.scheduler.Allocation;
import org.compilebroker.client.scheduler.Job;
import org.compilebroker.client.scheduler.Scheduler;

/** A batch script has a job id and no step; each {@code srun} in it is a step. */
public final class Slurm implements Scheduler {
    @Override
    public Optional<Job> jobOf(Map<String, String> variables) {
        String id = variables.getOrDefault("SLURM_JOB_ID", "");
        if (id.isEmpty()) {
            return Optional.empty();
        }
        String step = variables.getOrDefault("SLURM_STEP_ID", "");
        return Optional.of(
                new Job(id, step.isEmpty() ? "" : id + "." + step, variables.getOrDefault("SLURMD_NODENAME", "")));
    }

    @Override
    public Optional<Allocation> allocationOf(Environment environment) {
        return new SlurmAllocation(environment).read();
    }
}
