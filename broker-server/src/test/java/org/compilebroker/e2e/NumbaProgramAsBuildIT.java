package org.compilebroker.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.compilebroker.e2e.NumbaKernel.HARD_EXIT;
import static org.compilebroker.e2e.NumbaKernel.PAUSE;
import static org.compilebroker.e2e.NumbaKernel.PAUSED;
import static org.compilebroker.e2e.NumbaKernel.linesOf;

import java.io.IOException;
import java.util.stream.Stream;
import org.compilebroker.client.protocol.Connection;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With no build, the job that holds the lease runs its program, and other jobs wait for what that compiles. */
class NumbaProgramAsBuildIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private NumbaKernel kernel;

    @BeforeEach
    void shareBroker() throws IOException {
        kernel = new NumbaKernel(sandbox);
        sandbox.broker().share("--lease-ttl", "5s");
    }

    @Test
    void aLongJobPublishesAsSoonAsItsCompilesAreOver() throws IOException {
        Running holder = holdThen("3", PAUSE, "3.25", PAUSE);
        Running waiter = waitingJob();

        holder.type("\n");

        assertThat(linesOf(waiter.finish())).containsExactly("6 hit");
        holder.type("\n")
                .awaitThat(
                        "its later overload is published too",
                        () -> sandbox.broker().artifacts().get(0).count("files") == 2);
        assertThat(kernel.run(kernel.node("late"), "3.25")).containsExactly("6.5 hit");
        assertThat(holder.process().isAlive()).isTrue();
        assertThat(linesOf(holder.finish())).containsExactly(PAUSED, "6 compiled", PAUSED, "6.5 compiled", PAUSED);
    }

    @Test
    void aJobThatCallsOsExitStillPublishes() throws IOException {
        Running holder = holdThen("3", HARD_EXIT);
        Running waiter = waitingJob();

        assertThat(linesOf(holder.finish())).containsExactly(PAUSED, "6 compiled");
        assertThat(linesOf(waiter.finish())).containsExactly("6 hit");
    }

    @ParameterizedTest
    @ValueSource(strings = {"TERM", "KILL"})
    void aCancelledJobBlocksNobody(String signal) throws IOException {
        Running holder = holdThen("3");
        Running waiter = waitingJob();

        holder.signalGroup(signal);

        assertThat(linesOf(waiter.finish())).containsExactly("6 compiled");
        assertThat(holder.finish().status()).isGreaterThan(128);
        assertThat(kernel.run(kernel.node("late"), "3")).containsExactly("6 hit");
        assertThat(sandbox.broker().leases()).isEmpty();
    }

    @Test
    void withNoBrokerAJobRunsAndTheNextOnItsNodeHits() throws IOException {
        Node node = kernel.node("node").with(Connection.VARIABLE, "absent");

        assertThat(kernel.run(node, "3")).containsExactly("6 compiled");
        assertThat(kernel.run(node, "3")).containsExactly("6 hit");
    }

    /** Returns a job that holds the lease and is paused before its first compile. */
    private Running holdThen(String... steps) throws IOException {
        String[] all = Stream.concat(Stream.of(PAUSE), Stream.of(steps)).toArray(String[]::new);
        return kernel.start(kernel.node("holder"), all).awaitOut(PAUSED);
    }

    private Running waitingJob() throws IOException {
        Running waiter = kernel.start(kernel.node("waiter"), "3");
        sandbox.broker().awaitWaiters(1);
        return waiter;
    }
}
