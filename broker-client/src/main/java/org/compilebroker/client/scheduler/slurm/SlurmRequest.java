package org.compilebroker.client.scheduler.slurm;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.compilebroker.client.node.Environment;

/** Reads from the user's sbatch arguments which nodes they allow, so that no other node type gets a job. */
final class SlurmRequest {
    private final List<String> passedOn;
    private final List<String> partitions;
    private final Set<String> included;
    private final Set<String> excluded;
    private final String constraint;
    private final Optional<String> gpuModel;

    SlurmRequest(List<String> arguments, Environment environment) {
        passedOn = new ArrayList<>(arguments);
        // These are said again in each type's own terms. A node list would make a job wait for all of its nodes.
        included = Set.copyOf(HostList.expand(take(passedOn, "-w", "--nodelist").orElse("")));
        excluded = Set.copyOf(HostList.expand(take(passedOn, "-x", "--exclude").orElse("")));
        partitions = take(passedOn, "-p", "--partition")
                .or(() -> environment.get("SBATCH_PARTITION"))
                .map(names -> List.of(names.split(",", -1)))
                .orElse(List.of());
        List<String> read = new ArrayList<>(passedOn);
        constraint = take(read, "-C", "--constraint")
                .or(() -> environment.get("SBATCH_CONSTRAINT"))
                .orElse("");
        gpuModel = take(read, "-G", "--gpus", "--gpus-per-node", "--gpus-per-task", "--gpus-per-socket")
                .or(() -> take(read, "--gres")
                        .or(() -> environment.get("SBATCH_GRES"))
                        .flatMap(SlurmRequest::gpusIn))
                .map(gpus -> gpus.replaceFirst("(^|:)\\d+$", ""));
    }

    /** Removes an option in each of its spellings, and returns its last value. */
    private static Optional<String> take(List<String> words, String... flags) {
        Optional<String> value = Optional.empty();
        List<String> kept = new ArrayList<>();
        for (int i = 0; i < words.size(); i++) {
            String word = words.get(i);
            Optional<String> attached = List.of(flags).stream()
                    .map(flag -> flag.startsWith("--") ? flag + "=" : flag)
                    .filter(word::startsWith)
                    .map(prefix -> word.substring(prefix.length()))
                    .findFirst();
            if (List.of(flags).contains(word) && i + 1 < words.size()) {
                value = Optional.of(words.get(++i));
            } else if (attached.isPresent()) {
                value = attached;
            } else {
                kept.add(word);
            }
        }
        words.clear();
        words.addAll(kept);
        return value;
    }

    private static Optional<String> gpusIn(String gres) {
        return List.of(gres.split(",", -1)).stream()
                .filter(item -> item.matches("gpu(:.*)?"))
                .map(item -> item.replaceFirst("gpu:?", ""))
                .findFirst();
    }

    List<String> passedOn() {
        return passedOn;
    }

    boolean namesAnotherCluster() {
        return take(new ArrayList<>(passedOn), "-M", "--cluster", "--clusters").isPresent();
    }

    /** Empty for the default one. */
    List<String> partitions() {
        return partitions;
    }

    boolean allows(String node) {
        return (included.isEmpty() || included.contains(node)) && !excluded.contains(node);
    }

    /** @param gres such as {@code gpu:a100:4(S:0-1)} */
    boolean allows(Collection<String> features, String gres) {
        boolean hasGpus =
                gpuModel.isEmpty() || gres.contains(gpuModel.get().isEmpty() ? "gpu" : "gpu:" + gpuModel.get() + ":");
        return hasGpus && Constraint.isMet(constraint, features);
    }
}
