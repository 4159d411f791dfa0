package org.compilebroker.server.cli;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.compilebroker.client.protocol.Address;
import org.compilebroker.client.protocol.Units;
import org.compilebroker.probe.Mount;
import org.compilebroker.server.auth.MungeLogins;
import org.compilebroker.server.broker.Quotas;
import org.compilebroker.server.lease.LeaseTerms;
import org.compilebroker.server.store.Namespace;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The options of the commands that bring a broker up. If none is given, those of the last start apply. */
final class ServeOptions {
    static final String DEFAULTS = "--defaults";

    private static final Address ALL_INTERFACES = new Address("0.0.0.0", 0);
    private static final Address LOOPBACK = new Address("127.0.0.1", 0);
    private static final Duration SHORTEST = Duration.ofMillis(100);
    private static final String LISTEN = "--listen";
    private static final String ADMIN_LISTEN = "--admin-listen";
    private static final String PLAIN_CHUNKS = "--plain-chunks";
    private static final String SPOOL_SIZE = "--spool-size";
    private static final String LEASE_TTL = "--lease-ttl";
    private static final String MAX_HOLD = "--max-hold";
    private static final String MAX_SIZE = "--max-size";
    private static final String QUOTA = "--quota";
    private static final String MAX_AGE = "--max-age";
    private static final String SITE_NAMESPACE = "--site-namespace";
    private static final String MUNGE = "--munge";
    private static final String SITE_FILE = "--site-file";
    private static final String NO_LIMIT = "none";

    @Option(
            names = LISTEN,
            paramLabel = "HOST:PORT",
            description =
                    "Where clients connect. Default: all interfaces and a free port, which is kept for the next start.")
    private @Nullable Address listen;

    @Option(
            names = ADMIN_LISTEN,
            paramLabel = "HOST:PORT",
            description =
                    "The admin listener: plain HTTP on loopback, TLS elsewhere. Default: loopback and a free port.")
    private @Nullable Address adminListen;

    @Option(
            names = PLAIN_CHUNKS,
            paramLabel = "HOST:PORT",
            description =
                    "Also serve chunks in plain HTTP, which is faster and which a proxy can cache. Default: only TLS.")
    private @Nullable Address plainChunks;

    @Option(
            names = SPOOL_SIZE,
            paramLabel = "SIZE",
            description =
                    "With --plain-chunks: what copies of popular chunks may take in TMPDIR. Default: 1G, or 0 on a RAM disk.")
    private @Nullable String spoolSize;

    @Option(
            names = LEASE_TTL,
            paramLabel = "TIME",
            description = "How long a lease outlives its holder's last heartbeat. Default: 15s.")
    private @Nullable Duration leaseTtl;

    @Option(
            names = MAX_HOLD,
            paramLabel = "TIME",
            description = "How long one node may keep others waiting for its build. Default: 2h.")
    private @Nullable Duration maxHold;

    @Option(
            names = MAX_SIZE,
            paramLabel = "SIZE",
            description =
                    "What all artifacts may take before the least recently used are evicted, or none. Default: 20G.")
    private @Nullable String maxSize;

    @Option(names = QUOTA, paramLabel = "SIZE", description = "The same for each namespace. Default: none.")
    private @Nullable String quota;

    @Option(
            names = MAX_AGE,
            paramLabel = "TIME",
            description = "How long an artifact or an entry stays after its last use, as in 90d. Default: no limit.")
    private @Nullable String maxAge;

    @Option(
            names = SITE_NAMESPACE,
            paramLabel = "NAME",
            description = "A namespace whose code every user gets, and none can change. Default: none.")
    private @Nullable String siteNamespace;

    @Option(
            names = MUNGE,
            description = "Let every user of the cluster in without a token, each to a namespace uid-UID.")
    private boolean munge;

    @Option(
            names = SITE_FILE,
            paramLabel = "FILE",
            description =
                    "With --munge: where to write the connection file for all users, which has no token. Default: site-connection.json beside your own.")
    private @Nullable Path siteFile;

    @Option(names = DEFAULTS, description = "Use none of the last start's options.")
    private boolean defaults;

    boolean areGiven() {
        return !toArguments().isEmpty();
    }

