package org.compilebroker.client.artifact;

import java.io.IOException;

/** A manifest or a chunk is missing, is not what its name says, or asks for something unsafe. */
public final class DamagedArtifactException extends IOException {
    private static final long serialVersionUID = 1;

    public DamagedArtifactException(String message) {
        super(message);
    }

    public DamagedArtifactException(String message, Throwable cause) {
        super(message, cause);
    }
}
