package org.compilebroker.client.fetch;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.recipe.Recipe;
import org.compilebroker.client.recipe.Setting;
import org.compilebroker.client.runtime.RuntimeKind;
import org.compilebroker.client.runtime.Toolchain;
import org.compilebroker.client.scheduler.Job;
import org.compilebroker.key.Digest;

/**
 * The digests of software, sources and what is staged, which {@code env} hands to a job's nodes. They hold for one job,
 * recipe and interpreter, and only for a runtime that notices by itself when a source has changed since.
 */
record JobDigests(Job job, Recipe recipe, RuntimeKind runtime, Toolchain toolchain) {
    static final String SOFTWARE = "software";
    static final String SOURCES = "sources";

    private static final String NAME = "jits=";
    private static final String VARIABLE = "COMPILE_BROKER_DIGESTS";

    boolean apply() {
        return toolchain.checksSources() && !job.id().isEmpty();
    }

    Map<String, String> export(Map<String, Digest> digests) throws IOException {
        List<String> fields = new ArrayList<>(List.of(scope().toString()));
        new TreeMap<>(digests).forEach((name, digest) -> fields.add(name + "=" + digest));
        toolchain.name().ifPresent(name -> fields.add(NAME + name));
        return Map.of(VARIABLE, String.join(":", fields));
    }

    /** None unless they were exported for this very use. The toolchain is then told what was found installed. */
    Map<String, Digest> read(Environment environment) {
        String[] fields = environment.get(VARIABLE).orElse("").split(":", -1);
        Map<String, Digest> digests = new HashMap<>();
        if (fields.length > 1 && apply() && fields[0].equals(scope().toString())) {
            for (String field : fields) {
                if (field.startsWith(NAME)) {
                    toolchain.assumeName(field.substring(NAME.length()));
                } else if (field.matches("\\w+=[0-9a-f]{64}")) {
                    digests.put(
                            field.substring(0, field.indexOf('=')),
                            Digest.parse(field.substring(field.indexOf('=') + 1)));
                }
            }
        }
        return digests;
    }

    private Digest scope() {
        return Digest.of(String.join(
                "\0",
                job.id(),
                runtime.name(),
                recipe.folder().toString(),
                toolchain.identity(),
                recipe.text(Setting.VERSION).orElse(""),
                recipe.list(Setting.STAGE).toString(),
                String.join("\0", recipe.list(Setting.SOURCES))));
    }
}
