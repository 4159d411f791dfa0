package org.compilebroker.server.cli;

import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import org.compilebroker.client.protocol.JsonObject;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "serve",
        description = "Run the broker in the foreground, logging to stderr, until SIGTERM or Ctrl-C.",
        footer = {"%nExample:", "  broker-server serve --data /var/lib/compile-broker --listen 0.0.0.0:7643"})
final class ServeCommand implements Callable<Integer> {
    static final String IN_BACKGROUND = "--in-background";

    @Mixin
    private CommonOptions common = new CommonOptions();

    @Mixin
    private ServeOptions options = new ServeOptions();

    @Option(names = IN_BACKGROUND, hidden = true)
    private boolean inBackground;

    @Override
    public Integer call() throws CommandException, IOException, InterruptedException {
        Settings settings = options.settings(common.dataFolder());
        DataFolder data = settings.data();
        data.prepare();
        if (inBackground) {
            Logs.toFile(data.log());
        } else {
            Logs.toStandardError();
        }
        Server server = new Server();
        AtomicBoolean serving = new AtomicBoolean();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> shutDown(server, serving.get()), "shutdown"));
        Report report = new Report(data, ProcessId.current(), Optional.of(server.open(settings)));
        serving.set(true);
        if (!inBackground) {
            common.report(report.addTo(new JsonObject()), report.text("running"));
        }
        Thread.currentThread().join();
        return 0;
    }

    private static void shutDown(Server server, boolean wasServing) {
        server.close();
        Logs.close();
        if (wasServing) {
            // Java would exit with 143 after SIGTERM, which a service manager takes for a failure.
            Runtime.getRuntime().halt(0);
        }
    }
}
