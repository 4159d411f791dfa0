package org.compilebroker.client.scheduler.pbs;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The user's qsub arguments. A job has one {@code select} or {@code nodes}, so the user's is merged with each type's.
 *
 * @param wishes what the user's first chunk asks of a node
 */
record PbsRequest(List<String> passedOn, List<String> wishes, Optional<String> queue) {
    /** PBS Pro refuses these beside a {@code select}, and Torque inside its {@code nodes}. */
    static final String OF_A_CHUNK = "(mem|ncpus|ngpus|ompthreads)=.*";

    static PbsRequest parse(List<String> arguments) {
        List<String> passedOn = new ArrayList<>();
        List<String> wishes = new ArrayList<>();
        Optional<String> queue = Optional.empty();
        for (int i = 0; i < arguments.size(); i++) {
            String word = arguments.get(i);
            if (!word.matches("(?s)-[lq].*") || (word.length() == 2 && i + 1 == arguments.size())) {
                passedOn.add(word);
                continue;
            }
            String value = word.length() > 2 ? word.substring(2) : arguments.get(++i);
            if (word.startsWith("-q")) {
                queue = Optional.of(value);
                passedOn.addAll(List.of("-q", value));
                continue;
            }
            for (String resource : value.split(",(?=\\w+=)", -1)) {
                if (resource.matches("(select|nodes)=.*")) {
                    wishes.addAll(wishesIn(resource));
                } else if (resource.matches(OF_A_CHUNK)) {
                    wishes.add(resource);
                } else {
                    passedOn.addAll(List.of("-l", resource));
                }
            }
        }
        return new PbsRequest(passedOn, wishes, queue);
    }

    private static List<String> wishesIn(String statement) {
        String firstChunk = statement.split("=", 2)[1].split("\\+", -1)[0];
        return Stream.of(firstChunk.split(":", -1))
                .filter(wish -> !wish.matches("\\d*|mpiprocs=.*"))
                .toList();
    }

    boolean setsWalltime() {
        return passedOn.stream().anyMatch(word -> word.startsWith("walltime="));
    }
}
