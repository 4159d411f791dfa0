package org.compilebroker.key;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DigestTest {
    private static final String ABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

    @Test
    void matchesTheVectorsOfTheStandard(@TempDir Path folder) throws IOException {
        Path manyBuffers = Files.writeString(folder.resolve("file"), "a".repeat(1_000_000));

        assertThat(Digest.of("abc")).hasToString(ABC);
        assertThat(Digest.ofFile(manyBuffers))
                .hasToString("cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
    }

    @Test
    void hasOneSpellingHoweverItWasRead() {
        Digest digest = Digest.parse(ABC.toUpperCase(Locale.ROOT));

        assertThat(digest).hasToString(ABC).isEqualTo(Digest.fromBytes(digest.toBytes()));
    }

    @Test
    void textThatIsNotSafeInAPathIsRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> Digest.parse("../" + ABC.substring(3)));
        assertThatIllegalArgumentException().isThrownBy(() -> Digest.parse(ABC.substring(2)));
        assertThatIllegalArgumentException().isThrownBy(() -> Digest.fromBytes(new byte[31]));
    }
}
