package org.compilebroker.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;

/** The proxy of {@code examples/proxy}, with only its addresses changed. */
final class Nginx {
    private Nginx() {}

    /** The command that runs it in the foreground, with its cache in {@code folder}. */
    static String[] command(Project folder, String listen, String upstream) throws IOException {
        String example = Files.readString(Sandbox.CHECKOUT.resolve("examples/proxy/nginx.conf"));
        assertThat(example).contains("listen 7002;", "server login:7001;");
        folder.write(
                "nginx.conf",
                example.replace("listen 7002", "listen " + listen).replace("login:7001;", upstream + ";"));
        return new String[] {
            Outside.program("nginx").toString(),
            "-e",
            "stderr",
            "-g",
            "daemon off;",
            "-p",
            folder.folder().toString(),
            "-c",
            folder.path("nginx.conf").toString()
        };
    }
}
