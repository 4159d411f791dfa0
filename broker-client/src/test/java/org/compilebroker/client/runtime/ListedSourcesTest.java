package org.compilebroker.client.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.recipe.RecipeException;
import org.compilebroker.client.recipe.RecipeParser;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ListedSourcesTest {
    @TempDir
    private Path home;

    private Path recipe;

    @BeforeEach
    void writeProject() throws IOException {
        Files.createFile(Files.createDirectories(home.resolve("app/src")).resolve("café.c"));
        Files.createDirectory(home.resolve("app/empty"));
        recipe = home.resolve("app/broker.toml");
    }

    @ParameterizedTest
    @ValueSource(strings = {"./src/", "~/app/src", " src ", "src\\café.c", ".\\src\\*.c", "src/cafe\u0301.c"})
    void aSourceIsFoundHoweverItIsSpelt(String pattern) throws IOException {
        assertThat(namesOf(pattern)).containsExactly("src/café.c");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            src/Cafe.c | Did you mean 'src/café.c'?
            *.f90      | matches no file
            \\         | matches no file
            src, empty | its own quotes
            $HOME/app  | not expanded
            empty      | An empty folder
            /dev/zero  | a device
            src/[a.c   | not a valid path or glob
            ''         | empty source pattern
            """)
    void aPatternThatMatchesNothingIsAnErrorWithItsLine(String pattern, String complaint) {
        assertThatThrownBy(() -> namesOf(pattern))
                .isInstanceOf(RecipeException.class)
                .hasMessageContainingAll(recipe + ":2", complaint);
    }

    private Set<String> namesOf(String pattern) throws IOException {
        Files.writeString(recipe, "runtime = 'custom'\nsources = '" + pattern + "'");
        Environment environment = new Environment(Map.of("HOME", home.toString()));
        return ListedSources.of(RecipeParser.parse(recipe), environment, path -> false)
                .hash()
                .values()
                .keySet();
    }
}
