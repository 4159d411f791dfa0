package org.compilebroker.client.protocol;

import java.time.Duration;

/** @param patience how long the broker may park this request while another holds the lease */
public record ClaimRequest(Claimant claimant, Offer offer, Duration patience) {
    public static ClaimRequest fromJson(JsonObject json) throws MalformedMessageException {
        return new ClaimRequest(
                Claimant.fromJson(json.object("claimant")),
                json.choice("offer", Offer.values()),
                json.millis("patienceMillis"));
    }

    public JsonObject toJson() {
        return new JsonObject()
                .put("claimant", claimant.toJson())
                .put("offer", offer)
                .put("patienceMillis", patience.toMillis());
    }
}
