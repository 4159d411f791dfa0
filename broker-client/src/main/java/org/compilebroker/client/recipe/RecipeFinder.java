package org.compilebroker.client.recipe;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Finds the {@code broker.toml} that governs a working directory. */
public final class RecipeFinder {
    public static final String FILE_NAME = "broker.toml";

    private static final int ROOT_UID = 0;

    private RecipeFinder() {}

    /**
     * The one in {@code workingDirectory}, or else in the nearest parent where it belongs to the user or to root. A
     * recipe runs commands, and anyone can leave one in {@code /tmp} or at the top of a scratch filesystem.
     */
    public static Optional<Path> find(Path workingDirectory, int uid) throws IOException {
        for (Path folder = workingDirectory; folder != null; folder = folder.getParent()) {
            Path file = folder.resolve(FILE_NAME);
            if (Files.exists(file, NOFOLLOW_LINKS) && (folder.equals(workingDirectory) || isTrusted(file, uid))) {
                return Optional.of(file);
            }
        }
        return Optional.empty();
    }

    private static boolean isTrusted(Path file, int uid) throws IOException {
        int owner = (Integer) Files.getAttribute(file, "unix:uid", NOFOLLOW_LINKS);
        return owner == uid || owner == ROOT_UID;
    }
}
