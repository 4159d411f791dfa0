package org.compilebroker.client.runtime.python;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.node.Subprocess;
import org.compilebroker.client.runtime.Bundle;
import org.compilebroker.client.runtime.Launch;
import org.compilebroker.client.runtime.Part;
import org.compilebroker.client.runtime.Staging;

/** Copies a conda environment or a venv, and starts the copy. Python finds its prefix from its own place. */
record PythonStaging(Interpreter interpreter, Environment environment) {
    private static final String ENV = "env";
    private static final String BASE = "base";
    private static final String PYTHON = "python";
    private static final String HAS_SAFE_PATH = "has -P";
    private static final String ANSWER = "compile-broker\t";
    private static final String QUESTION =
            "import sys; print('\\n" + ANSWER + "' + '\t'.join([sys.executable, sys.prefix,"
                    + " sys.base_prefix, getattr(sys, '_base_executable', ''), str(sys.version_info >= (3, 11))]))";

    Bundle bundle() throws IOException {
        String[] answer = ask();
        Path prefix = Path.of(answer[2]).toRealPath();
        Path base = Path.of(answer[3]).toRealPath();
        String python = ENV + "/bin/" + Path.of(answer[1]).getFileName();
        Bundle.refuseTheSystems(prefix);
        Bundle bundle =
                new Bundle(path -> path.toString().contains("/__pycache__") ? Bundle.Mark.NONE : Bundle.Mark.STAT);
        addPrefix(bundle, ENV, prefix);
        if (!base.equals(prefix) && !Bundle.isTheSystems(base)) {
            addPrefix(bundle, BASE, base);
            // With no 'home', a venv's Python follows its own symlink, which leads to the staged base.
            String config = Files.readString(prefix.resolve("pyvenv.cfg")).replaceAll("(?im)^home\\s*=.*\\R?", "");
            bundle.put(ENV + "/pyvenv.cfg", new Bundle.Item.Text(config));
            if (!Files.isSymbolicLink(Path.of(answer[1]))) {
                String real = BASE + "/" + base.relativize(Path.of(answer[4]).toRealPath());
                bundle.put(python, new Bundle.Item.Link(Bundle.relative(python, real)));
            }
        }
        bundle.note(PYTHON, python);
        bundle.note(HAS_SAFE_PATH, answer[5].strip());
        return bundle;
    }

    private static void addPrefix(Bundle bundle, String name, Path prefix) throws IOException {
        List<Path> condasOwn = List.of(prefix.resolve("pkgs"), prefix.resolve("envs"));
        bundle.addOrigin(name, prefix);
        bundle.addTree(name, prefix, path -> !condasOwn.contains(path));
    }

    private String[] ask() throws IOException {
        List<String> words = List.of(interpreter.program().toString(), "-c", QUESTION);
        String output = Subprocess.query(environment.process(words, environment.workingDirectory()))
                .output();
        for (String line : output.split("\n", -1)) {
            String[] cells = line.split("\t", -1);
            if (line.startsWith(ANSWER) && cells.length == 6) {
                return cells;
            }
        }
        throw new IOException(interpreter.program() + " does not say where it is. It printed: " + output);
    }

    /** @param pythonPath as it would be with nothing staged */
    Launch launch(Staging staging, Optional<PythonCommand> command, List<String> pythonPath, Path project) {
        Path here = environment.workingDirectory();
        Map<String, String> exports = new HashMap<>();
        List<String> imports = staging.relocate(pythonPath, here);
        Optional<Path> python = staging.tree(Part.RUNTIME)
                .map(tree -> tree.resolve(staging.notes().getOrDefault(PYTHON, "")));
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
                    command.get().script().isEmpty() && stagedHere.isPresent() && hasSafePath(staging);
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
        return environment.which(word, environment.workingDirectory()).equals(Optional.of(interpreter.program()));
    }

    private boolean hasSafePath(Staging staging) {
        if (staging.notes().containsKey(HAS_SAFE_PATH)) {
            return Boolean.parseBoolean(staging.notes().get(HAS_SAFE_PATH));
        }
        try {
            return Boolean.parseBoolean(ask()[5].strip());
        } catch (IOException e) {
            return false;
        }
    }
}
