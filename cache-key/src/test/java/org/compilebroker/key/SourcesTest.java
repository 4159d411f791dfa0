package org.compilebroker.key;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourcesTest {
    @TempDir
    private Path folder;

    private Path root;

    @BeforeEach
    void writeProject() throws IOException {
        root = folder.resolve("project");
        write("main.py", "notes.txt", "sim/a.py", "sim/a.c", "sim/deep/er/b.py");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            main.py        | main.py
            ./sim//a.py    | sim/a.py
            sim/../main.py | main.py
            ../project/*.py | main.py
            sim            | sim/a.c sim/a.py sim/deep/er/b.py
            sim/           | sim/a.c sim/a.py sim/deep/er/b.py
            sim/**         | sim/a.c sim/a.py sim/deep/er/b.py
            .              | main.py notes.txt sim/a.c sim/a.py sim/deep/er/b.py
            *.py           | main.py
            */*.py         | sim/a.py
            sim/?.{c,py}   | sim/a.c sim/a.py
            **/*.py        | main.py sim/a.py sim/deep/er/b.py
            sim/**/*.py    | sim/a.py sim/deep/er/b.py
            sim/**.py      | sim/a.py sim/deep/er/b.py
            **/**/*.py     | main.py sim/a.py sim/deep/er/b.py
            **/er          | sim/deep/er/b.py
            **/sim/**/b.py | sim/deep/er/b.py
            """)
    void aPatternMatches(String pattern, String names) throws IOException {
        assertThat(namesOf(pattern)).containsExactly(names.split(" "));
    }

    @Test
    void eachFileIsListedWithTheDigestOfItsOwnContent() throws IOException {
        for (int i = 0; i < 200; i++) {
            write("many/" + i);
        }

        assertThat(find("many").hash().values())
                .hasSize(200)
                .allSatisfy((name, digest) -> assertThat(Digest.of(name)).hasToString(digest));
    }

    @Test
    void theHashHoldsTheFilesAndNotThePatterns() throws IOException {
        assertThat(hashOf("sim/**/*.py", "main.py", "*.py")).isEqualTo(hashOf("**/*.py"));
    }

    @Test
    void aMovedAndTouchedProjectKeepsItsHash() throws IOException {
        Digest before = hashOf(".");

        root = Files.move(root, folder.resolve("elsewhere"));
        Files.setLastModifiedTime(root.resolve("main.py"), FileTime.fromMillis(0));

        assertThat(hashOf(".")).isEqualTo(before);
    }

    @Test
    void aSourceBesideTheProjectKeepsItsRelativeName() throws IOException {
        write("../library/x.py");

        assertThat(namesOf("../library")).containsExactly("../library/x.py");
    }

    @Test
    void aPathThatReachesTheProjectThroughASymlinkGivesTheSameNames() throws IOException {
        Path home = Files.createSymbolicLink(folder.resolve("home"), folder);

        assertThat(namesOf(home + "/project/*.py")).containsExactly("main.py");
    }

    @Test
    void theParentOfASymlinkIsThatOfItsTarget() throws IOException {
        Files.createSymbolicLink(root.resolve("link"), Path.of("sim/deep"));

        assertThat(find("link/../a.c").hash().values())
                .containsValue(Digest.of("sim/a.c").toString());
    }

    @Test
    void aHugeDataFileIsNamedAndNotRead() throws IOException {
        try (RandomAccessFile sparse =
                new RandomAccessFile(root.resolve("sim/field.h5").toFile(), "rw")) {
            sparse.setLength(1L << 40);
        }

        assertThatIOException().isThrownBy(() -> hashOf("sim")).withMessageContainingAll("field.h5", "4 GiB");
    }

    @Test
    void anEditThatKeepsTheSizeAndTheMtimeChangesTheHash() throws IOException {
        Path file = root.resolve("main.py");
        Digest before = hashOf(".");
        FileTime mtime = Files.getLastModifiedTime(file);

        Files.setLastModifiedTime(Files.writeString(file, "MAIN.py"), mtime);

        assertThat(hashOf(".")).isNotEqualTo(before);
    }

    @Test
    void aRenamedFileChangesTheHash() throws IOException {
        Digest before = hashOf(".");

        Files.move(root.resolve("sim/a.py"), root.resolve("sim/b.py"));

        assertThat(hashOf(".")).isNotEqualTo(before);
    }

    @Test
    void gitBytecodeAndTheLocalRootAreNeverSources() throws IOException {
        Digest before = hashOf(".");

        write(".git/HEAD", "sim/.git", "sim/__pycache__/a.pyc", "compile-broker-1000/x/cache/kernel.py");

        assertThat(hashOf(".")).isEqualTo(before);
        assertThat(hashOf("*")).isEqualTo(before);
    }

    @Test
    void whatIsSkippedCountsOnlyWhenItIsNamed() throws IOException {
        assertThat(namesWithoutSim("**/*.py")).containsExactly("main.py");
        assertThat(namesWithoutSim("sim/*.py")).containsExactly("sim/a.py");
    }

    @Test
    void aSymlinkStandsForWhatItPointsTo() throws IOException {
        write("../library/x.py");
        Files.createSymbolicLink(root.resolve("linked"), Path.of("../library"));

        assertThat(find("**/x.py").hash().values())
                .containsEntry("linked/x.py", Digest.of("../library/x.py").toString());
    }

    @Test
    void loopingAndDanglingSymlinksAddNothing() throws IOException {
        Digest before = hashOf(".");

        Files.createSymbolicLink(root.resolve("sim/up"), Path.of(".."));
        Files.createSymbolicLink(root.resolve("sim/deep/here"), Path.of("."));
        Files.createSymbolicLink(root.resolve("itself"), Path.of("itself"));
        Files.createSymbolicLink(root.resolve("dangling"), Path.of("nowhere"));

        assertThat(hashOf(".")).isEqualTo(before);
    }

    @Test
    void aNameThatLooksLikeAGlobIsTakenAsItIs() throws IOException {
        write("run[1]/x.py", "run1/y.py");

        assertThat(namesOf("run[1]")).containsExactly("run[1]/x.py");
    }

    @Test
    void namesThatAreNotUtf8StayApartAndPipesAreNotRead() throws Exception {
        String script = "mkdir odd; cd odd; touch $(printf '\\351') $(printf '\\350'); mkfifo pipe";
        Process shell =
                new ProcessBuilder("sh", "-ec", script).directory(root.toFile()).start();
        assertThat(shell.waitFor()).isZero();

        assertThat(namesOf("odd")).containsExactly("odd/%E8", "odd/%E9");
    }

    @Test
    void patternsThatMatchNothingAreReported() throws IOException {
        assertThat(find("main.py", "mian.py", "*.py", "*.f90", "main.py/x").unmatched())
                .containsExactly("mian.py", "*.f90", "main.py/x");
    }

    @Test
    void aBrokenGlobIsNamed() {
        assertThatIOException().isThrownBy(() -> find("sim/[a.py")).withMessageContaining("'sim/[a.py'");
    }

    @Test
    void theFoldersWhereANewSourceCouldAppearAreInspected() throws IOException {
        assertThat(find("sim/*.py").inspected()).containsKeys(root.resolve("sim"), root.resolve("sim/a.py"));
    }

    /** Each file holds its own name. */
    private void write(String... names) throws IOException {
        for (String name : names) {
            Path file = root.resolve(name).normalize();
            Files.createDirectories(file.getParent());
            Files.writeString(file, name);
        }
    }

    private Sources find(String... patterns) throws IOException {
        return Sources.find(root, List.of(patterns), path -> false);
    }

    private Digest hashOf(String... patterns) throws IOException {
        return find(patterns).hash().digest();
    }

    private Set<String> namesOf(String pattern) throws IOException {
        return find(pattern).hash().values().keySet();
    }

    private Set<String> namesWithoutSim(String pattern) throws IOException {
        return Sources.find(root, List.of(pattern), path -> path.endsWith("sim"))
                .hash()
                .values()
                .keySet();
    }
}
