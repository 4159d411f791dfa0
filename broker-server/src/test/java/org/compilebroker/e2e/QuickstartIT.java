package org.compilebroker.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.compilebroker.client.protocol.Connection;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class QuickstartIT {
    private static final String QUICKSTART =
            Sandbox.CHECKOUT.resolve("examples/quickstart").toString();

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private Project home;
    private Path temporary;
    private Path ownConnection;
    private Node user;

    @BeforeEach
    void beAUserWithABrokerOfTheirOwn() throws IOException {
        Outside.program("cc");
        home = sandbox.project("home");
        temporary = sandbox.project("temporary files").folder();
        ownConnection = home.write("connection.json", "mine").path("connection.json");
        user = sandbox.node("laptop")
                .with("HOME", home.folder())
                .with("TMPDIR", temporary)
                .with(Connection.VARIABLE, ownConnection);
    }

    @Test
    void oneNodeCompilesAndAllRunItsProgram() throws IOException {
        Finished quickstart = user.runProgram(home, QUICKSTART).succeeded();

        List<String[]> rows = quickstart
                .out()
                .lines()
                .filter(line -> line.matches(" *node\\d .*"))
                .map(line -> line.strip().split(" +"))
                .toList();
        assertThat(rows).hasSize(6);
        assertThat(rows)
                .extracting(row -> row[1])
                .containsOnlyOnce("compiled")
                .containsOnly("compiled", "waited", "hit");
        assertThat(rows).extracting(row -> row[2]).allMatch(seconds -> seconds.matches("\\d+\\.\\d+"));
        assertThat(rows).extracting(row -> row[row.length - 1]).containsOnly("checksum=3716046");
        assertNothingIsLeft();
    }

    @Test
    void ctrlCInTheMiddleOfTheCompileLeavesNothing() throws IOException {
        Running quickstart = user.startProgram(home, QUICKSTART).awaitThat("cc runs", this::isCompiling);

        quickstart.signalGroup("INT");

        assertThat(quickstart.finish().status()).isEqualTo(130);
        assertNothingIsLeft();
    }

    private boolean isCompiling() {
        return sandbox.processes().stream()
                .flatMap(process -> process.info().arguments().stream())
                .anyMatch(arguments -> List.of(arguments).contains("-march=native"));
    }

    private void assertNothingIsLeft() throws IOException {
        assertThat(sandbox.processes()).extracting(ProcessHandle::info).isEmpty();
        assertThat(temporary).isEmptyDirectory();
        assertThat(user.local()).isEmptyDirectory();
        assertThat(ownConnection).hasContent("mine");
        try (Stream<Path> files = Files.list(home.folder())) {
            assertThat(files).containsExactly(ownConnection);
        }
    }
}
