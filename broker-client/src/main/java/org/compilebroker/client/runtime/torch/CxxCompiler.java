package org.compilebroker.client.runtime.torch;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.node.Subprocess;
import org.compilebroker.key.Digest;

/** The C++ compiler that Inductor would run on this node. Its own key holds only the name. */
record CxxCompiler(Environment environment) {
    String name() {
        return environment.get("CXX").orElse("g++");
    }

    /** Its version, and the digest of a wrapper script, which may add flags. Empty if there is none that works. */
    Optional<String> description() throws IOException {
        Path here = environment.workingDirectory();
        List<String> command = new ArrayList<>(List.of(name().strip().split("\\s+")));
        Optional<Path> program = environment.which(command.get(0), here);
        if (program.isEmpty()) {
            return Optional.empty();
        }
        command.set(0, program.get().toString());
        command.add("--version");
        Subprocess.Ending ending = Subprocess.query(environment.process(command, here));
        if (ending.status() != 0) {
            return Optional.empty();
        }
        String version = ending.output().strip().split("\n", 2)[0];
        return Optional.of(
                isScript(program.get())
                        ? version + ", through the script "
                                + Digest.of(Files.readAllBytes(program.get())).abbreviated()
                        : version);
    }

    private static boolean isScript(Path program) {
        try (InputStream start = Files.newInputStream(program)) {
            return start.read() == '#' && start.read() == '!';
        } catch (IOException e) {
            return false; // A script would be readable.
        }
    }
}
