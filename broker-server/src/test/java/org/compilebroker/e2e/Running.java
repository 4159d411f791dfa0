package org.compilebroker.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** A process that leads its own process group. Its output goes to files, so it can be read at any time. */
final class Running {
    private final Process process;
    private final Path out;
    private final Path err;

    Running(ProcessBuilder builder, Path outputFolder) throws IOException {
        out = outputFolder.resolve("out");
        err = outputFolder.resolve("err");
        process =
                builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    }

    static List<Finished> finishAll(List<Running> all) throws IOException {
        List<Finished> finished = new ArrayList<>();
        for (Running running : all) {
            finished.add(running.finish());
        }
        return finished;
    }

    Process process() {
        return process;
    }

    String out() throws IOException {
        return new String(Files.readAllBytes(out), UTF_8);
    }

    String err() throws IOException {
        return new String(Files.readAllBytes(err), UTF_8);
    }

    /** Writes to its stdin. */
    Running type(String text) throws IOException {
        process.getOutputStream().write(text.getBytes(UTF_8));
        process.getOutputStream().flush();
        return this;
    }

    Running awaitOut(String text) throws IOException {
        return awaitThat("stdout has " + text, () -> out().contains(text));
    }

    Running awaitErr(String text) throws IOException {
        return awaitThat("stderr has " + text, () -> err().contains(text));
    }

    /** Fails at once, with the process's output, if it ends first. */
    Running awaitThat(String description, Callable<Boolean> condition) throws IOException {
        boolean[] met = {false};
        Sandbox.patiently().alias(description).until(() -> {
            boolean ended = !process.isAlive();
            met[0] = condition.call();
            return met[0] || ended;
        });
        assertThat(met[0])
                .withFailMessage("It ended before %s:%n%s%s", description, out(), err())
                .isTrue();
        return this;
    }

    /** Sends a signal such as {@code TERM} to the process alone. */
    void signal(String name) throws IOException {
        send(name, process.pid());
    }

    /** Sends a signal to the whole process group, as a terminal or a scheduler does. */
    void signalGroup(String name) throws IOException {
        send(name, -process.pid());
    }

    private static void send(String signal, long target) throws IOException {
        Process kill = new ProcessBuilder("bash", "-c", "kill -s " + signal + " -- " + target).start();
        assertThat(kill.onExit().join().exitValue()).as("kill -s " + signal).isZero();
    }

    /** Closes its stdin and waits for its end. No command may show a Java stack trace. */
    Finished finish() throws IOException {
        process.getOutputStream().close();
        process.onExit()
                .completeOnTimeout(process, Sandbox.PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .join();
        assertThat(process.isAlive())
                .withFailMessage("It did not end:%n%s%s", out(), err())
                .isFalse();
        assertThat(err()).doesNotContain("\tat ");
        return new Finished(process.exitValue(), out(), err());
    }
}
