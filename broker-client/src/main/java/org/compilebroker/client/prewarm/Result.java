package org.compilebroker.client.prewarm;

import java.util.Optional;
import org.compilebroker.client.protocol.ArtifactSummary;
import org.compilebroker.client.scheduler.NodeType;

/**
 * How one node type stands. A text is empty where it does not apply or is not known.
 *
 * @param detail why it failed, with the job's log; in a dry run, the command that would submit its job
 */
public record Result(
        NodeType type, Outcome outcome, String job, String node, Optional<ArtifactSummary> artifact, String detail) {
    public enum Outcome {
        BUILT,
        /** The broker had its artifact, or got it from another type's job. */
        PRESENT,
        /** Its job would be submitted, were this no dry run. */
        PLANNED,
        /** Its job was left to itself. */
        SUBMITTED,
        FAILED
    }

    static Result failed(NodeType type, String job, String why) {
        return new Result(type, Outcome.FAILED, job, "", Optional.empty(), why);
    }

    /** For a type of the same architecture, which had no job of its own. */
    Result sharedWith(NodeType other) {
        return new Result(
                other,
                outcome == Outcome.BUILT ? Outcome.PRESENT : outcome,
                job,
                "",
                artifact,
                outcome == Outcome.FAILED ? "it has the architecture of " + type.name() + "." : "");
    }
}
