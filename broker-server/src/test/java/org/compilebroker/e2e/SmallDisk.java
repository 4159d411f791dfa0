package org.compilebroker.e2e;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A tmpfs over a folder, in a mount namespace that ends with the sandbox. Only the programs that it starts see it. */
final class SmallDisk {
    private final long keeper;
    private final Path folder;

    SmallDisk(Sandbox sandbox, Path folder, String size) throws IOException {
        Outside.requireRoot();
        this.folder = folder;
        String script = "mount -t tmpfs -o size=%s none '%s'; echo mounted; exec cat".formatted(size, folder);
        keeper = sandbox.node("keeper")
                .startProgram(new Project(sandbox.folder()), "unshare", "--mount", "sh", "-ec", script)
                .awaitOut("mounted")
                .process()
                .pid();
    }

    Finished run(Node node, Project project, String... command) throws IOException {
        List<String> line = new ArrayList<>(
                List.of("nsenter", "--mount", "--target", String.valueOf(keeper), "--wdns=" + project.folder()));
        line.addAll(List.of(command));
        return node.runProgram(project, line.toArray(String[]::new));
    }

    /** Takes its last byte, as another user's job would. */
    void fill() throws IOException {
        try (OutputStream out = Files.newOutputStream(filler(), CREATE, APPEND)) {
            byte[] block = new byte[4096];
            assertThatThrownBy(() -> {
                        while (true) {
                            out.write(block);
                        }
                    })
                    .hasMessageContaining("No space left");
        }
    }

    void free() throws IOException {
        Files.delete(filler());
    }

    /** Where the test finds a path that the programs on this disk know. */
    Path reach(Path path) {
        return Path.of("/proc/" + keeper + "/root" + path);
    }

    private Path filler() {
        return reach(folder.resolve("filler"));
    }
}
