package org.compilebroker.key;

import java.util.Map;

/**
 * What a project brings to a key, the same on every node. The two parts that cost file reads are held as digests, so
 * that one node can work them out for a whole job.
 *
 * @param software the runtime's version and the installed packages
 * @param sources the source files' relative names and contents
 * @param settings the runtime's name, the build command and the declared variables
 */
public record Inputs(Digest software, Digest sources, Section settings) {
    public Digest digest() {
        return Section.of(Map.of(
                        "software", software.toString(),
                        "sources", sources.toString(),
                        "settings", settings.digest().toString()))
                .digest();
    }
}
