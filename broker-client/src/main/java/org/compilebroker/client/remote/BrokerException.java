package org.compilebroker.client.remote;

import java.io.IOException;
import org.compilebroker.client.protocol.Problem;
import org.jspecify.annotations.Nullable;

/** The broker is absent or refuses. The message is for the user: the cause, then the fix. */
public final class BrokerException extends IOException {
    private static final long serialVersionUID = 1;

    private final Problem.@Nullable Code code;

    BrokerException(String cause, String fix) {
        this(cause, fix, null);
    }

    BrokerException(String cause, String fix, Problem.@Nullable Code code) {
        super(cause + "\n" + fix);
        this.code = code;
    }

    /** False if the broker is absent, and so may come back. */
    boolean isRefusal() {
        return code != null;
    }

    public boolean is(Problem.Code refusal) {
        return code == refusal;
    }
}
