package org.compilebroker.server.store;

import java.io.IOException;

/** The store cannot be opened, or cannot take a write. */
public final class StoreException extends IOException {
    private static final long serialVersionUID = 1;

    public StoreException(String message, Throwable cause) {
        super(message + ": " + cause.getMessage(), cause);
    }
}
