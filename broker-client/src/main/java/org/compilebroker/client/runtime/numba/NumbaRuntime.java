package org.compilebroker.client.runtime.numba;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.recipe.Recipe;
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
    public Toolchain toolchainFor(Recipe recipe, List<String> command, Environment environment) throws IOException {
        return NumbaToolchain.of(recipe, command, environment, pythonFiles);
    }
}
