package org.compilebroker.server.store;

import org.compilebroker.key.Digest;

/** A chunk within its namespace. */
public record ChunkId(Namespace namespace, Digest digest) {
    byte[] row() {
        return Table.row(namespace, digest);
    }
}
