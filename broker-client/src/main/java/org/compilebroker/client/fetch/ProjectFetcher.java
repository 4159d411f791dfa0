package org.compilebroker.client.fetch;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.compilebroker.client.cache.BuildFailedException;
import org.compilebroker.client.cache.SizeLimit;
import org.compilebroker.client.cache.Trimmer;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.node.DiskSpace;
import org.compilebroker.client.node.Log;
import org.compilebroker.client.project.CompiledCode;
import org.compilebroker.client.project.Project;
import org.compilebroker.client.recipe.RecipeException;
import org.compilebroker.client.remote.BrokerException;
import org.compilebroker.client.runtime.Part;
import org.compilebroker.client.runtime.RunFolder;
import org.compilebroker.client.runtime.Staging;
import org.compilebroker.client.stage.StagedCopy;

/** Makes a node ready for a project: first what is staged, then the compiled code, whose key may depend on that. */
public final class ProjectFetcher {
    private final FetchContext context;
    private final List<CacheFolder> staged = new ArrayList<>();

    public ProjectFetcher(FetchContext context) {
        this.context = context;
    }

    public FetchContext context() {
        return context;
    }

    /** All that a program on {@code code} uses: its cache, and what was staged. */
    public List<CacheFolder> foldersOf(CacheFolder code) {
        List<CacheFolder> folders = new ArrayList<>(staged);
        folders.add(code);
        return folders;
    }

    /** Whatever goes wrong, the originals are still there to run from. */
    public CompiledCode stage(Project project) throws IOException {
        Map<Part, Path> trees = new EnumMap<>(Part.class);
        for (Part part : Part.stagedBy(project.recipe())) {
            try {
                if (context.root().isSubstitute()) {
                    throw new IOException("the local root that was meant for it cannot be used.");
                }
                Learner learner = new Learner(context);
                CacheFolder copy = fetch(project.copyOf(part, learner));
                trees.put(part, copy.cache());
                learner.learnFrom(new RunFolder(copy.folder()), project);
            } catch (RecipeException e) {
                throw e;
            } catch (IOException e) {
                String reason = e instanceof BrokerException ? "the broker is not to be had." : Log.reasonOf(e);
                context.log().say("the " + part.word() + " runs from its original place, because " + reason);
            }
        }
        return CompiledCode.of(
                project, Staging.read(trees, project.toolchain().identity().projectRoot()));
    }

    private CacheFolder fetch(StagedCopy copy) throws IOException {
        // Strict, because every node copying for itself would load the shared filesystem more than not staging does.
        Fetcher fetcher = new Fetcher(copy, context.strictly());
        try {
            fetcher.fetch();
        } catch (BrokerException e) {
            if (!fetcher.folder().state().isWhole()) {
                throw e;
            }
        }
        if (!fetcher.folder().state().isWhole()) {
            throw new IOException("it changed while it was being copied.");
        }
        staged.add(fetcher.folder());
        return fetcher.folder();
    }

    /** Throws for a broker that is absent only under a strict policy. */
    public Fetched fetch(CompiledCode code) throws IOException {
        Fetcher fetcher = new Fetcher(code, context);
        try {
            return fetchAndTrim(code, fetcher);
        } catch (DiskSpace.FullException e) {
            if (!code.project().runtime().runsWithoutACache()
                    || context.policy().strict()) {
                throw e;
            }
            context.log().say("warning: " + e.getMessage());
            return fetcher.withoutBuild();
        }
    }

    public ForProgram forProgram(CompiledCode code) throws IOException {
        return new ForProgram(code);
    }

    /** The fetch for a program that runs next, or has started already. */
    public final class ForProgram {
        private final CompiledCode code;
        private final Fetcher fetcher;

        private ForProgram(CompiledCode code) throws IOException {
            this.code = code;
            this.fetcher = new Fetcher(code, context);
        }

        /** The folder that {@link #fetch} will fill, if the program may start on it before that. */
        public Optional<CacheFolder> settle() throws IOException {
            return fetcher.settle() ? Optional.of(fetcher.folder()) : Optional.empty();
        }

        /** The program may be able to do without a failed build. */
        public Fetched fetch() throws IOException {
            try {
                return fetchAndTrim(code, fetcher);
            } catch (BuildFailedException e) {
                if (!code.project().runtime().runsWithoutACache()) {
                    throw e;
                }
                context.log().say(e.getMessage() + "\nThe command compiles for itself.");
                return fetcher.withoutBuild();
            }
        }
    }

    /** Old copies go only now, when all that this job needs is known. A failed build has left its files too. */
    private Fetched fetchAndTrim(CompiledCode code, Fetcher fetcher) throws IOException {
        boolean mayHaveCompiled = true;
        try {
            Fetched fetched = fetcher.fetch();
            if (fetched.outcome() == Outcome.BUILT) {
                new Learner(context).learnFrom(new RunFolder(fetched.folder().folder()), code.project());
            }
            mayHaveCompiled =
                    !List.of(Outcome.HIT, Outcome.WAITED, Outcome.LOCAL).contains(fetched.outcome());
            return fetched;
        } finally {
            context.space().keep(fetcher.folder());
            trim(mayHaveCompiled ? Optional.of(fetcher.folder().folder()) : Optional.empty());
        }
    }

    private void trim(Optional<Path> compiledIn) {
        try {
            new Trimmer(SizeLimit.of(context.root(), context.environment()), context.users())
                    .trim(context.space().taken(), compiledIn);
        } catch (IOException e) {
            context.log().say("warning: " + e.getMessage());
        }
    }
}
