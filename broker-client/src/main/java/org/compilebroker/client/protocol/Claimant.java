package org.compilebroker.client.protocol;

/**
 * Who asks for a key.
 *
 * @param id random for each client process, so that a claim whose reply was lost can be repeated
 * @param job the scheduler's job id, or empty
 * @param step the same for all ranks that were launched together, or empty
 */
public record Claimant(String id, String host, String job, String step) {
    public static final int MAX_FIELD_CHARS = 256;

    public static Claimant fromJson(JsonObject json) throws MalformedMessageException {
        return new Claimant(field(json, "id"), field(json, "host"), field(json, "job"), field(json, "step"));
    }

    private static String field(JsonObject json, String name) throws MalformedMessageException {
        String text = json.text(name);
        if (text.length() > MAX_FIELD_CHARS) {
            throw new MalformedMessageException("\"" + name + "\" is longer than " + MAX_FIELD_CHARS + " characters");
        }
        return text;
    }

    public JsonObject toJson() {
        return new JsonObject().put("id", id).put("host", host).put("job", job).put("step", step);
    }

    public boolean inSameStepAs(Claimant other) {
        return !step.isEmpty() && step.equals(other.step);
    }
}
