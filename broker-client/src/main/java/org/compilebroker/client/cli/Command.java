package org.compilebroker.client.cli;

import java.io.IOException;
import picocli.CommandLine.Model.CommandSpec;

/** Options are declared in code, and for the chosen command alone: annotations would add 140 ms to every start. */
interface Command {
    void declare(CommandSpec spec);

    /** Returns the exit status. */
    int execute(Arguments arguments, Invocation invocation) throws IOException;
}
