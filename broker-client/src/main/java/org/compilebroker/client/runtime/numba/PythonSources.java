package org.compilebroker.client.runtime.numba;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.compilebroker.key.Sources;

/** Finds a project's own Python files. One that is missed costs no correctness: the hook checks all that it loads. */
final class PythonSources {
    private PythonSources() {}

    static Sources under(Path folder) throws IOException {
        return Sources.find(folder, List.of("**/*.py"), PythonSources::isForeign);
    }

    /** Every file in the packages that {@code code} belongs to, as a package reads its data from beside itself. */
    static Sources packagesOf(Sources code, Path project) throws IOException {
        List<String> packages = code.files().stream()
                .filter(file -> file.endsWith("__init__.py") && !project.equals(file.getParent()))
                .map(file -> String.valueOf(file.getParent()))
                .toList();
        return Sources.find(project, packages, PythonSources::isForeign);
    }

    /** Hidden names, what cannot be read, and environments, whose packages are in the key by their versions. */
    static boolean isForeign(Path path) {
        String name = path.getFileName().toString();
        if (name.startsWith(".") || name.equals("site-packages") || name.equals("node_modules")) {
            return true;
        }
        if (!Files.isDirectory(path)) {
            return name.endsWith(".py") && !Files.isReadable(path);
        }
        return !Files.isReadable(path)
                || Files.exists(path.resolve("pyvenv.cfg"))
                || Files.exists(path.resolve("conda-meta"))
                || Files.exists(path.resolve("bin/broker-client"));
    }
}
