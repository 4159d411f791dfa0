package org.compilebroker.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.compilebroker.e2e.GatedBuild.builderOf;

import java.io.IOException;
import java.util.List;
import org.compilebroker.client.protocol.JsonObject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ArchitecturesIT {
    private static final String HASWELL = "Haswell";
    private static final String ROME = "EPYC-Rome";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void eachCpuBuildsOnceAndGetsOnlyItsOwnFiles() throws IOException {
        Node haswell = sandbox.node("haswell").withCpu(HASWELL);
        Node rome = sandbox.node("rome").withCpu(ROME);
        sandbox.broker().start();
        GatedBuild build = new GatedBuild(sandbox).open();

        // One after the other, so that the first one's artifact is there to be taken by mistake.
        Finished firstHaswell = build.fetchOn(haswell).finish();
        Finished firstRome = build.fetchOn(rome).finish();
        List<Finished> later = Running.finishAll(List.of(
                build.fetchOn(sandbox.node("another haswell").withCpu(HASWELL)),
                build.fetchOn(sandbox.node("another rome").withCpu(ROME))));

        assertThat(build.builders()).containsExactly("haswell", "rome");
        assertThat(firstRome.key()).isNotEqualTo(firstHaswell.key());
        assertThat(builderOf(firstHaswell)).isEqualTo("haswell");
        assertThat(builderOf(firstRome)).isEqualTo("rome");
        assertThat(builderOf(later.get(0))).isEqualTo("haswell");
        assertThat(builderOf(later.get(1))).isEqualTo("rome");
        List<JsonObject> newestFirst = sandbox.broker().artifacts();
        assertThat(newestFirst).hasSize(2);
        assertThat(newestFirst.get(1).text("architecture")).contains("haswell");
    }

    /** As when a virtual machine moves, or two nodes were given one local root. */
    @Test
    void filesLeftInTheLocalRootByAnotherCpuAreNotUsed() throws IOException {
        Node node = sandbox.node("node");
        Node asHaswell = node.withCpu(HASWELL).with("TEST_NODE", "haswell");
        Node asRome = node.withCpu(ROME).with("TEST_NODE", "rome");
        sandbox.broker().start();
        GatedBuild build = new GatedBuild(sandbox).open();
        assertThat(builderOf(build.fetchOn(asHaswell).finish())).isEqualTo("haswell");

        Finished fetch = build.fetchOn(asRome).finish();

        assertThat(fetch.outcome()).isEqualTo("built");
        assertThat(builderOf(fetch)).isEqualTo("rome");
    }
}
