package org.compilebroker.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The system calls with a path that one rank made, as strace saw them: the client's, then the program's. */
record PathCalls(List<String> client, List<String> program) {
    static final String STRACE = "strace -f -qq --seccomp-bpf -y -e trace=%file -o";

    /** Their first text is no path, or is relative to a folder that the trace does not show. */
    private static final String NO_PATH_FIRST = "\\d+ +(getcwd\\(|symlink\\(|(mkdir|chdir)\\(\"[^/]).*";

    private static final Pattern PATH = Pattern.compile("^\\d+ +\\w+\\((?:(?:AT_FDCWD|\\d+)<([^>]*)>, )?\"([^\"]+)\"");

    /** @param program the end of the path that it is executed by */
    static PathCalls into(List<Path> folders, Path trace, Path workingDirectory, String program) throws IOException {
        List<String> calls = Files.readAllLines(trace, ISO_8859_1);
        int start = calls.size() - 1;
        while (!calls.get(start).matches("\\d+ +execve\\(\"[^\"]*" + program + "\".*")) {
            start--;
        }
        return new PathCalls(
                into(folders, calls.subList(0, start), workingDirectory),
                into(folders, calls.subList(start, calls.size()), workingDirectory));
    }

    private static List<String> into(List<Path> folders, List<String> calls, Path workingDirectory) {
        return calls.stream()
                .filter(call -> {
                    Matcher path = PATH.matcher(call);
                    if (!path.find() || call.matches(NO_PATH_FIRST)) {
                        return false;
                    }
                    Path from = path.group(1) == null ? workingDirectory : Path.of(path.group(1));
                    return folders.stream().anyMatch(from.resolve(path.group(2))::startsWith);
                })
                .toList();
    }
}
