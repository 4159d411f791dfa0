package org.compilebroker.client.cli;

import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.compilebroker.client.cache.FolderUsers;
import org.compilebroker.client.fetch.FetchContext;
import org.compilebroker.client.fetch.Policy;
import org.compilebroker.client.node.DiskSpace;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.node.LocalRoot;
import org.compilebroker.client.node.Log;
import org.compilebroker.client.node.NodeClock;
import org.compilebroker.client.node.Processes;
import org.compilebroker.client.project.Project;
import org.compilebroker.client.protocol.Claimant;
import org.compilebroker.client.protocol.Connection;
import org.compilebroker.client.recipe.Recipe;
import org.compilebroker.client.recipe.RecipeException;
import org.compilebroker.client.recipe.RecipeFinder;
import org.compilebroker.client.recipe.RecipeParser;
import org.compilebroker.client.recipe.Tilde;
import org.compilebroker.client.remote.RemoteBroker;
import org.compilebroker.client.runtime.Part;
import org.compilebroker.client.runtime.RuntimeKind;
import org.compilebroker.client.runtime.Toolchain;
import org.compilebroker.client.scheduler.Job;
import org.compilebroker.client.scheduler.Resources;
import org.compilebroker.client.scheduler.Scheduler;
import org.compilebroker.client.scheduler.Submitters;
import org.compilebroker.client.scheduler.condor.Condor;
import org.compilebroker.client.scheduler.flux.Flux;
import org.compilebroker.client.scheduler.gridengine.GridEngine;
import org.compilebroker.client.scheduler.lsf.Lsf;
import org.compilebroker.client.scheduler.pbs.Pbs;
import org.compilebroker.client.scheduler.slurm.Slurm;
import org.compilebroker.key.Digest;
import org.compilebroker.probe.Limits;
import org.compilebroker.probe.Probe;
import org.jspecify.annotations.Nullable;

/** What one command works with. The schedulers are listed here, and nowhere else. */
final class Invocation implements AutoCloseable {
    private final Launcher launcher;
    private final Environment environment;
    private final PrintStream out;
    private final Log log;
    private final NodeClock clock;
    private final Runtimes runtimes;
    private final List<Scheduler> schedulers;
    private final Job job;
    private @Nullable RemoteBroker broker;
    private boolean hasNamedMistakes;

    Invocation(Launcher launcher, Environment environment, PrintStream out, Log log, NodeClock clock) {
        this.clock = clock;
        this.launcher = launcher;
        this.environment = environment;
        this.out = out;
        this.log = log;
        this.runtimes = new Runtimes(launcher.lib(), environment);
        this.schedulers = List.of(new Condor(), new Flux(), new Slurm(), new Pbs(), new Lsf(), new GridEngine());
        this.job = Job.current(schedulers, environment.unnoted());
    }

    Launcher launcher() {
        return launcher;
    }

    Environment environment() {
        return environment;
    }

    Log log() {
        return log;
    }

    NodeClock clock() {
        return clock;
    }

    LocalRoot root() {
        return launcher.root(clock);
    }

    void say(String message) {
        log.say(message);
    }

    void handOver(Verdict verdict) {
        launcher.handOver(verdict, environment);
    }

    /** Prints a result, in one write. */
    void print(Object result) {
        log.endProgress();
        out.print(result + "\n");
        out.flush();
    }

    Path resolve(String path) {
        return environment.workingDirectory().resolve(Tilde.expand(path, environment::get));
    }

    String node() {
        return job.node().isEmpty() ? Processes.hostName() : job.node();
    }

    Job job() {
        return job;
    }

    /** The one that takes any command comes last. */
    List<RuntimeKind> runtimes() {
        return runtimes.all();
    }

    /** Every value that a recipe's {@code runtime} may have. */
    List<String> runtimeNames() {
        return runtimes.names();
    }

    List<String> triggerModules() {
        return runtimes.triggerModules();
    }

    /** For {@code doctor}, which names them itself. */
    List<RecipeException> takeMistakesInDescriptions() {
        hasNamedMistakes = true;
        return runtimes.mistakes();
    }

    Submitters submitters() {
        return new Submitters(schedulers, environment);
    }

    Resources resources() {
        return Resources.current(schedulers, environment, Limits.ofThisProcess());
    }

