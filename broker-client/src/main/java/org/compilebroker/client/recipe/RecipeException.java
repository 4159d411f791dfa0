package org.compilebroker.client.recipe;

import java.io.IOException;

/** A recipe that cannot be followed. The message is for the user: the cause, then the fix. */
public final class RecipeException extends IOException {
    private static final long serialVersionUID = 1;

    public RecipeException(String cause, String fix) {
        super(cause + "\n" + fix);
    }
}
