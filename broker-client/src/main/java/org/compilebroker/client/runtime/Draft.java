package org.compilebroker.client.runtime;

import java.util.List;
import java.util.Map;
import org.compilebroker.client.recipe.Setting;

/**
 * The recipe that a runtime would write for a folder.
 *
 * @param evidence how much in the folder speaks for this runtime: a file counts 1, and {@link #CERTAIN} settles it
 * @param examples for settings that only the user can know; each is a TOML value
 */
public record Draft(int evidence, Map<Setting, List<String>> settings, Map<Setting, String> examples) {
    public static final int CERTAIN = 1_000_000;
    public static final Draft NONE = new Draft(0, Map.of(), Map.of());
}
