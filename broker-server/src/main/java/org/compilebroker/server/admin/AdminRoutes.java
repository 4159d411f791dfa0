package org.compilebroker.server.admin;

import java.util.List;
import org.compilebroker.client.protocol.JsonObject;
import org.compilebroker.client.protocol.Problem;
import org.compilebroker.server.auth.Token;
import org.compilebroker.server.broker.Broker;
import org.compilebroker.server.http.Reply;
import org.compilebroker.server.http.RequestHead;
import org.compilebroker.server.http.Route;
import org.compilebroker.server.http.Router;
import org.compilebroker.server.lease.LeaseStatus;
import org.compilebroker.server.store.Artifact;
import org.compilebroker.server.store.ArtifactId;

/** {@code /healthz} for anyone, and {@code /api/v1} for the bearer of the admin's token. */
public final class AdminRoutes implements Router {
    public static final String STATUS = "/api/v1/status";

    private static final String HEALTH = "/healthz";

    private final Broker broker;
    private final Token adminToken;

    public AdminRoutes(Broker broker, Token adminToken) {
        this.broker = broker;
        this.adminToken = adminToken;
    }

    @Override
    public Route route(RequestHead head) {
        boolean reads = head.method().equals("GET");
        if (reads && head.path().equals(HEALTH)) {
            return Route.answering(() -> Reply.of(new JsonObject().put("healthy", true)));
        }
        if (head.bearer().filter(adminToken::matches).isEmpty()) {
            return Route.refused(
                    Problem.Code.UNAUTHORIZED, "this needs the adminToken of `broker-server status --json`");
        }
        return reads && head.path().equals(STATUS) ? Route.answering(() -> Reply.of(status())) : Route.unknown();
    }

    private JsonObject status() {
        List<Artifact.Size> sizes = broker.artifacts().map(Artifact::size).toList();
        return new JsonObject()
                .put("artifacts", sizes.size())
                .put(
                        "contentBytes",
                        sizes.stream().mapToLong(Artifact.Size::contentBytes).sum())
                .put(
                        "storedBytes",
                        sizes.stream().mapToLong(Artifact.Size::storedBytes).sum())
                .put("leases", broker.leases().stream().map(AdminRoutes::toJson).toList());
    }

    private static JsonObject toJson(LeaseStatus<ArtifactId> lease) {
        return new JsonObject()
                .put("namespace", lease.key().namespace().name())
                .put("key", lease.key().key().toString())
                .put("host", lease.holder().host())
                .put("job", lease.holder().job())
                .put("heldForMillis", lease.heldFor().toMillis())
                .put("waiters", lease.waiters());
    }
}
