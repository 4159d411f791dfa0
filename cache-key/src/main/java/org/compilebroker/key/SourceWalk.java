package org.compilebroker.key;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/** Matches patterns a segment at a time, so that only folders that can hold a match are listed. Follows symlinks. */
final class SourceWalk {
    private static final int MAX_NAMES = 500_000;
    private static final int MAX_PATTERN_CHARACTERS = 4096;
    /** A glob's time to match a name grows by a power with each. */
    private static final int MAX_STARS = 8;

    private static final Pattern LOCAL_ROOT = Pattern.compile("compile-broker-\\d+(\\.\\w{6})?");

    private final Path root;
    private final Predicate<Path> skipped;
    private final Map<Path, BasicFileAttributes> files = new HashMap<>();
    private final Map<Path, FileTime> folders = new HashMap<>();
    private final Set<Object> enclosingFolders = new HashSet<>();
    private int names;
    private int matches;

    SourceWalk(Path root, Predicate<Path> skipped) {
        this.root = root;
        this.skipped = skipped;
    }

    /** Returns false if the pattern matches no file. */
    boolean add(String pattern) throws IOException {
        int before = matches;
        try {
            visit(pattern.startsWith("/") ? Path.of("/") : root, segmentsOf(pattern));
        } catch (PatternSyntaxException | InvalidPathException e) {
            throw new Sources.PatternException(pattern, "is not a valid path or glob");
        }
        return matches > before;
    }

    private static List<String> segmentsOf(String pattern) throws IOException {
        if (pattern.length() > MAX_PATTERN_CHARACTERS) {
            throw new Sources.PatternException(
                    pattern.substring(0, 40) + "...", "is longer than " + MAX_PATTERN_CHARACTERS + " characters");
        }
        List<String> segments = new ArrayList<>();
        for (String segment : pattern.split("/", -1)) {
            String rest = segment;
            if (segment.startsWith("**")) {
                if (segments.isEmpty() || !segments.get(segments.size() - 1).equals("**")) {
                    segments.add("**");
                }
                // Other tools read '**.py' as any such file at any depth.
                rest = segment.equals("**") ? "" : segment.substring(1);
            }
            if (rest.contains("**")) {
                throw new Sources.PatternException(pattern, "has ** inside a name; write it as in a/**/*.c");
            }
            if (rest.length() - rest.replace("*", "").length() > MAX_STARS) {
                throw new Sources.PatternException(pattern, "has more than " + MAX_STARS + " stars in one name");
            }
            if (!rest.isEmpty() && !rest.equals(".")) {
                segments.add(rest);
            }
        }
        return segments;
    }

    Map<Path, BasicFileAttributes> files() {
        return files;
    }

    Map<Path, FileTime> folders() {
        return folders;
    }

    private void visit(Path path, List<String> segments) throws IOException {
        BasicFileAttributes attributes = attributesOf(path);
        if (attributes == null) {
            return;
        }
        if (attributes.isDirectory()) {
            visitFolder(path, attributes, segments.isEmpty() ? List.of("**") : segments);
        } else if (attributes.isRegularFile() && (segments.isEmpty() || segments.equals(List.of("**")))) {
            files.put(path, attributes);
            matches++;
        }
    }

    private void visitFolder(Path folder, BasicFileAttributes attributes, List<String> segments) throws IOException {
        String segment = segments.get(0);
        List<String> rest = segments.subList(1, segments.size());
        if (segment.equals("**")) {
            // A symlink back to an enclosing folder adds no file that is not found anyway.
            if (enclosingFolders.add(attributes.fileKey())) {
                if (!rest.isEmpty()) {
                    visitFolder(folder, attributes, rest);
                }
                for (Path child : list(folder, attributes)) {
                    visit(child, segments);
                }
                enclosingFolders.remove(attributes.fileKey());
            }
        } else if (!isGlob(segment) || Files.exists(folder.resolve(segment))) {
            visit(step(folder, segment), rest);
        } else {
            PathMatcher glob = folder.getFileSystem().getPathMatcher("glob:" + segment);
            for (Path child : list(folder, attributes)) {
                if (glob.matches(child.getFileName())) {
                    visit(child, rest);
                }
            }
        }
    }

    /** Takes the shortest name that is sure to mean the same, so that 'a/../b' and '~/project/b' give the key of 'b'. */
    private Path step(Path folder, String name) throws IOException {
        Path next = folder.resolve(name);
        boolean isInside = folder.startsWith(root) && folder.equals(folder.normalize());
        if (isInside) {
            return name.equals("..") && !folder.equals(root) && !Files.isSymbolicLink(folder) ? next.normalize() : next;
        }
        return Files.isDirectory(next) && Files.isDirectory(root) && Files.isSameFile(next, root) ? root : next;
    }

    private List<Path> list(Path folder, BasicFileAttributes attributes) throws IOException {
        folders.put(folder, attributes.lastModifiedTime());
        List<Path> children = new ArrayList<>();
        try (DirectoryStream<Path> stream = Files.newDirectoryStream(folder)) {
            for (Path child : stream) {
                if (++names > MAX_NAMES) {
                    throw new IOException(
                            "the search for sources under " + root + " passed " + MAX_NAMES + " names, at " + folder
                                    + ".\nList only the code in 'sources', without symlinks to other trees.");
                }
                if (!isNeverSource(child.getFileName().toString()) && !skipped.test(child)) {
                    children.add(child);
                }
            }
        }
        return children;
    }

    private static boolean isNeverSource(String name) {
        return name.equals(".git")
                || name.equals("__pycache__")
                || LOCAL_ROOT.matcher(name).matches();
    }

    private static boolean isGlob(String segment) {
        return segment.contains("*") || segment.contains("?") || segment.contains("[") || segment.contains("{");
    }

    /** Null for a name that leads nowhere, such as a dangling or looping symlink. */
    private static @Nullable BasicFileAttributes attributesOf(Path path) throws IOException {
        try {
            return Files.readAttributes(path, BasicFileAttributes.class);
        } catch (FileSystemException e) {
            if (Files.notExists(path) || Files.isSymbolicLink(path)) {
                return null;
            }
            throw e;
        }
    }
}
