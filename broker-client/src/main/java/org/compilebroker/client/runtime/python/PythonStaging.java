package org.compilebroker.client.runtime.python;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.runtime.Launch;
import org.compilebroker.client.runtime.Part;
import org.compilebroker.client.runtime.Staging;

/** Starts the staged copies of a Python and its project. Python finds its prefix from its own place. */
record PythonStaging(PythonInstallation installation) {
    /** @param pythonPath as it would be with nothing staged */
    Launch launch(Staging staging, Optional<PythonCommand> command, List<String> pythonPath, Path project) {
        Environment environment = installation.environment();
        Path here = environment.workingDirectory();
        Map<String, String> exports = new HashMap<>();
        List<String> imports = staging.relocate(pythonPath, here);
        Optional<Path> python = staging.tree(Part.RUNTIME)
                .map(tree -> tree.resolve(staging.notes().getOrDefault(PythonInstallation.PYTHON, "")));
        if (python.isPresent()) {
            exports.putAll(Launch.searchPaths(python.get().resolveSibling(".").normalize(), staging, environment));
            environment
                    .get("PYTHONHOME")
                    .flatMap(home -> staging.copyOf(here.resolve(home)))
                    .ifPresent(home -> exports.put("PYTHONHOME", home.toString()));
        }
        List<String> head = new ArrayList<>(command.map(PythonCommand::words).orElse(List.of()));
        int replaced = head.size();
        boolean runsTheCopy = false;
        if (command.isPresent()) {
            Optional<Path> script = command.get().script().map(here::resolve).flatMap(staging::copyOf);
            script.ifPresent(copy -> head.set(replaced - 1, copy.toString()));
            if (python.isPresent() && isTheInterpreter(command.get().program())) {
                head.set(command.get().programAt(), python.get().toString());
            }
            Optional<Path> stagedHere = staging.copyOf(here);
            // -m and -c put the working directory first on the search path, and only -P keeps it off.
            boolean importsFromHere =
                    command.get().script().isEmpty() && stagedHere.isPresent() && installation.hasSafePath(staging);
            if (importsFromHere) {
                head.add(command.get().programAt() + 1, "-P");
                imports.add(1, stagedHere.get().toString());
            }
            runsTheCopy = script.isPresent() || importsFromHere;
        }
        exports.put("PYTHONPATH", String.join(":", imports));
        if (runsTheCopy) {
            staging.copyOf(project).ifPresent(copy -> exports.put(Hook.PROJECT_VARIABLE, copy.toString()));
        }
        return new Launch(head, replaced, exports);
    }

    private boolean isTheInterpreter(String word) {
        Environment environment = installation.environment();
        return environment
                .which(word, environment.workingDirectory())
                .equals(Optional.of(installation.interpreter().program()));
    }
}
