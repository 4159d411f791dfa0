package org.compilebroker.key;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * The files that a list of patterns matched. A pattern is a file, a folder or a glob, where {@code **} stands for zero
 * or more folders. {@code .git}, {@code __pycache__} and a node's local root are never searched.
 */
public final class Sources {
    /** Seconds of hashing, and far more than any project's code. */
    private static final long MAX_BYTES = 4L << 30;

    /** Below both, hashing takes less time than starting threads for it. */
    private static final int FEW_FILES = 32;

    private static final long FEW_BYTES = 1 << 20;

    /** A pattern that cannot be read. */
    public static final class PatternException extends IOException {
        private static final long serialVersionUID = 1;

        PatternException(String pattern, String fault) {
            super("the source pattern '" + pattern + "' " + fault);
        }
    }

    private final SortedMap<String, Path> files = new TreeMap<>();
    private final Map<String, FileTime> mtimes = new TreeMap<>();
    private final Map<Path, FileTime> inspected;
    private final List<String> unmatched;
    private long bytes;
    private long largestBytes;
    private String largest = "";

    private Sources(Path root, SourceWalk walk, List<String> unmatched) {
        this.unmatched = List.copyOf(unmatched);
        this.inspected = new HashMap<>(walk.folders());
        for (Map.Entry<Path, BasicFileAttributes> file : walk.files().entrySet()) {
            String name = nameOf(file.getKey(), root);
            files.put(name, file.getKey());
            mtimes.put(name, file.getValue().lastModifiedTime());
            inspected.put(file.getKey(), file.getValue().lastModifiedTime());
            bytes += file.getValue().size();
            if (file.getValue().size() > largestBytes) {
                largestBytes = file.getValue().size();
                largest = file.getKey().toString();
            }
        }
    }

    /** @param skipped files and folders to pass over, unless a pattern names them outright */
    public static Sources find(Path root, List<String> patterns, Predicate<Path> skipped) throws IOException {
        SourceWalk walk = new SourceWalk(root, skipped);
        List<String> unmatched = new ArrayList<>();
        for (String pattern : patterns) {
            if (!walk.add(pattern)) {
                unmatched.add(pattern);
            }
        }
        return new Sources(root, walk, unmatched);
    }

    private static String nameOf(Path file, Path root) {
        // Not normalised, because 'link/../a' need not be the file 'a'.
        Path relative = file.startsWith(root) ? file.subpath(root.getNameCount(), file.getNameCount()) : file;
        String name = relative.toString();
        // Bytes that are not UTF-8 all read as one character; a URI keeps such names apart.
        return name.indexOf('\uFFFD') < 0
                ? name
                : root.toUri().relativize(file.toUri()).getRawPath();
    }

    /** Each file's relative name and the digest of its content, hashed in parallel. */
    public Section hash() throws IOException {
        if (bytes > MAX_BYTES) {
            throw new IOException("the sources hold " + (bytes >> 20) + " MiB, past the limit of 4 GiB; the largest is "
                    + largest + ", with " + (largestBytes >> 20) + " MiB.\n"
                    + "List only the code in 'sources', and leave the data out.");
        }
        List<String> names = new ArrayList<>(files.keySet());
        List<Digest> digests;
        try {
            List<Path> paths = new ArrayList<>(files.values());
            boolean isFew = paths.size() < FEW_FILES && bytes < FEW_BYTES;
            digests = (isFew ? paths.stream() : paths.parallelStream())
                    .map(Sources::hashFile)
                    .toList();
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
        SortedMap<String, String> values = new TreeMap<>();
        for (int i = 0; i < names.size(); i++) {
            values.put(names.get(i), digests.get(i).toString());
        }
        return new Section(values);
    }

    private static Digest hashFile(Path file) {
        try {
            return Digest.ofFile(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public List<Path> files() {
        return List.copyOf(files.values());
    }

    /** The patterns that matched no file. */
    public List<String> unmatched() {
        return unmatched;
    }

    public long bytes() {
        return bytes;
    }

    /** Each file's mtime by its name. It is no part of a key, but it gives away an edit that was undone. */
    public Map<String, FileTime> mtimes() {
        return mtimes;
    }

    /** The files, and the folders that were listed. While none of these mtimes moves, the sources are the same. */
    public Map<Path, FileTime> inspected() {
        return inspected;
    }
}
