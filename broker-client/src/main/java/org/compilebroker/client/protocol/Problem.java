package org.compilebroker.client.protocol;

/** The body of every refusal. */
public record Problem(Code code, String message) {
    public enum Code {
        BAD_REQUEST(400),
        UNAUTHORIZED(401),
        /** The token is good, but read-only. */
        FORBIDDEN(403),
        NOT_FOUND(404),
        METHOD_NOT_ALLOWED(405),
        /** The fencing token is not the key's valid lease. */
        LEASE_LOST(409),
        /** The manifest, or a chunk that it names, is not on the broker. */
        MISSING_CHUNKS(409),
        TOO_LARGE(413),
        INTERNAL(500),
        /** The broker cannot reach its MUNGE daemon. */
        UNAVAILABLE(503),
        /** The broker is past its capacity, and has done nothing. The reply's {@code Retry-After} says for how long. */
        BUSY(503),
        /** A quota, the store or its disk is full. */
        NO_SPACE(507);

        private final int status;

        Code(int status) {
            this.status = status;
        }

        public int status() {
            return status;
        }
    }

    public static Problem fromJson(JsonObject json) throws MalformedMessageException {
        return new Problem(json.choice("error", Code.values()), json.text("message"));
    }

    public JsonObject toJson() {
        return new JsonObject().put("error", code).put("message", message);
    }
}