    /** Those of the last start stand in if none is given, and the user is told so. */
    Settings settingsOrLast(DataFolder data) throws CommandException, IOException {
        List<String> kept = areGiven() ? List.of() : data.keptOptions();
        if (kept.isEmpty()) {
            return settings(data);
        }
        ServeOptions last = parse(kept, data);
        ServerMain.tell("using the options of the last start: " + String.join(" ", kept)
                + "\nTo change them, give `broker-server start` all that you want, or " + DEFAULTS + ".");
        last.listen = onThisHost(LISTEN, last.listen, ALL_INTERFACES);
        last.adminListen = onThisHost(ADMIN_LISTEN, last.adminListen, LOOPBACK);
        // Not on all interfaces, where a network that was meant to be left out could read them.
        if (last.plainChunks != null && isElsewhere(PLAIN_CHUNKS, last.plainChunks)) {
            last.plainChunks = null;
        }
        return last.settings(data, false);
    }

    static ServeOptions parse(List<String> options, DataFolder data) throws CommandException {
        ServeOptions last = new ServeOptions();
        try {
            ServerMain.parser(last).parseArgs(options.toArray(String[]::new));
        } catch (ParameterException e) {
            throw data.unusableOptions(e);
        }
        return last;
    }

    private static @Nullable Address onThisHost(String option, @Nullable Address last, Address usual) {
        return last != null && isElsewhere(option, last) ? new Address(usual.host(), last.port()) : last;
    }

    /** The last start may have been on another host. */
    private static boolean isElsewhere(String option, Address last) {
        boolean elsewhere = !ListenAddress.isOfThisHost(last);
        if (elsewhere) {
            ServerMain.tell(last.host() + " is not this host, so " + option + " has its default here.");
        }
        return elsewhere;
    }

    /** For the next start that is given none. */
    void keepIn(DataFolder data) throws IOException {
        if (areGiven()) {
            data.keepOptions(chosen());
        }
    }

    private List<String> chosen() {
        return toArguments().stream().filter(word -> !word.equals(DEFAULTS)).toList();
    }

    /** Everything that can be checked without touching the disk. */
    Settings settings(DataFolder data) throws CommandException {
        return settings(data, true);
    }

    private Settings settings(DataFolder data, boolean needsItsPorts) throws CommandException {
        ConnectionFile connectionFile = ConnectionFile.fromEnvironment();
        return new Settings(
                data,
                connectionFile,
                ListenAddress.resolve(LISTEN, requireNonNullElse(listen, ALL_INTERFACES), needsItsPorts),
                ListenAddress.resolve(ADMIN_LISTEN, requireNonNullElse(adminListen, LOOPBACK), needsItsPorts),
                plainChunks == null
                        ? Optional.empty()
                        : Optional.of(ListenAddress.resolve(PLAIN_CHUNKS, plainChunks, needsItsPorts)),
                spoolFolder(),
                spoolBytes(),
                new LeaseTerms(
                        longEnough(LEASE_TTL, requireNonNullElse(leaseTtl, Duration.ofSeconds(15))),
                        longEnough(MAX_HOLD, requireNonNullElse(maxHold, Duration.ofHours(2)))),
                limits(),
                siteNamespace(),
                siteFileBeside(connectionFile),
                chosen());
    }

    /** Not the data folder, which may be on a shared filesystem and under a quota. */
    private static Path spoolFolder() {
        String named = System.getenv().getOrDefault("TMPDIR", "");
        return Path.of(named.isEmpty() ? "/tmp" : named).toAbsolutePath();
    }

    private long spoolBytes() throws CommandException {
        try {
            return Units.parseBytes(requireNonNullElse(spoolSize, isOnARamDisk(spoolFolder()) ? "0" : "1G"));
        } catch (IllegalArgumentException e) {
            throw CommandException.badUsage(SPOOL_SIZE + ": " + e.getMessage() + ".\nFor no spool, write 0.");
        }
    }

    /** What is there counts against the broker's limit of memory. */
    private static boolean isOnARamDisk(Path folder) {
        try {
            return Mount.holding(folder).filter(Mount::isInMemory).isPresent();
        } catch (IOException e) {
            return false; // The spool says what is wrong with it.
        }
    }

