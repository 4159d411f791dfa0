package org.compilebroker.server.broker;

import org.compilebroker.client.protocol.ArtifactRef;
import org.compilebroker.client.protocol.Problem;

/** How a commit or an extension ended. */
public sealed interface Publication {
    record Accepted(ArtifactRef artifact) implements Publication {}

    record Refused(Problem problem) implements Publication {}

    static Publication refused(Problem.Code code, String message) {
        return new Refused(new Problem(code, message));
    }
}
