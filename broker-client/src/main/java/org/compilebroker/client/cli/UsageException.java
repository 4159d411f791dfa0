package org.compilebroker.client.cli;

import java.io.IOException;

/** A command line that cannot be followed. The message is for the user: the cause, then the fix. */
final class UsageException extends IOException {
    private static final long serialVersionUID = 1;

    UsageException(String cause, String fix) {
        super(cause + "\n" + fix);
    }
}
