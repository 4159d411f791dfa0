package org.compilebroker.server.cli;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.compilebroker.client.protocol.Address;
import org.compilebroker.server.lease.LeaseTerms;
import picocli.CommandLine.Option;

/** The options of the commands that bring a broker up. */
final class ServeOptions {
    private static final Duration SHORTEST = Duration.ofMillis(100);
    private static final String LISTEN = "--listen";
    private static final String ADMIN_LISTEN = "--admin-listen";
    private static final String LEASE_TTL = "--lease-ttl";
    private static final String MAX_HOLD = "--max-hold";

    @Option(
            names = LISTEN,
            paramLabel = "HOST:PORT",
            description =
                    "Where clients connect. Default: all interfaces and a free port, which is kept for the next start.")
    private Address listen = new Address("0.0.0.0", 0);

    @Option(
            names = ADMIN_LISTEN,
            paramLabel = "HOST:PORT",
            description =
                    "The admin listener: plain HTTP on loopback, TLS elsewhere. Default: loopback and a free port.")
    private Address adminListen = new Address("127.0.0.1", 0);

    @Option(
            names = LEASE_TTL,
            paramLabel = "DURATION",
            description = "How long a lease outlives its holder's last heartbeat. Default: 15s.")
    private Duration leaseTtl = Duration.ofSeconds(15);

    @Option(
            names = MAX_HOLD,
            paramLabel = "DURATION",
            description = "How long one node may keep others waiting for its build. Default: 2h.")
    private Duration maxHold = Duration.ofHours(2);

    /** Everything that can be checked without touching the disk. */
    Settings settings(DataFolder data) throws CommandException {
        return new Settings(
                data,
                ConnectionFile.fromEnvironment(),
                Binding.resolve(LISTEN, listen),
                Binding.resolve(ADMIN_LISTEN, adminListen),
                new LeaseTerms(longEnough(LEASE_TTL, leaseTtl), longEnough(MAX_HOLD, maxHold)));
    }

    private static Duration longEnough(String option, Duration value) throws CommandException {
        if (value.compareTo(SHORTEST) < 0) {
            throw CommandException.badUsage(option + " is too short for any build.\nGive it 100ms or more.");
        }
        return value;
    }

    List<String> toArguments() {
        return List.of(
                LISTEN,
                listen.toString(),
                ADMIN_LISTEN,
                adminListen.toString(),
                LEASE_TTL,
                spelt(leaseTtl),
                MAX_HOLD,
                spelt(maxHold));
    }

    private static String spelt(Duration duration) {
        return String.format(
                Locale.ROOT,
                "%dh%dm%d.%03ds",
                duration.toHours(),
                duration.toMinutesPart(),
                duration.toSecondsPart(),
                duration.toMillisPart());
    }
}
