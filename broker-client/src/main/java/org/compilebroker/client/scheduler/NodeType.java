package org.compilebroker.client.scheduler;

import java.util.List;
import java.util.Optional;

/**
 * Nodes that their scheduler cannot tell apart. Only a job can tell their architecture.
 *
 * @param selection the arguments that send a job to one of them
 * @param obstacle why no job can start there now, and what to do
 */
public record NodeType(String name, List<String> nodes, List<String> selection, Optional<String> obstacle) {
    public boolean includes(String node) {
        String wanted = Hosts.shortName(node);
        return nodes.stream().map(Hosts::shortName).anyMatch(wanted::equals);
    }
}
