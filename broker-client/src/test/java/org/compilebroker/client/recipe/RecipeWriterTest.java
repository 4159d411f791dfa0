package org.compilebroker.client.recipe;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecipeWriterTest {
    @Test
    void whatIsWrittenIsReadBackAndAnExampleSetsNothing(@TempDir Path folder) throws IOException {
        Map<Setting, List<String>> values = Map.of(
                Setting.SOURCES, List.of("a b", "it's \"c\"", "d\\e"),
                Setting.BUILD, List.of("cc -o \"$OUT\"\nstrip \"$OUT\""),
                Setting.VERSION, List.of("echo \"é\""),
                Setting.CACHE_ALL, List.of("true"));

        String toml = RecipeWriter.write(values, Map.of(Setting.INTERPRETER, "\"python\""));

        assertThat(toml).contains("# interpreter = \"python\"");
        assertThat(RecipeParser.parse(Files.writeString(folder.resolve("broker.toml"), toml))
                        .values())
                .isEqualTo(values);
    }
}
