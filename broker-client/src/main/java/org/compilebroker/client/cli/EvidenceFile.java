package org.compilebroker.client.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Writes the bash with which a rank that comes a second time checks that its verdict still holds. */
record EvidenceFile(Path scratch, boolean isAttaching) {
    /** Past this, checking costs a rank too much, and one that comes again starts Java. */
    private static final int MAX_FILES = 256;

    /** A pool's workers all attach at once, and would each wait for a JVM in turn. */
    private static final int MAX_FILES_TO_ATTACH = 4096;

    /** Bash can only compare a file's mtime with another file's, so each distinct mtime gets an empty one. */
    void write(Optional<Map<Path, FileTime>> evidence) throws IOException {
        Path file = scratch.resolve("unchanged");
        if (evidence.isEmpty() || evidence.get().size() > (isAttaching ? MAX_FILES_TO_ATTACH : MAX_FILES)) {
            Files.deleteIfExists(file);
            return;
        }
        Files.createDirectories(scratch);
        StringBuilder bash = new StringBuilder();
        for (Map.Entry<Path, FileTime> seen : evidence.get().entrySet()) {
            Path stampFile = scratch.resolve("mtime." + seen.getValue().to(TimeUnit.NANOSECONDS));
            if (stampFile.toFile().createNewFile()) {
                Files.setLastModifiedTime(stampFile, seen.getValue());
            }
            String stamp = Shell.SH.quote(stampFile.toString());
            String path = Shell.SH.quote(seen.getKey().toString());
            bash.append("[[ ! -e " + stamp + " || " + path + " -nt " + stamp + " || " + path + " -ot " + stamp
                    + " ]] && return 1\n");
        }
        Shell.install(file, bash.append("return 0\n"));
    }
}
