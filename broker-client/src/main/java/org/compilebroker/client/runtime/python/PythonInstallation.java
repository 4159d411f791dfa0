package org.compilebroker.client.runtime.python;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.compilebroker.client.artifact.Tree;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.node.Subprocess;
import org.compilebroker.client.runtime.Bundle;
import org.compilebroker.client.runtime.SparseRuntime;
import org.compilebroker.client.runtime.Staging;

/**
 * A conda environment, or a venv and its base, as something to stage.
 *
 * @param byteCodeScript compiles the sources of a copy
 */
record PythonInstallation(Interpreter interpreter, Environment environment, Path byteCodeScript)
        implements SparseRuntime {
    /** The note that holds the interpreter's name in the copy. */
    static final String PYTHON = "python";

    private static final String ENV = "env";
    private static final String BASE = "base";
    private static final String HAS_SAFE_PATH = "has -P";
    private static final String BYTE_CODE = "__pycache__";

    /** No folder in a package that is used may be a link, since {@code os.walk} would pass over it. */
    private static final Pattern PACKAGE = Pattern.compile("(.*?/site-packages/[^/]+(?<!-info))(/.*)?");

    private static final Duration COMPILE_TIMEOUT = Duration.ofMinutes(10);
    private static final String ANSWER = "compile-broker\t";
    private static final String QUESTION =
            "import sys; print('\\n" + ANSWER + "' + '\\t'.join([sys.executable, sys.prefix,"
                    + " sys.base_prefix, getattr(sys, '_base_executable', ''), str(sys.version_info >= (3, 11))]))";

    private record Layout(Path executable, Path prefix, Path base, Path baseExecutable, boolean hasSafePath) {
        /** The folders that are staged, by their names in the copy. */
        Map<String, Path> origins() {
            return base.equals(prefix) || Bundle.isTheSystems(base)
                    ? Map.of(ENV, prefix)
                    : new TreeMap<>(Map.of(ENV, prefix, BASE, base));
        }

        /** Of a path with no symlink in it. A venv may lie inside its base. */
        Optional<String> nameOf(Path real) {
            String origin = real.startsWith(prefix) ? ENV : BASE;
            return Optional.ofNullable(origins().get(origin))
                    .filter(real::startsWith)
                    .map(folder ->
                            Path.of(origin).resolve(folder.relativize(real)).toString());
        }

        Optional<Path> originalOf(String name) {
            String[] parts = name.split("/", 2);
            return Optional.ofNullable(origins().get(parts[0]))
                    .map(origin -> origin.resolve(parts.length > 1 ? parts[1] : ""));
        }
    }

    @Override
    public String place() {
        return interpreter.identity();
    }

    @Override
    public Set<String> namesFor(Set<String> opened) throws IOException {
        Layout layout = ask();
        Set<String> names = new TreeSet<>();
        Set<Path> packages = new HashSet<>();
        for (String name : opened) {
            Optional<Path> original = layout.originalOf(name).filter(path -> Files.exists(path, NOFOLLOW_LINKS));
            original.ifPresent(path -> names.add(name));
            if (original.isPresent() && Files.exists(original.get())) {
                layout.nameOf(original.get().toRealPath()).ifPresent(names::add);
            }
        }
        for (String name : names) {
            Matcher inAPackage = PACKAGE.matcher(name);
            if (inAPackage.matches()) {
                addFolders(layout.originalOf(inAPackage.group(1)).orElseThrow(), packages);
            }
        }
        packages.forEach(folder -> layout.nameOf(folder).ifPresent(names::add));
        return names;
    }

    private static void addFolders(Path folder, Set<Path> found) throws IOException {
        if (Files.isDirectory(folder, NOFOLLOW_LINKS)
                && Files.isReadable(folder)
                && !folder.endsWith(BYTE_CODE)
                && found.add(folder)) {
            for (Path child : Tree.children(folder)) {
                addFolders(child, found);
            }
        }
    }

    @Override
    public Bundle bundle(Set<String> used) throws IOException {
        Layout layout = ask();
        Bundle.refuseTheSystems(layout.prefix());
        String python = ENV + "/bin/" + layout.executable().getFileName();
        Set<String> names = new TreeSet<>(used);
        names.add(python);
        layout.nameOf(layout.executable().toRealPath()).ifPresent(names::add);
        layout.nameOf(layout.baseExecutable().toRealPath()).ifPresent(names::add);

        // The copy has byte code of its own, and must not write to the original's.
        Bundle bundle = new Bundle(path -> path.endsWith(BYTE_CODE) ? Bundle.Mark.NONE : Bundle.Mark.STAT);
        StringBuilder forTheHook = new StringBuilder();
        for (Map.Entry<String, Path> origin : layout.origins().entrySet()) {
            bundle.addSparsely(origin.getKey(), origin.getValue(), names);
            forTheHook.append(origin.getKey() + "\t" + origin.getValue() + "\n");
        }
        bundle.put("used", new Bundle.Item.Text(forTheHook + String.join("\n", names)));
        if (layout.origins().containsKey(BASE)) {
            leadToTheStagedBase(bundle, python, layout);
        }
        bundle.note(PYTHON, python);
        bundle.note(HAS_SAFE_PATH, String.valueOf(layout.hasSafePath()));
        bundle.note(
                "-O",
                optimisation().toString() + environment.get("PYTHONOPTIMIZE").orElse(""));
        bundle.keepFoldersIn(PACKAGE.asMatchPredicate());
        bundle.finishWith(this::compile);
        return bundle;
    }

    /** With no {@code home}, a venv's Python follows its own symlink. */
    private static void leadToTheStagedBase(Bundle bundle, String python, Layout layout) throws IOException {
        String config = Files.readString(layout.prefix().resolve("pyvenv.cfg")).replaceAll("(?im)^home\\s*=.*\\R?", "");
        bundle.put(ENV + "/pyvenv.cfg", new Bundle.Item.Text(config));
        Optional<String> ofTheBase = layout.nameOf(layout.baseExecutable().toRealPath());
        if (!Files.isSymbolicLink(layout.executable()) && ofTheBase.isPresent()) {
            bundle.put(python, new Bundle.Item.Link(Bundle.relative(python, ofTheBase.get())));
        }
    }

    /** Anew, since the original's byte code may be absent or old. What fails here, a node compiles for itself. */
    private void compile(Path copy) throws IOException {
        List<String> words = new ArrayList<>(List.of(interpreter.program().toString(), "-S", "-B"));
        words.addAll(optimisation());
        words.addAll(List.of("-c", Files.readString(byteCodeScript)));
        ProcessBuilder python = environment.process(words, copy);
        python.environment().keySet().removeAll(List.of("PYTHONPATH", "PYTHONPYCACHEPREFIX"));
        Subprocess.query(python, COMPILE_TIMEOUT);
    }

    private List<String> optimisation() {
        return Collections.nCopies(interpreter.command().optimisation(), "-O");
    }

    boolean hasSafePath(Staging staging) {
        if (staging.notes().containsKey(HAS_SAFE_PATH)) {
            return Boolean.parseBoolean(staging.notes().get(HAS_SAFE_PATH));
        }
        try {
            return ask().hasSafePath();
        } catch (IOException e) {
            return false;
        }
    }

    private Layout ask() throws IOException {
        List<String> words = List.of(interpreter.program().toString(), "-c", QUESTION);
        String output = Subprocess.query(environment.process(words, environment.workingDirectory()))
                .output();
        for (String line : output.split("\n", -1)) {
            String[] cells = line.split("\t", -1);
            if (line.startsWith(ANSWER) && cells.length == 6) {
                return new Layout(
                        Path.of(cells[1]),
                        Path.of(cells[2]).toRealPath(),
                        Path.of(cells[3]).toRealPath(),
                        Path.of(cells[4].isEmpty() ? cells[1] : cells[4]),
                        Boolean.parseBoolean(cells[5].strip()));
            }
        }
        throw new IOException(interpreter.program() + " does not say where it is. It printed: " + output);
    }
}
