package org.compilebroker.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the install holds of other people's software: its natives, and its notices. */
class ContentsIT {
    private static final Path LIB = Sandbox.HOME.resolve("lib");
    private static final Path NOTICES = Sandbox.HOME.resolve("licenses/README.md");
    private static final Set<String> OWN_JARS =
            Set.of("broker-server.jar", "broker-client.jar", "native-probe.jar", "cache-key.jar", "client.jar");

    /** Their makers build them for no older glibc. docs/install.md gives the same figures. */
    private static final Map<String, Integer> NEWER_THAN_2_17 = Map.of(
            "powerpc64le/librocksdbjni.so", 22,
            "riscv64/libjnidispatch.so", 27,
            "riscv64/librocksdbjni.so", 30,
            "riscv64/libzstd-jni.so", 34);

    @ParameterizedTest
    @CsvSource({"x86_64, 62", "aarch64, 183", "powerpc64le, 21", "riscv64, 243"})
    void aFamilysNativesAreItsOwnAndNeedAtMostGlibc217(String family, int elfMachine) throws IOException {
        List<Path> natives = files(LIB.resolve("native").resolve(family));

        assertThat(natives).hasSize(3);
        for (Path file : natives) {
            String name = family + "/" + file.getFileName();
            String bytes = Files.readString(file, ISO_8859_1);
            assertThat((int) bytes.charAt(18)).as("the machine of %s", name).isEqualTo(elfMachine);
            assertThat(matches("\0GLIBC_2\\.(\\d+)", bytes).map(Integer::valueOf))
                    .as("the glibc versions of %s", name)
                    .isNotEmpty()
                    .allMatch(minor -> minor <= NEWER_THAN_2_17.getOrDefault(name, 17));
        }
    }

    @Test
    void noJarHoldsANative() throws IOException {
        for (Path jar : files(LIB).stream().filter(ContentsIT::isJar).toList()) {
            try (ZipFile zip = new ZipFile(jar.toFile())) {
                assertThat(zip.stream().map(ZipEntry::getName))
                        .as("%s", jar)
                        .noneMatch(name -> name.matches(".*\\.(so|a|dll|dylib|jnilib)"));
            }
        }
    }

    @Test
    void nothingLinksOutOfTheInstall() throws IOException {
        try (Stream<Path> tree = Files.walk(Sandbox.HOME)) {
            assertThat(tree.filter(Files::isSymbolicLink)).isEmpty();
        }
    }

    @Test
    void everyJarAndNativeHasANotice() throws IOException {
        List<String> patterns = Files.readAllLines(NOTICES).stream()
                .filter(line -> line.startsWith("| `"))
                .flatMap(row -> matches("`([^`]+)`", row))
                .toList();
        List<Path> shipped = files(LIB).stream()
                .filter(file -> isJar(file) || file.toString().endsWith(".so"))
                .filter(file -> !file.startsWith(LIB.resolve("java")))
                .map(Path::getFileName)
                .filter(name -> !OWN_JARS.contains(name.toString()))
                .toList();

        assertThat(shipped).allMatch(name -> patterns.stream().anyMatch(pattern -> names(pattern, name)));
        assertThat(patterns).isNotEmpty().allMatch(pattern -> shipped.stream().anyMatch(name -> names(pattern, name)));
    }

    @Test
    void everyLicenceThatTheNoticesNameIsThere() throws IOException {
        assertThat(matches("]\\(([^)]+)\\)", Files.readString(NOTICES)).map(NOTICES::resolveSibling))
                .isNotEmpty()
                .allSatisfy(text -> assertThat(text).isNotEmptyFile());
    }

    @Test
    void theBundledJavaHasItsLicence() {
        Tarball.requireBundledJava();
        assertThat(LIB.resolve("java/legal/java.base/LICENSE")).content().contains("\"CLASSPATH\" EXCEPTION");
    }

    private static boolean names(String pattern, Path file) {
        return FileSystems.getDefault().getPathMatcher("glob:" + pattern).matches(file);
    }

    private static boolean isJar(Path file) {
        return file.toString().endsWith(".jar");
    }

    private static Stream<String> matches(String pattern, String text) {
        return Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1));
    }

    private static List<Path> files(Path folder) throws IOException {
        try (Stream<Path> tree = Files.walk(folder)) {
            return tree.filter(Files::isRegularFile).toList();
        }
    }
}
