package org.compilebroker.probe;

import com.sun.jna.Pointer;

/** Schedulers signal every process of a step, also those that only serve the one that is meant. */
public final class Signals {
    /** HUP, INT, QUIT, USR1, USR2, ALRM, TERM, XCPU, VTALRM, PROF, IO and PWR, alike on every supported CPU. */
    private static final int[] SENT_TO_JOBS = {1, 2, 3, 10, 12, 14, 15, 24, 26, 27, 29, 30};

    private static final long SIG_IGN = 1;

    private Signals() {}

    /** Makes this process, and the children that it starts from now on, deaf to them. Does nothing if it cannot. */
    public static void ignoreThoseSentToJobs() {
        if (NativeCalls.available()) {
            for (int signal : SENT_TO_JOBS) {
                NativeCalls.forPointer("signal", signal, Pointer.createConstant(SIG_IGN));
            }
        }
    }
}
