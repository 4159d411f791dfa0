package org.compilebroker.client.scheduler.lsf;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.scheduler.Allocation;
import org.compilebroker.client.scheduler.Counts;
import org.compilebroker.client.scheduler.Hosts;
import org.compilebroker.client.scheduler.Job;
import org.compilebroker.client.scheduler.Scheduler;

/** The elements of an array share one job id, and differ in their index. */
public final class Lsf implements Scheduler {
    @Override
    public Optional<Job> jobOf(Map<String, String> variables) {
        String id = variables.getOrDefault("LSB_JOBID", "");
        if (id.isEmpty()) {
            return Optional.empty();
        }
        String index = variables.getOrDefault("LSB_JOBINDEX", "");
        return Optional.of(new Job(Counts.parse(index).isPresent() ? id + "[" + index + "]" : id, "", ""));
    }

    @Override
    public Optional<Allocation> allocationOf(Environment environment) {
        if (environment.get("LSB_JOBID").isEmpty()) {
            return Optional.empty();
        }
        Hosts hosts = pairsOfHostAndSlots(environment.get("LSB_MCPU_HOSTS").orElse(""));
        return (hosts.slots().isEmpty() ? Hosts.inFile(environment, "LSB_DJOB_HOSTFILE") : hosts)
                .asCpus(Counts.in(environment, "LSB_DJOB_NUMPROC"));
    }

    private static Hosts pairsOfHostAndSlots(String text) {
        Map<String, Integer> slots = new LinkedHashMap<>();
        String[] words = text.strip().split(" ", -1);
        for (int i = 0; i + 1 < words.length; i += 2) {
            slots.merge(Hosts.shortName(words[i]), Counts.parse(words[i + 1]).orElse(1), Integer::sum);
        }
        return new Hosts(slots);
    }
}
