package org.compilebroker.probe;

import java.io.IOException;

/** The instruction sets that the probe knows. */
enum Family {
    X86_64("x86_64", "x86_64-unknown-linux-gnu"),
    AARCH64("aarch64", "aarch64-unknown-linux-gnu"),
    PPC64LE("ppc64le", "powerpc64le-unknown-linux-gnu"),
    RISCV64("riscv64", "riscv64-unknown-linux-gnu");

    private final String label;
    private final String triple;

    Family(String label, String triple) {
        this.label = label;
        this.triple = triple;
    }

    static Family ofJvm(String osArch) throws IOException {
        return switch (osArch) {
            case "amd64", "x86_64" -> X86_64;
            case "aarch64" -> AARCH64;
            case "ppc64le" -> PPC64LE;
            case "riscv64" -> RISCV64;
            default ->
                throw new IOException(
                        "this node's CPU is " + osArch + "; only x86_64, aarch64, ppc64le and riscv64 are supported");
        };
    }

    /** As {@code uname -m} prints it. */
    String label() {
        return label;
    }

    String triple() {
        return triple;
    }
}
