package org.compilebroker.client.runtime.numba;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.recipe.Recipe;
import org.compilebroker.client.runtime.Activity;
import org.compilebroker.client.runtime.Draft;
import org.compilebroker.client.runtime.RuntimeKind;
import org.compilebroker.client.runtime.Toolchain;

/** The runtime for any Python command. */
public final class NumbaRuntime implements RuntimeKind {
    private final Path pythonFiles;

    /** @param pythonFiles the install's folder that holds the hook and {@code describe.py} */
    public NumbaRuntime(Path pythonFiles) {
        this.pythonFiles = pythonFiles;
    }

    @Override
    public String name() {
        return "numba";
    }

    @Override
    public boolean recognises(List<String> command) {
        return PythonCommand.find(command).isPresent();
    }

    @Override
    public boolean compilesOnDemand() {
        return true;
    }

    @Override
    public Map<String, String> exportsWithoutACache(Activity activity, Environment environment) {
        return withNoStaleHits(activity);
    }

    /** Where the hook is not at work, Numba's own cache is, and it is right only while it is new. */
    static Map<String, String> withNoStaleHits(Activity activity) {
        return Map.of("NUMBA_CACHE_DIR", activity.emptyForEachRank().toString());
    }

    @Override
    public String processName() {
        return "Python process";
    }

    @Override
    public Draft draft(Path folder, List<String> files) throws IOException {
        return NumbaDraft.of(folder, files);
    }

    @Override
    public Toolchain toolchainFor(Recipe recipe, List<String> command, Environment environment) throws IOException {
        return NumbaToolchain.of(recipe, command, environment, pythonFiles);
    }
}
