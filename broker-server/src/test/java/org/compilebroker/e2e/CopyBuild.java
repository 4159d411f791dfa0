package org.compilebroker.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.SplittableRandom;

/** A project whose build copies two files of noise into the cache, so that a test can tell whole code from any other. */
record CopyBuild(Project project) {
    static final String LARGE = "lib/deep/large";
    static final String SMALL = "small";

    private static final String COMPARE = "diff -r made \"$COMPILE_BROKER_CACHE\" >&2 && echo right";

    static CopyBuild of(Sandbox sandbox, String name, int bytes) throws IOException {
        Project project = sandbox.project(name).write("made/" + SMALL, name).write("made/" + LARGE, "");
        byte[] noise = new byte[bytes];
        new SplittableRandom(name.hashCode()).nextBytes(noise);
        Files.write(project.path("made/" + LARGE), noise);
        return new CopyBuild(project).builtBy("cp -r made/. \"$COMPILE_BROKER_CACHE\"");
    }

    CopyBuild builtBy(String command) throws IOException {
        project.write("broker.toml", """
                runtime = "custom"
                sources = ["made/%s"]
                build = '''%s'''
                """.formatted(SMALL, command));
        return this;
    }

    Running startFetch(Node node) throws IOException {
        return node.start(project, "fetch", "--json");
    }

    /** Asserts that the cache is whole. */
    Finished fetch(Node node) throws IOException {
        return checked(startFetch(node).finish());
    }

    Finished checked(Finished fetch) throws IOException {
        for (String file : List.of(LARGE, SMALL)) {
            assertThat(Files.mismatch(fetch.cache().resolve(file), project.path("made/" + file)))
                    .as("the first wrong byte of %s, after:%n%s", file, fetch.err())
                    .isEqualTo(-1);
        }
        return fetch;
    }

    Running startJob(Node node) throws IOException {
        return node.start(project, "run", "--", "sh", "-c", COMPARE);
    }

    /** Asserts that its command found the cache whole, and returns stderr. */
    String runJob(Node node) throws IOException {
        return logOf(startJob(node));
    }

    static String logOf(Running job) throws IOException {
        Finished finished = job.finish().succeeded();
        assertThat(finished.out()).as(finished.err()).isEqualTo("right\n");
        return finished.err();
    }
}
