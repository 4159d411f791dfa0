package org.compilebroker.server.cli;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.util.Optional;
import java.util.concurrent.Callable;
import javax.net.ssl.HttpsURLConnection;
import org.compilebroker.client.protocol.JsonObject;
import org.compilebroker.client.protocol.MalformedMessageException;
import org.compilebroker.client.protocol.Units;
import org.compilebroker.server.admin.AdminRoutes;
import org.compilebroker.server.auth.PinnedCertificate;
import org.compilebroker.server.auth.Token;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "status",
        description =
                "Show where the broker runs, what it holds, and what is being built. Exits 3 if it is not running.",
        footer = {"%nExample:", "  broker-server status --json"})
final class StatusCommand implements Callable<Integer> {
    private static final int TIMEOUT_MILLIS = 10_000;

    @Mixin
    private CommonOptions common = new CommonOptions();

    @Override
    public Integer call() throws CommandException, IOException {
        DataFolder data = common.dataFolder();
        Optional<Heartbeat> live = Heartbeat.ofLiveBroker(data);
        if (live.isEmpty()) {
            common.report(
                    new JsonObject().put("running", false).put("data", data.toString()),
                    "No broker is running in " + data + ". Start one with `broker-server start`.");
            return CommandException.NOT_RUNNING;
        }
        Report report = Report.of(data, live.get());
        Endpoints endpoints = report.endpoints()
                .orElseThrow(() -> CommandException.failed(
                        "the broker is still starting, as " + report.process() + ".\nTry again shortly."));
        Token adminToken = data.identity().adminToken();
        boolean here = report.process().isOnThisHost();
        JsonObject overview = here ? ask(endpoints, adminToken, report) : new JsonObject();
        String details = here
                ? describe(overview)
                : "\nRun `broker-server status` on that host to see its artifacts and leases.";
        common.report(report.addTo(overview).put("adminToken", adminToken.reveal()), report.text("running") + details);
        return 0;
    }

    private static JsonObject ask(Endpoints endpoints, Token adminToken, Report report) throws CommandException {
        try {
            HttpURLConnection http = (HttpURLConnection) URI.create(endpoints.localAdminUrl() + AdminRoutes.STATUS)
                    .toURL()
                    .openConnection(Proxy.NO_PROXY);
            if (http instanceof HttpsURLConnection https) {
                https.setSSLSocketFactory(PinnedCertificate.sockets(endpoints.fingerprint()));
                https.setHostnameVerifier(
                        (host, session) -> host.equals(http.getURL().getHost().replaceAll("[\\[\\]]", "")));
            }
            http.setConnectTimeout(TIMEOUT_MILLIS);
            http.setReadTimeout(TIMEOUT_MILLIS);
            http.setRequestProperty("Authorization", "Bearer " + adminToken.reveal());
            try (InputStream in = http.getInputStream()) {
                return JsonObject.parse(in.readAllBytes());
            }
        } catch (IOException e) {
            throw CommandException.failed("the broker, " + report.process() + ", does not answer: " + e.getMessage()
                    + ".\nSee " + report.data().log() + ", or stop it and start it again.");
        }
    }

    private static String describe(JsonObject overview) throws MalformedMessageException {
        StringBuilder text = new StringBuilder(Report.row(
                "artifacts", overview.count("artifacts") + ", in " + Units.formatBytes(overview.count("storedBytes"))));
        for (JsonObject lease : overview.list("leases", JsonObject.class)) {
            String job = lease.text("job").isEmpty() ? "" : " (job " + lease.text("job") + ")";
            text.append(Report.row(
                    "building",
                    lease.digest("key").abbreviated() + " on " + lease.text("host") + job + " for "
                            + Units.format(lease.millis("heldForMillis")) + ", " + lease.count("waiters")
                            + " waiting"));
        }
        return text.toString();
    }
}
