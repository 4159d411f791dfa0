package org.compilebroker.server.broker;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.compilebroker.client.protocol.ArtifactRef;
import org.compilebroker.key.Digest;
import org.compilebroker.server.store.ArtifactId;
import org.compilebroker.server.store.Namespace;

/** Gives all nodes of a step the answer that its first node got. A step's nodes ask within minutes of each other. */
public final class StepGenerations {
    private static final int MAX_STEPS_OF_A_NAMESPACE = 1000;

    private record Question(ArtifactId artifact, Digest step) {}

    private final Map<Namespace, Map<Question, Optional<ArtifactRef>>> answers = new HashMap<>();

    /** @param newest the artifact as it is now, if there is one */
    public synchronized Optional<ArtifactRef> join(ArtifactId id, Digest step, Optional<ArtifactRef> newest) {
        Map<Question, Optional<ArtifactRef>> oldestFirst =
                answers.computeIfAbsent(id.namespace(), unused -> new LinkedHashMap<>());
        Optional<ArtifactRef> answer = oldestFirst.computeIfAbsent(new Question(id, step), unused -> newest);
        if (oldestFirst.size() > MAX_STEPS_OF_A_NAMESPACE) {
            oldestFirst.remove(oldestFirst.keySet().iterator().next());
        }
        return answer;
    }
}
