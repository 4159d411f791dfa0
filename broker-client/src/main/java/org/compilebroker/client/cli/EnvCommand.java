package org.compilebroker.client.cli;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.compilebroker.client.protocol.JsonObject;
import picocli.CommandLine.Model.CommandSpec;

/** Looks at nothing that differs between nodes, so its output is right on all of them. */
final class EnvCommand implements Command {
    @Override
    public void declare(CommandSpec spec) {
        Arguments.declareRecipe(spec);
        Arguments.declareText(spec, "--shell", "SHELL", "sh, tcsh or fish. Default: sh, which suits bash and zsh too.");
        Arguments.declareJson(spec);
    }

    @Override
    public int execute(Arguments arguments, Invocation invocation) throws IOException {
        Shell shell = Shell.named(arguments.text("--shell").orElse("sh"));
        Map<String, String> exports =
                new TreeMap<>(invocation.project(arguments).jobExports());
        List<String> lines = new ArrayList<>();
        exports.forEach((name, value) -> lines.add(shell.export(name, value)));
        invocation.print(arguments.wantsJson() ? JsonObject.ofTexts(exports) : String.join("\n", lines));
        return ExitStatus.DONE;
    }
}
