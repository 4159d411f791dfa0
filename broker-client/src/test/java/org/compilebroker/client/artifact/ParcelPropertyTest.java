package org.compilebroker.client.artifact;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.compilebroker.client.Parser;

class ParcelPropertyTest extends Parser {
    @Override
    protected List<String> samples() {
        return List.of("compile-broker parcel 1\n" + "k".repeat(32) + "m".repeat(32) + "\0\0\0\4list");
    }

    @Override
    protected void check(byte[] input) throws IOException {
        Path file = saved("parcel", input);

        // Nothing made up has the digest that it claims.
        assertThatThrownBy(() -> Parcel.open(file)).isInstanceOf(DamagedArtifactException.class);
    }
}
