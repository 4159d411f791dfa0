package org.compilebroker.client.scheduler;

/** @param detail in the scheduler's words; may be empty */
public record JobState(Phase phase, String detail) {
    public static final JobState FORGOTTEN = new JobState(Phase.ENDED, "");

    public enum Phase {
        WAITING,
        /** It will not start unless somebody steps in. */
        STUCK,
        RUNNING,
        ENDED
    }
}
