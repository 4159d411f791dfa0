package org.compilebroker.probe;

/** The two instructions with which an x86-64 CPU describes itself. */
interface Cpuid {
    int EAX = 0;
    int EBX = 1;
    int ECX = 2;
    int EDX = 3;

    /** Runs CPUID and returns its four registers. A leaf that the CPU lacks gives arbitrary values. */
    int[] query(int leaf, int subleaf);

    /** Runs XGETBV for the register states that the OS saves. It is an illegal instruction without OSXSAVE. */
    int xcr0();
}
