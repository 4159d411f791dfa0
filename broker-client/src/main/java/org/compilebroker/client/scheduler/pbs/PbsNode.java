package org.compilebroker.client.scheduler.pbs;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One entry of {@code pbsnodes -a}. Torque describes a node by properties, and PBS Pro by the site's resources. */
record PbsNode(String name, Map<String, String> attributes) {
    private static final String RESOURCE = "resources_available.";
    private static final String OF_HARDWARE = "(?i).*(arch|model|type|cpu|gpu|chip|proc|gen).*|a?os";
    private static final String NUMBER_OR_SIZE = "(?i)\\d+([kmgtp]?[bw])?";
    private static final String PLACE = "(?i)(rack|row|switch|sw|leaf|chassis)[-_]?[a-z]?\\d.*";

    boolean isTorque() {
        return attributes.containsKey("np");
    }

    /** What tells its hardware, each as a request would spell it. */
    List<String> labels() {
        if (isTorque()) {
            return listOf("properties").stream()
                    .filter(property -> !property.matches(PLACE) && !property.equals(name))
                    .sorted()
                    .toList();
        }
        List<String> labels = new ArrayList<>();
        attributes.forEach((attribute, value) -> {
            String resource = attribute.substring(attribute.indexOf('.') + 1);
            boolean describes = resource.matches(OF_HARDWARE) ? !value.matches(NUMBER_OR_SIZE) : value.equals("True");
            if (attribute.startsWith(RESOURCE) && describes && value.matches("[\\w.-]+")) {
                labels.add(resource + "=" + value);
            }
        });
        return labels.stream().sorted().toList();
    }

    String cpus() {
        return attributes.getOrDefault(isTorque() ? "np" : RESOURCE + "ncpus", "");
    }

    String gpus() {
        return attributes.getOrDefault(isTorque() ? "gpus" : RESOURCE + "ngpus", "0");
    }

    /** Equal for nodes of one type. */
    List<Object> type() {
        return List.of(labels(), cpus(), gpus());
    }

    String host() {
        return attributes.getOrDefault(RESOURCE + "host", name);
    }

    String state() {
        return attributes.getOrDefault("state", "free");
    }

    boolean takesJobs() {
        return !state().matches("(?i).*(down|offline|unknown|stale|unresolvable|maintenance).*");
    }

    /** The queues that it is set aside for; empty if it serves any. */
    List<String> queues() {
        return Stream.of("queue", RESOURCE + "Qlist", RESOURCE + "qlist")
                .flatMap(attribute -> listOf(attribute).stream())
                .toList();
    }

    /** @param wish a property, or {@code resource=value}. Sizes are left to the server to judge. */
    boolean offers(String wish) {
        String[] sides = wish.split("=", 2);
        if (sides.length == 1) {
            return wish.equals(name) || listOf("properties").contains(wish);
        }
        String offered = switch (sides[0]) {
            case "ppn", "ncpus" -> cpus();
            case "gpus", "ngpus" -> gpus();
            default -> attributes.getOrDefault(RESOURCE + sides[0], "");
        };
        if (offered.matches("\\d{1,9}") && sides[1].matches("\\d{1,9}")) {
            return Integer.parseInt(offered) >= Integer.parseInt(sides[1]);
        }
        return sides[1].matches(NUMBER_OR_SIZE)
                || (offered.isEmpty() && sides[1].equalsIgnoreCase("false"))
                || Stream.of(offered.split(",", -1)).anyMatch(sides[1]::equalsIgnoreCase);
    }

    private List<String> listOf(String attribute) {
        return attributes.containsKey(attribute)
                ? List.of(attributes.get(attribute).split("\\s*,\\s*", -1))
                : List.of();
    }
}
