package org.compilebroker.client.scheduler.slurm;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.compilebroker.client.scheduler.NodeType;

/** Sorts the nodes that a request allows into types. */
record SlurmNodes(List<Sinfo> lines, SlurmRequest request) {
    /** Each is selected by excluding all the others: a constraint would also match nodes that have more features. */
    List<NodeType> forJobs(Duration timeLimit) throws IOException {
        List<Sinfo> chosen = inChosenPartitions();
        Collection<List<Sinfo>> groups = groupsOf(chosen, request::allows);
        List<NodeType> types = new ArrayList<>();
        for (List<Sinfo> group : groups) {
            List<String> nodes = nodesOf(group, request::allows);
            Duration limit = Stream.concat(
                            Stream.of(timeLimit), group.stream().flatMap(line -> line.timeLimit().stream()))
                    .min(Duration::compareTo)
                    .orElseThrow();
            List<String> selection = new ArrayList<>(List.of("--time=" + Math.max(1, limit.toMinutes())));
            if (!request.partitions().isEmpty() || !group.get(0).isDefault()) {
                selection.add("--partition="
                        + distinct(group.stream().filter(Sinfo::partitionIsUp).map(Sinfo::partition)));
            }
            String others = allBut(Set.copyOf(nodes), chosen);
            if (!others.isEmpty()) {
                selection.add("--exclude=" + others);
            }
            types.add(new NodeType(nameOf(group, groups), nodes, selection, obstacleOf(group)));
        }
        return types;
    }

    /** @param srun the start of the command that runs a step */
    List<NodeType> inAllocation(Set<String> allocated, String partition, List<String> srun) {
        Predicate<String> wanted = node -> allocated.contains(node) && request.allows(node);
        List<Sinfo> own = lines.stream()
                .filter(line -> line.partition().equals(partition))
                .toList();
        Collection<List<Sinfo>> groups = groupsOf(own.isEmpty() ? lines : own, wanted);
        List<NodeType> types = new ArrayList<>();
        for (List<Sinfo> group : groups) {
            List<String> nodes = nodesOf(group, wanted);
            List<String> command = new ArrayList<>(srun);
            command.add("--nodelist=" + nodes.get(0));
            types.add(new NodeType(nameOf(group, groups), nodes, command, Optional.empty()));
        }
        return types;
    }

    /** The partitions with types that were left out only because the user named no partition. */
    String partitionsLeftOut() throws IOException {
        List<List<String>> covered =
                inChosenPartitions().stream().map(Sinfo::type).toList();
        return distinct(lines.stream()
                .filter(line -> request.partitions().isEmpty() && !covered.contains(line.type()))
                .map(Sinfo::partition));
    }

    private List<Sinfo> inChosenPartitions() throws IOException {
        for (String name : request.partitions()) {
            if (lines.stream().noneMatch(line -> line.partition().equals(name))) {
                throw new IOException("Slurm has no partition '" + name + "' with nodes.\nIt has: "
                        + distinct(lines.stream().map(Sinfo::partition)) + ".");
            }
        }
        boolean hasDefault = lines.stream().anyMatch(Sinfo::isDefault);
        return lines.stream()
                .filter(line -> request.partitions().isEmpty()
                        ? line.isDefault() || !hasDefault
                        : request.partitions().contains(line.partition()))
                .toList();
    }

    private Collection<List<Sinfo>> groupsOf(List<Sinfo> candidates, Predicate<String> wanted) {
        return candidates.stream()
                .filter(line -> request.allows(line.allFeatures(), line.gres()))
                .filter(line -> line.nodes().stream().anyMatch(wanted))
                .collect(groupingBy(Sinfo::type, LinkedHashMap::new, toList()))
                .values();
    }

    private static List<String> nodesOf(List<Sinfo> group, Predicate<String> wanted) {
        return group.stream()
                .flatMap(line -> line.nodes().stream())
                .filter(wanted)
                .distinct()
                .sorted()
                .toList();
    }

    /** In Slurm's short form where it can be, because one argument holds only so many names. */
    private static String allBut(Set<String> kept, List<Sinfo> lines) {
        return distinct(lines.stream()
                .flatMap(line -> line.nodes().stream().noneMatch(kept::contains)
                        ? Stream.of(line.hostList())
                        : line.nodes().stream().filter(node -> !kept.contains(node))));
    }

    private static String nameOf(List<Sinfo> group, Collection<List<Sinfo>> groups) {
        Sinfo line = group.get(0);
        if (groups.stream()
                        .filter(other -> other.get(0).name().equals(line.name()))
                        .count()
                == 1) {
            return line.name();
        }
        return (line.name() + " " + line.layout() + " " + line.gres()).strip();
    }

    private static Optional<String> obstacleOf(List<Sinfo> group) {
        if (group.stream().anyMatch(Sinfo::takesJobs)) {
            return Optional.empty();
        }
        if (group.stream().noneMatch(Sinfo::partitionIsUp)) {
            return Optional.of("the partition " + group.get(0).partition() + " is "
                    + group.get(0).availability() + ".\nTry again later, or name another with '-- --partition=NAME'.");
        }
        return Optional.of("its nodes are " + distinct(group.stream().map(Sinfo::state))
                + ".\nTry again later, or leave them out with '-- --exclude="
                + distinct(group.stream().map(Sinfo::hostList)) + "'.");
    }

    private static String distinct(Stream<String> names) {
        return names.distinct().collect(joining(","));
    }
}
