package org.compilebroker.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Code is loaded from the local root, so it must be a folder that only this user can have written to. */
class CommandsLocalRootIT {
    enum Fault {
        OPEN_TO_OTHERS,
        ANOTHER_USERS,
        SYMLINK,
        FILE
    }

    private static final int ANOTHER_USER = 7702;

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private Node node;
    private Project project;
    private Path root;

    @BeforeEach
    void writeProject() throws IOException {
        node = sandbox.node("n1");
        project = sandbox.project("app").write("source", "code").write("broker.toml", """
                runtime = "custom"
                sources = ["source"]
                build = 'cp source "$COMPILE_BROKER_CACHE/code"'
                """);
        root = node.local().resolve("compile-broker-" + Files.getAttribute(node.local(), "unix:uid"));
    }

    @Test
    void aNewRootIsPrivateWhateverTheUmask() throws IOException {
        Finished fetched = node.runProgram(project, "sh", "-c", "umask 0; broker-client fetch --json");

        assertThat(fetched.cache()).startsWith(root);
        assertThat(modeOf(root)).isEqualTo("rwx------");
    }

    @ParameterizedTest
    @EnumSource
    void fetchRefusesAnUnsafeRootAndRunMakesAFreshOne(Fault fault) throws IOException {
        spoilRoot(fault);

        Finished fetch = node.run(project, "fetch");
        Finished run = node.run(
                project, "run", "--", "sh", "-c", "echo $COMPILE_BROKER_CACHE; cat $COMPILE_BROKER_CACHE/code");

        assertThat(fetch.status()).isEqualTo(2);
        assertThat(fetch.err()).contains(root.toString());
        assertThat(run.succeeded().out()).endsWith("\ncode");
        Path freshRoot =
                Path.of(run.out().lines().findFirst().orElseThrow()).getParent().getParent();
        assertThat(freshRoot).isNotEqualTo(root);
        assertThat(run.err()).contains(root.toString());
        assertThat(root.toFile().list()).isNullOrEmpty();
    }

    @Test
    void aPlaceThatCannotHoldARootIsNamed() throws IOException {
        Finished fetch =
                node.with("COMPILE_BROKER_LOCAL", project.path("source")).run(project, "fetch");

        assertThat(fetch.status()).isEqualTo(2);
        assertThat(fetch.err()).contains(project.path("source").toString(), "COMPILE_BROKER_LOCAL");
    }

    @Test
    void aRootInsideTheProjectIsNoSource() throws IOException {
        Node inProject = node.with("COMPILE_BROKER_LOCAL", project.folder());
        String key = node.run(project, "key", "--source", ".", "--json").key();

        inProject.run(project, "fetch", "--source", ".").succeeded();

        assertThat(inProject.run(project, "key", "--source", ".", "--json").key())
                .isEqualTo(key);
    }

    private void spoilRoot(Fault fault) throws IOException {
        switch (fault) {
            case OPEN_TO_OTHERS -> makeFolder(root, "rwxrwxrwx");
            case ANOTHER_USERS -> {
                Outside.requireRoot();
                Files.setAttribute(makeFolder(root, "rwx------"), "unix:uid", ANOTHER_USER);
            }
            case SYMLINK -> Files.createSymbolicLink(root, makeFolder(root.resolveSibling("target"), "rwx------"));
            case FILE -> Files.createFile(root);
        }
    }

    private static Path makeFolder(Path folder, String mode) throws IOException {
        return Files.setPosixFilePermissions(Files.createDirectory(folder), PosixFilePermissions.fromString(mode));
    }

    private static String modeOf(Path path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
    }
}
