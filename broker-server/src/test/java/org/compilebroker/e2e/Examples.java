package org.compilebroker.e2e;

import java.io.IOException;

/** Copies of the folders of {@code examples}. */
final class Examples {
    private Examples() {}

    static Project copy(String example, Project folder) throws IOException {
        return folder.withFilesOf(Sandbox.CHECKOUT.resolve("examples").resolve(example));
    }
}
