package org.compilebroker.client.artifact;

import org.compilebroker.key.Digest;

/** A manifest's word on one chunk: its name, and its size before and after compression. */
public record ChunkRef(Digest id, int contentBytes, int storedBytes) {}
