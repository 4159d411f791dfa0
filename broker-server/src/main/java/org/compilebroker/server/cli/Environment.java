package org.compilebroker.server.cli;

import java.nio.file.Path;
import java.util.Optional;

/** Paths that come from variables. */
final class Environment {
    private Environment() {}

    /** Empty if the variable is unset or empty. */
    static Optional<Path> path(String variable) {
        return Optional.ofNullable(System.getenv(variable))
                .filter(value -> !value.isEmpty())
                .map(value -> Path.of(value).toAbsolutePath());
    }

    /** Java's {@code user.home} comes from the password database, which ignores what a user or a site has set. */
    static Path home(String alternative) throws CommandException {
        return path("HOME")
                .orElseThrow(() -> CommandException.badUsage("HOME is not set.\nSet it, or " + alternative + "."));
    }
}
