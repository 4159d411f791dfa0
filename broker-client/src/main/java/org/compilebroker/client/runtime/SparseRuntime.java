package org.compilebroker.client.runtime;

import java.io.IOException;
import java.util.Set;

/**
 * An installation of which only the files that a project opens are staged. The rest of its copy is links to the
 * originals. Files go by their names in that copy.
 */
public interface SparseRuntime {
    /** Tells installations apart, and stays the same when a package is installed. */
    String place();

    /** What to stage for a program that has opened these. */
    Set<String> namesFor(Set<String> opened) throws IOException;

    /** @throws IOException with the reason, if it cannot be staged */
    Bundle bundle(Set<String> used) throws IOException;
}
