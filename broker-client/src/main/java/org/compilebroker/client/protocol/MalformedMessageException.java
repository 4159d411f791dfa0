package org.compilebroker.client.protocol;

import java.io.IOException;

/** Bytes that are not the JSON message that was expected. */
public final class MalformedMessageException extends IOException {
    private static final long serialVersionUID = 1;

    public MalformedMessageException(String message) {
        super(message);
    }
}
