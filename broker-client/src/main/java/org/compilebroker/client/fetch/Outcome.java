package org.compilebroker.client.fetch;

/** How a node came by its cache. */
public enum Outcome {
    /** Restored from the broker. */
    HIT,
    /** Restored after another had built it. */
    WAITED,
    /** Built here, and published. */
    BUILT,
    /** It was on this node already. */
    LOCAL,
    /** Nobody has it, and there is nothing to build it with. */
    MISS,
    /** Done without the broker. */
    FALLBACK
}
