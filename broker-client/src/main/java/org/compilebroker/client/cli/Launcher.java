package org.compilebroker.client.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.compilebroker.client.fetch.StepGeneration;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.node.LiveProcess;
import org.compilebroker.client.node.LocalRoot;
import org.compilebroker.client.node.NodeClock;
import org.compilebroker.client.node.Processes;
import org.compilebroker.client.runtime.RunFolder;
import org.compilebroker.client.scheduler.Job;
import org.compilebroker.key.Digest;
import org.compilebroker.key.Key;

/** The shell that started this JVM. It speaks through system properties, and is answered in a scratch folder. */
final class Launcher {
    static final String ATTACH = "attach";

    private static final Duration POLL = Duration.ofMillis(100);

    private final List<String> words;
    private Optional<TaskSize> size = Optional.empty();
    private boolean handedOver;
    private volatile boolean mayBeOutlived;

    Launcher(List<String> words) {
        this.words = words;
    }

    private static String property(String name) {
        return System.getProperty("launcher." + name, "");
    }

    /** The command line. */
    List<String> words() {
        return words;
    }

    /** Whether the hook has started the launcher, for a Python that is running already. */
    boolean isAttaching() {
        return !words.isEmpty() && words.get(0).equals(ATTACH);
    }

    /** Whether the stand-in for {@code julia} has started it. */
    boolean isStandingIn() {
        return !words.isEmpty() && words.get(0).equals("stand-in");
    }

    /** How many of its words come before the command that {@code run} starts. The launcher alone decides that. */
    int commandAt() {
        return property("commandAt").isEmpty() ? words.size() : Integer.parseInt(property("commandAt"));
    }

    /** What {@code run} starts; empty for the other commands. */
    List<String> command() {
        return words.subList(commandAt(), words.size());
    }

    /** The process that will start a program on what this command fetches. */
    Optional<LiveProcess> starter() {
        return LiveProcess.of(property("starter"));
    }

    /** The install's {@code lib}, which is this JVM's working directory. */
    Path lib() {
        return Path.of("").toAbsolutePath();
    }

    int uid() {
        return Integer.parseInt(property("uid"));
    }

    boolean hasTerminal() {
        return !property("terminal").isEmpty();
    }

    boolean hasOtherRanks() {
        return !property("step").isEmpty();
    }

    /** Empty unless the ranks of this step have to see one generation. */
    Optional<StepGeneration> stepGeneration(Job job, Environment environment) {
        return StepGeneration.of(property("step"), scratch().resolveSibling(".").normalize(), job, environment);
    }

    LocalRoot root(NodeClock clock) {
        return new LocalRoot(Path.of(property("root")), !property("substitute").isEmpty(), clock);
    }

    boolean hasRoot() {
        return property("problem").isEmpty();
    }

    /** Throws if the local root cannot be used. The launcher starts some commands all the same. */
    void checkRoot() throws UsageException {
        if (!hasRoot()) {
            throw new UsageException(property("problem"), property("fix"));
        }
    }

    RunFolder run() {
        return new RunFolder(scratch());
    }

    /** Present if this JVM is the agent of a command that runs, or has run, on that cache. */
    Optional<CacheFolder> agentsCache() {
        String keyAndFolder = property("agentOf");
        int at = keyAndFolder.indexOf('/');
        return at < 0
                ? Optional.empty()
                : Optional.of(new CacheFolder(
                        Path.of(keyAndFolder.substring(at)), new Key(Digest.parse(keyAndFolder.substring(0, at)))));
    }

    /** False while the command runs. */
    boolean hasCommandSucceeded() {
        return property("ended").equals("0");
    }

    private static Path scratch() {
        return Path.of(property("scratch"));
    }

    /** Ends this JVM, and with it any lease and build, if the launcher is killed. */
    void exitWithIt() {
        String pid = property("pid");
        if (pid.isEmpty()) {
            return;
        }
        Thread watcher = new Thread(
                () -> {
                    do {
                        LockSupport.parkNanos(POLL.toNanos());
                    } while (Processes.isAlive(pid));
                    if (!mayBeOutlived) {
                        System.exit(ExitStatus.RUN_FAILED);
                    }
                },
                "launcher");
        watcher.setDaemon(true);
        watcher.start();
    }

    /** Has the command of whichever verdict follows started with this size. */
    void sizeTasks(TaskSize size) {
        this.size = Optional.of(size);
    }

    /** Tells the launcher, and the step's other ranks on this node, what to do. Only the first verdict counts. */
    void handOver(Verdict verdict, Environment environment) {
        if (handedOver || property("scratch").isEmpty() || agentsCache().isPresent()) {
            return;
        }
        handedOver = true;
        try {
            replaceEvidence(verdict.evidence());
            new VerdictFile(scratch(), words, environment, size).write(verdict);
        } catch (IOException e) {
            // With no verdict, each rank asks for itself, and the launcher of a command looks for another root.
            if (verdict.role() != Verdict.Role.EXIT) {
                System.exit(ExitStatus.RUN_FAILED);
            }
        }
    }

    /** For a rank that comes a second time. */
    void replaceEvidence(Optional<Map<Path, FileTime>> evidence) throws IOException {
        if (hasOtherRanks()) {
            new EvidenceFile(scratch(), isAttaching()).write(evidence);
        }
    }

    /** Has the launcher obey its verdict now, while this JVM goes on. One that attaches a Python then ends. */
    void release() {
        mayBeOutlived = isAttaching();
        System.out.println("released");
    }
}
