package org.compilebroker.client.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.compilebroker.client.cli.Verdict.Role;
import org.compilebroker.client.fetch.Fetched;
import org.compilebroker.client.fetch.Fetched.Sharing;
import org.compilebroker.client.fetch.Outcome;
import org.compilebroker.client.fetch.Policy;
import org.compilebroker.client.fetch.ProjectFetcher;
import org.compilebroker.client.fetch.StepGeneration;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.node.Log;
import org.compilebroker.client.project.CompiledCode;
import org.compilebroker.client.project.Project;
import org.compilebroker.client.runtime.Identity.Trait;
import org.compilebroker.client.runtime.Launch;
import org.compilebroker.client.runtime.PendingFetch;
import org.compilebroker.client.runtime.RuntimeKind;
import org.compilebroker.client.runtime.Toolchain;

/** Makes the cache ready for one program, and hands the launcher its verdict. */
final class Run {
    interface Amendment {
        void applyTo(Map<String, String> exports, Project project) throws IOException;
    }

    private final Invocation invocation;
    private final Launcher launcher;
    private final ProjectFetcher fetcher;
    private final CompiledCode code;
    private final Amendment amendment;
    private final long startNanos;

    private Run(Invocation invocation, Policy policy, Project project, long startNanos, Amendment amendment)
            throws IOException {
        this.invocation = invocation;
        this.launcher = invocation.launcher();
        this.fetcher = new ProjectFetcher(invocation.fetchContext(policy));
        this.code = fetcher.stage(project);
        this.amendment = amendment;
        this.startNanos = startNanos;
    }

    static int prepare(Invocation invocation, Policy policy, Project project, long startNanos, Amendment amendment)
            throws IOException {
        new Run(invocation, policy, project, startNanos, amendment).prepare();
        invocation.root().forgetOldSteps();
        return ExitStatus.DONE;
    }

    static void refuse(Optional<String> obstacle) throws IOException {
        if (obstacle.isPresent()) {
            throw new IOException(obstacle.get() + ".");
        }
    }

    static int plainly(Invocation invocation, RuntimeKind runtime, Exception cause) {
        String reason = cause instanceof IOException failure ? Log.reasonOf(failure) : cause.getMessage() + ".";
        invocation.say(reason + "\nThe command runs without the cache, and nothing is shared.");
        Map<String, String> exports =
                runtime.exportsWithoutACache(invocation.launcher().run(), invocation.environment());
        invocation.handOver(Verdict.exec(exports, invocation.launcher().commandAt()));
        return ExitStatus.DONE;
    }

    private void prepare() throws IOException {
        ProjectFetcher.ForProgram fetch = fetcher.forProgram(code);
        Optional<CacheFolder> early = mayStartEarly() ? fetch.settle() : Optional.empty();
        if (early.isPresent()) {
            startAndFetch(early.get(), fetch);
        } else {
            fetchAndStart(fetch);
        }
    }

    /** A recipe's own build may make what the program reads by itself. */
    private boolean mayStartEarly() throws IOException {
        Project project = code.project();
        return project.build().isEmpty()
                && !fetcher.context().policy().strict()
                && generation().isEmpty()
                && project.toolchain().awaitsTheFetch(code.staging());
    }

    private Optional<StepGeneration> generation() {
        return code.project().toolchain().compilesCollectively()
                ? launcher.stepGeneration(invocation.job(), invocation.environment())
                : Optional.empty();
    }

    private void startAndFetch(CacheFolder folder, ProjectFetcher.ForProgram fetch) throws IOException {
        try (PendingFetch pending = PendingFetch.begin(launcher.run())) {
            beginTheReport();
            invocation.handOver(
                    verdict(Role.SUPERVISE, folder, Map.of(), code.project().inspected(code.staging())));
            launcher.release();
            Fetched fetched = fetch.fetch();
            Summary summary = announce(fetched);
            if (fetched.sharing() != Sharing.NONE) {
                prepareToShare(fetched);
            }
            launcher.replaceEvidence(summary.evidence());
            pending.succeed();
        }
    }

    private void fetchAndStart(ProjectFetcher.ForProgram fetch) throws IOException {
        Fetched fetched = fetch.fetch();
        Summary summary = announce(fetched);
        if (fetcher.context().policy().strict() && fetched.outcome() == Outcome.MISS) {
            throw new UsageException("with --strict, a miss does not run the command.", "Run it once without.");
        }
        Optional<StepGeneration> generation = generation();
        Map<String, String> ofTheStep =
                generation.isPresent() ? generation.get().join(code, fetcher.context(), fetched) : Map.of();
        boolean shares = fetched.sharing() != Sharing.NONE;
        Verdict verdict = verdict(shares ? Role.SUPERVISE : Role.EXEC, fetched.folder(), ofTheStep, summary.evidence());
        if (shares) {
            beginTheReport();
            prepareToShare(fetched);
        }
        invocation.handOver(verdict);
    }

    private Summary announce(Fetched fetched) {
        Summary summary = new Summary(code, fetched, invocation.clock().since(startNanos));
        invocation.say(summary.line(invocation.node(), code.isMergeable()));
        return summary;
    }

    private Verdict verdict(
            Role role, CacheFolder cache, Map<String, String> ofTheStep, Optional<Map<Path, FileTime>> evidence)
            throws IOException {
        Project project = code.project();
        Toolchain.Exports own = project.exports(cache.folder(), code.staging(), Optional.of(launcher.run()));
        invocation.sayWhatIsOverridden(own);
        Launch launch = project.toolchain().launch(cache.folder(), code.staging());
        Map<String, String> exports = own.variables();
        exports.putAll(launch.exports());
        exports.putAll(ofTheStep);
        if (!code.staging().trees().isEmpty()) {
            // It shows which copies a process uses, so that they are not deleted under it.
            exports.put("COMPILE_BROKER_STAGED", code.staging().trees().values().toString());
        }
        amendment.applyTo(exports, project);
        return new Verdict(
                role,
                ExitStatus.DONE,
                "",
                exports,
                launcher.commandAt() + launch.replaced(),
                launch.head(),
                launcher.commandAt() + project.toolchain().identity().commandWords(),
                fetcher.foldersOf(cache),
                evidence);
    }

    private void beginTheReport() throws IOException {
        String node = "node " + invocation.node();
        launcher.run().report(code.has(Trait.HAS_THE_HOOK) ? List.of(node) : List.of(node, "hook"));
    }

    private void prepareToShare(Fetched fetched) throws IOException {
        List<String> lines = new ArrayList<>();
        if (fetched.sharing() == Sharing.CREATES) {
            lines.add("miss");
        }
        Path cache = fetched.folder().cache();
        if (code.collector().awaitsPacking(cache)) {
            lines.add("unpacked");
        }
        for (Path folder : code.collector().foldersToWatch(cache)) {
            lines.add("watch " + cache.relativize(folder));
        }
        launcher.run().report(lines);
        new AgentScript(launcher, invocation.environment()).write(fetched.folder(), invocation.root());
    }
}
