package org.compilebroker.key;

import java.util.LinkedHashMap;
import java.util.Map;

/** A key spelt out, down to each file and package. It is stored with the artifact, so that a miss can be explained. */
public record KeyParts(Architecture architecture, Section software, Section sources, Section settings) {
    public Inputs inputs() {
        return new Inputs(software.digest(), sources.digest(), settings);
    }

    public Key key() {
        return Key.of(architecture, inputs());
    }

    /** Every section by its name, in the order that people read them. */
    public Map<String, Section> sections() {
        Map<String, Section> sections = new LinkedHashMap<>();
        sections.put("architecture", architecture.section());
        sections.put("software", software);
        sections.put("settings", settings);
        sections.put("sources", sources);
        return sections;
    }
}
