package org.compilebroker.client.protocol;

/** The body of every refusal. */
public record Problem(Code code, String message) {
    public enum Code {
        BAD_REQUEST(400),
        UNAUTHORIZED(401),
        NOT_FOUND(404),
        /** The fencing token is not the key's valid lease. */
        LEASE_LOST(409),
        /** The manifest, or a chunk that it names, is not on the broker. */
        MISSING_CHUNKS(409),
        TOO_LARGE(413),
        INTERNAL(500),
        /** The store cannot take the write. */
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