    Quotas.Defaults limits() throws CommandException {
        return new Quotas.Defaults(
                limit(MAX_SIZE, requireNonNullElse(maxSize, "20G")),
                limit(QUOTA, requireNonNullElse(quota, NO_LIMIT)),
                maxAge());
    }

    private static long limit(String option, String text) throws CommandException {
        try {
            long bytes = text.equals(NO_LIMIT) ? Quotas.UNLIMITED : Units.parseBytes(text);
            if (bytes == 0) {
                throw new IllegalArgumentException("'" + text + "' leaves room for nothing");
            }
            return bytes;
        } catch (IllegalArgumentException e) {
            throw CommandException.badUsage(
                    option + ": " + e.getMessage() + ".\nFor no limit, write " + NO_LIMIT + ".");
        }
    }

    private Optional<Duration> maxAge() throws CommandException {
        if (maxAge == null || maxAge.equals(NO_LIMIT)) {
            return Optional.empty();
        }
        try {
            Duration age = Units.parseDuration(maxAge);
            // Less is more likely 6m that was meant as months.
            if (age.compareTo(Duration.ofHours(1)) < 0) {
                throw new IllegalArgumentException(
                        "'" + maxAge + "' is less than an hour, and would delete code that jobs still need");
            }
            return Optional.of(age);
        } catch (IllegalArgumentException e) {
            throw CommandException.badUsage(
                    MAX_AGE + ": " + e.getMessage() + ".\nWrite it as in 90d, or as " + NO_LIMIT + ".");
        }
    }

    Optional<Namespace> siteNamespace() throws CommandException {
        if (siteNamespace == null) {
            return Optional.empty();
        }
        Namespace site = CommonOptions.namespace(SITE_NAMESPACE, siteNamespace);
        if (site.equals(Namespace.OWNER) || MungeLogins.isAUsers(site)) {
            throw CommandException.badUsage(
                    SITE_NAMESPACE + ": " + site
                            + " holds a user's own code, which everyone would then read and run.\nChoose a name of its own, such as site.");
        }
        return Optional.of(site);
    }

    private Optional<ConnectionFile> siteFileBeside(ConnectionFile own) throws CommandException {
        if (siteFile == null) {
            Path beside = own.isTheSites() ? own.path() : own.path().resolveSibling("site-connection.json");
            return munge ? Optional.of(new ConnectionFile(beside)) : Optional.empty();
        }
        if (!munge) {
            throw CommandException.badUsage("a file without a token is of use only with MUNGE.\nAdd " + MUNGE
                    + ", or leave " + SITE_FILE + " out.");
        }
        return Optional.of(new ConnectionFile(siteFile.toAbsolutePath()));
    }

    private static Duration longEnough(String option, Duration value) throws CommandException {
        if (value.compareTo(SHORTEST) < 0) {
            throw CommandException.badUsage(option + " is too short for any build.\nGive it 100ms or more.");
        }
        return value;
    }

    /** Only those that were given. */
    List<String> toArguments() {
        return Stream.of(
                        spelt(LISTEN, listen),
                        spelt(ADMIN_LISTEN, adminListen),
                        spelt(PLAIN_CHUNKS, plainChunks),
                        spelt(SPOOL_SIZE, spoolSize),
                        spelt(LEASE_TTL, leaseTtl == null ? null : inSeconds(leaseTtl)),
                        spelt(MAX_HOLD, maxHold == null ? null : inSeconds(maxHold)),
                        spelt(MAX_SIZE, maxSize),
                        spelt(QUOTA, quota),
                        spelt(MAX_AGE, maxAge),
                        spelt(SITE_NAMESPACE, siteNamespace),
                        munge ? MUNGE : "",
                        spelt(SITE_FILE, siteFile == null ? null : siteFile.toAbsolutePath()),
                        defaults ? DEFAULTS : "")
                .filter(word -> !word.isEmpty())
                .toList();
    }

    private static String spelt(String option, @Nullable Object value) {
        return value == null ? "" : option + "=" + value;
    }

    private static String inSeconds(Duration duration) {
        return BigDecimal.valueOf(duration.toMillis(), 3).stripTrailingZeros().toPlainString() + "s";
    }
}
