package org.compilebroker.client.scheduler;

import java.nio.file.Path;

/** One job's own folder, which its node sees too. */
public record JobFiles(Path folder) {
    public Path script() {
        return folder.resolve("job.sh");
    }

    /** What the scheduler catches: its own remarks, and what the script prints before it has opened {@link #log}. */
    public Path output() {
        return folder.resolve("scheduler.log");
    }

    public Path log() {
        return folder.resolve("job.log");
    }

    public Path report() {
        return folder.resolve("report.json");
    }
}
