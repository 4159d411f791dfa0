package org.compilebroker.client.scheduler.slurm;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.scheduler.Allocation;
import org.compilebroker.client.scheduler.Job;
import org.compilebroker.client.scheduler.Order;
import org.compilebroker.client.scheduler.Queue;
import org.compilebroker.client.scheduler.Steps;
import org.compilebroker.client.scheduler.Submitter;

/** A batch script has a job id and no step; each {@code srun} in it is a step. */
public final class Slurm implements Submitter {
    @Override
    public String name() {
        return "slurm";
    }

    @Override
    public List<String> programs() {
        return List.of("sbatch", "sinfo");
    }

    @Override
    public boolean isConfigured(Environment environment) {
        return environment.get("SLURM_CONF").isPresent()
                || environment.get("SLURM_CONF_SERVER").isPresent()
                || Stream.of("/etc/slurm", "/etc/slurm-llnl", "/run/slurm/conf")
                        .anyMatch(folder -> Files.exists(Path.of(folder, "slurm.conf")))
                // A site's own build has its own place for the file.
                || environment
                        .which("sbatch", Path.of("/"))
                        .filter(found -> !found.startsWith("/usr/bin") && !found.startsWith("/bin"))
                        .isPresent();
    }

    @Override
    public Queue queue(Order order) {
        return new SlurmQueue(order, new SlurmRequest(order.arguments(), order.environment()));
    }

    @Override
    public Queue steps(Order order) {
        Environment environment = order.environment();
        SlurmRequest request = new SlurmRequest(order.arguments(), environment);
        List<String> srun = new ArrayList<>(List.of("srun", "--job-name=" + Order.JOB_NAME, "--export=ALL"));
        srun.addAll(request.passedOn());
        srun.addAll(List.of("--nodes=1", "--ntasks=1", "--ntasks-per-node=1", "--overlap", "--mpi=none"));
        Set<String> allocated =
                Set.copyOf(HostList.expand(environment.get("SLURM_JOB_NODELIST").orElse("")));
        String partition = environment.get("SLURM_JOB_PARTITION").orElse("");
        if (!partition.isEmpty()
                && !request.partitions().isEmpty()
                && !request.partitions().contains(partition)) {
            return queue(order);
        }
        return new Steps(
                order,
                () -> new SlurmNodes(Sinfo.parse(order.outputOf(Sinfo.COMMAND)), request)
                        .inAllocation(allocated, partition, srun),
                true);
    }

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
