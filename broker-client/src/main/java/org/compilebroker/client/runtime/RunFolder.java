package org.compilebroker.client.runtime;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Where the launcher, the hook and the agent of one run meet on a node. It holds the agent's socket and the script that
 * starts it, and the report, whose lines docs/protocol.md lists.
 */
public record RunFolder(Path folder) {
    /** A folder that starts empty for each rank. The launcher puts the rank's pid in place of the last name. */
    public Path emptyForEachRank() {
        return folder.resolve("@pid@");
    }

    public Path socket() {
        return folder.resolve("socket");
    }

    /** See {@link PendingFetch}. */
    public Path fetching() {
        return folder.resolve("fetching");
    }

    /** Without this script, the hook asks no agent. */
    public Path startScript() {
        return folder.resolve("start");
    }

    /** Whether the command has said that it has ended, although it may still be waiting for the agent. */
    public boolean hasEnded() {
        return Files.exists(folder.resolve("ended"));
    }

    /** The hook adds to the report only once it exists. */
    public void report(List<String> lines) throws IOException {
        Files.write(folder.resolve("report"), lines, CREATE, APPEND);
    }

    /** The rest of the report's first line that begins with this word. */
    public Optional<String> reported(String word) throws IOException {
        try (Stream<String> lines = Files.lines(folder.resolve("report"), ISO_8859_1)) {
            return lines.filter(line -> (line + " ").startsWith(word + " "))
                    .map(line -> line.substring(word.length()).strip())
                    .findFirst();
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    /** The names that the hook has noted in a staged runtime. Those that it notes later go to a new file. */
    public Set<String> takeOpened() throws IOException {
        Path taken = folder.resolve("opened.taken");
        if (!opened().toFile().renameTo(taken.toFile())) {
            return Set.of();
        }
        Set<String> names = new HashSet<>(List.of(new String(Files.readAllBytes(taken), UTF_8).split("\n", -1)));
        names.remove("");
        Files.delete(taken);
        return names;
    }

    public void addOpened(Collection<String> names) throws IOException {
        if (!names.isEmpty()) {
            Files.write(opened(), names, CREATE, APPEND);
        }
    }

    private Path opened() {
        return folder.resolve("opened");
    }
}