    /** Where a command takes the digests of sources and software from. */
    enum Digests {
        AS_THE_FILES_ARE_NOW,
        OF_ENV_IF_THEY_APPLY
    }

    Project project(Recipe recipe, List<String> command, Digests digests) throws IOException {
        RuntimeKind runtime = runtimeOf(recipe, command);
        return project(recipe, runtime, runtime.toolchainFor(recipe, command, environment), digests);
    }

    Project project(Recipe recipe, RuntimeKind runtime, Toolchain toolchain, Digests digests) throws IOException {
        Part.stagedBy(recipe); // A mistake in it is refused by every command.
        if (!hasNamedMistakes && launcher.agentsCache().isEmpty()) {
            hasNamedMistakes = true;
            runtimes.mistakes()
                    .forEach(mistake -> say("a compiler's description is not used: " + mistake.getMessage()));
        }
        String jobId = digests == Digests.OF_ENV_IF_THEY_APPLY ? job.id() : "";
        return Project.of(recipe, runtime, toolchain, jobId, environment, root());
    }

    Recipe recipe(Arguments arguments) throws IOException {
        return recipeIn(environment.workingDirectory(), arguments);
    }

    Recipe recipeIn(Path folder, Arguments arguments) throws IOException {
        Path here = folder.toRealPath();
        Optional<String> named = arguments.text("--recipe");
        Optional<Path> file = named.isPresent()
                ? Optional.of(here.resolve(Tilde.expand(named.get(), environment::get)))
                : RecipeFinder.find(here, launcher.uid());
        return (file.isPresent() ? RecipeParser.parse(file.get()) : Recipe.blank(here)).with(arguments.overrides());
    }

    RuntimeKind runtimeOf(Recipe recipe, List<String> command) throws RecipeException {
        return runtimes.of(recipe, command);
    }

    /** Empty if the recipe names none, and no word of the command is an interpreter. */
    Optional<RuntimeKind> knownRuntimeOf(Recipe recipe, List<String> command) throws RecipeException {
        return runtimes.find(recipe, command);
    }

    /** Tells the user which of their variables are not kept. */
    void sayWhatIsOverridden(Toolchain.Exports exports) {
        List<String> variables = exports.overridden();
        if (!variables.isEmpty()) {
            log.say("your " + String.join(", ", variables) + " is replaced, so that the compiled code can be shared.\n"
                    + "Unset it. To keep it, leave its runtime out of the recipe's 'runtime'.");
        }
    }

    /**
     * If the broker is sure to be asked, has another thread load what a fetch needs while this one looks at the project.
     * TLS takes longest, but comes last because a program can start without it.
     */
    void expectToFetch(RuntimeKind runtime) throws IOException {
        if (runtime.isMergeable() || root().folderNames().isEmpty()) {
            broker().dialAhead(() -> {
                Digest.of("");
                Probe.load();
            });
        }
    }

    FetchContext fetchContext(Policy policy) {
        DiskSpace space = new DiskSpace(root(), () -> resources().jobMemoryBytes());
        return new FetchContext(broker(), policy, root(), space, folderUsers(), environment, log);
    }

    FolderUsers folderUsers() {
        return new FolderUsers(schedulers, job, launcher.starter(), launcher.command(), environment);
    }

    RemoteBroker broker() {
        if (broker == null) {
            String id = randomId();
            broker = new RemoteBroker(
                    connectionFiles(), new Claimant(id, node(), job.id(), job.step()), log::say, clock);
        }
        return broker;
    }

    /** SecureRandom would read the same device, after 10 ms of loading its provider. */
    private static String randomId() {
        try (DataInputStream random = new DataInputStream(new FileInputStream("/dev/urandom"))) {
            return Long.toHexString(random.readLong());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private List<Path> connectionFiles() {
        Optional<String> named = environment.get(Connection.VARIABLE);
        if (named.isPresent()) {
            return List.of(resolve(named.get()));
        }
        Path home = resolve(environment.get("HOME").orElse(System.getProperty("user.home")));
        return List.of(Connection.defaultFile(home), Connection.SITE_FILE);
    }

    @Override
    public void close() {
        log.endProgress();
        if (broker != null) {
            broker.close();
        }
    }
}
