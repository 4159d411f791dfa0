package org.compilebroker.client.stage;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Set;
import org.compilebroker.client.artifact.Manifest;
import org.compilebroker.client.artifact.Tree;
import org.compilebroker.client.artifact.TreeItem;
import org.compilebroker.client.runtime.Bundle;
import org.compilebroker.client.runtime.Part;
import org.compilebroker.key.Section;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A runtime of which only the used files are staged. */
class SnapshotTest {
    private static final Set<String> USED = Set.of("env/lib/used.py", "env/lib/libz.so.1.3", "env/lib/absent.py");

    private final Path original;
    private final Path copy;

    SnapshotTest(@TempDir Path folder) throws IOException {
        original = folder.toRealPath().resolve("original");
        copy = Files.createDirectory(folder.toRealPath().resolve("copy"));
        for (String name : List.of("lib/used.py", "lib/unused.py", "lib/libz.so.1.3", "lib/libz.so.2", "share/data")) {
            Files.createDirectories(original.resolve(name).getParent());
            Files.writeString(original.resolve(name), name);
        }
        Files.createSymbolicLink(original.resolve("lib/libz.so"), Path.of("libz.so.1.3"));
        Files.createSymbolicLink(original.resolve("lib64"), Path.of("lib"));
    }

    @Test
    void whatIsUsedIsCopiedAndAllElseLeadsToItsOriginal() throws IOException {
        snapshot(USED).copyTo(copy);

        assertThat(placeOf("lib/used.py"))
                .isEqualTo(copy.resolve("env/lib/used.py"))
                .hasContent("lib/used.py");
        assertThat(placeOf("lib/unused.py")).isEqualTo(original.resolve("lib/unused.py"));
        assertThat(placeOf("share/data")).isEqualTo(original.resolve("share/data"));
        assertThat(Files.exists(copy.resolve("env/lib/absent.py"), NOFOLLOW_LINKS))
                .isFalse();
    }

    @Test
    void anotherNameOfWhatIsCopiedLeadsToTheCopy() throws IOException {
        snapshot(USED).copyTo(copy);

        assertThat(placeOf("lib/libz.so")).isEqualTo(copy.resolve("env/lib/libz.so.1.3"));
        assertThat(placeOf("lib64/used.py")).isEqualTo(copy.resolve("env/lib/used.py"));
    }

    @Test
    void aChainOfLinksIsFollowedOnlyWhileItsFoldersAreInTheKey() throws IOException {
        Path alternative = Files.createSymbolicLink(original.resolve("share/chosen"), Path.of("../lib/libz.so.1.3"));
        Files.createSymbolicLink(original.resolve("lib/libchosen.so"), Path.of("../share/chosen"));
        Files.createSymbolicLink(original.resolve("lib/libzip.so"), Path.of("libz.so"));
        snapshot(USED).copyTo(copy);

        Files.delete(alternative);
        Files.createSymbolicLink(alternative, Path.of("../lib/libz.so.2"));

        assertThat(placeOf("lib/libchosen.so")).hasContent("lib/libz.so.2");
        assertThat(placeOf("lib/libzip.so")).isEqualTo(copy.resolve("env/lib/libz.so.1.3"));
    }

    @Test
    void noNameLeadsOutOfTheRuntimeOrThroughALink() throws IOException {
        Files.writeString(original.resolveSibling("secret"), "");

        snapshot(Set.of(
                        "env/../secret",
                        "/secret",
                        "env/lib64/used.py",
                        "env/lib/used.py/below",
                        "other/lib",
                        "env/" + "x".repeat(300),
                        "env/",
                        ""))
                .copyTo(copy);

        assertThat(Manifest.filesOf(Tree.scan(copy, path -> true)))
                .extracting(TreeItem.File::path)
                .containsExactly("env/lib/used.py", "staged.json");
    }

    @Test
    void anEditCountsEvenIfItKeepsTheSizeAndTheMtimeOfAFileWithOtherLinks() throws IOException {
        Path used = original.resolve("lib/used.py");
        Files.createLink(original.resolveSibling("in-another-environment"), used);
        FileTime mtime = Files.getLastModifiedTime(used);

        assertThat(changesAfter(() -> Files.setLastModifiedTime(Files.writeString(used, "LIB/USED.PY"), mtime)))
                .isTrue();
    }

    @Test
    void soDoesANewFileARemovedOneAndALinkThatLeadsElsewhere() throws IOException {
        Path link = original.resolve("lib/libz.so");

        assertThat(changesAfter(() -> Files.createFile(original.resolve("lib/new.py"))))
                .isTrue();
        assertThat(changesAfter(() -> Files.delete(original.resolve("lib/unused.py"))))
                .isTrue();
        assertThat(changesAfter(() -> {
                    Files.delete(link);
                    Files.createSymbolicLink(link, Path.of("libz.so.2"));
                }))
                .isTrue();
    }

    @Test
    void aChangeBehindALinkNeedsNoNewCopy() throws IOException {
        assertThat(changesAfter(() -> {
                    Files.writeString(original.resolve("lib/unused.py"), "edited");
                    Files.createFile(original.resolve("share/more"));
                }))
                .isFalse();
    }

    private interface Change {
        void make() throws IOException;
    }

    private boolean changesAfter(Change change) throws IOException {
        Section before = snapshot(USED).identity();
        // The kernel's clock for files moves only every few milliseconds.
        Path clock = copy.resolve("clock");
        FileTime then = Files.getLastModifiedTime(Files.writeString(clock, "tick"));
        while (Files.getLastModifiedTime(Files.writeString(clock, "tick")).equals(then)) {
            Thread.onSpinWait();
        }
        change.make();
        return !snapshot(USED).identity().equals(before);
    }

    private Snapshot snapshot(Set<String> used) throws IOException {
        Bundle bundle = new Bundle();
        bundle.addSparsely("env", original, used);
        return Snapshot.of(Part.RUNTIME, bundle);
    }

    private Path placeOf(String name) throws IOException {
        return copy.resolve("env").resolve(name).toRealPath();
    }
}
