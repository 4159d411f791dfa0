package org.compilebroker.client.runtime.custom;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.recipe.Recipe;
import org.compilebroker.client.recipe.RecipeFinder;
import org.compilebroker.client.runtime.RuntimeKind;
import org.compilebroker.client.runtime.Toolchain;
import org.compilebroker.key.Sources;

/** Knows nothing about the compiler, so by default every file under the recipe is a source. */
public final class CustomRuntime implements RuntimeKind {
    @Override
    public String name() {
        return "custom";
    }

    @Override
    public boolean recognises(List<String> command) {
        return false;
    }

    @Override
    public boolean compilesOnDemand() {
        return false;
    }

    @Override
    public Toolchain toolchainFor(Recipe recipe, List<String> command, Environment environment) {
        return new AnyCompiler(recipe.folder());
    }

    private record AnyCompiler(Path folder) implements Toolchain {
        private static final String SCHEDULER_LOG = "slurm-[\\d_]+\\.out|.+\\.[oe]\\d+([.-]\\d+)?|_condor_std(out|err)";
        private static final List<String> NEVER_CODE =
                List.of(RecipeFinder.FILE_NAME, ".job.ad", ".machine.ad", ".update.ad", ".chirp.config", ".hg", ".svn");

        @Override
        public Sources defaultSources() throws IOException {
            Pattern schedulerLog = Pattern.compile(SCHEDULER_LOG);
            return Sources.find(folder, List.of("**"), path -> {
                String name = path.getFileName().toString();
                return NEVER_CODE.contains(name) || schedulerLog.matcher(name).matches();
            });
        }
    }
}
