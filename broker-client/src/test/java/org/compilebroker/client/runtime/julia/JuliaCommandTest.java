package org.compilebroker.client.runtime.julia;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import org.compilebroker.client.runtime.julia.JuliaCommand.Option;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JuliaCommandTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            julia --project=. main.jl -O3                      | ''                                | main.jl
            julia -O3 main.jl                                  | --optimize=3                      | main.jl
            julia -O 3 --project main.jl                       | --optimize=3                      | main.jl
            julia -O -g1 -g2 main.jl                           | --debug-info=2 --optimize         | main.jl
            julia --check-b yes -t 4 -- main.jl                | --check-bounds=yes                | main.jl
            numactl -N0 /opt/julia/bin/julia +lts -qCgeneric a | --cpu-target=generic              | a
            julia -J my.so -e 1 --inline=no argument           | --inline=no --sysimage=my.so      |
            julia -m App -O3                                   | ''                                |
            """)
    void juliasOwnWordsEndAtTheScript(String line, String shapingCode, String script) {
        JuliaCommand command = JuliaCommand.find(List.of(line.split(" "))).orElseThrow();

        assertThat(String.join(
                        " ",
                        JuliaCommand.shapingCode(command.options()).stream()
                                .map(Option::word)
                                .toList()))
                .isEqualTo(shapingCode);
        assertThat(command.script()).isEqualTo(Optional.ofNullable(script));
    }

    @Test
    void aScriptThatIsNamedAfterJuliaIsNotJulia() {
        assertThat(JuliaCommand.find(List.of("sh", "julia.sh", "julia-job"))).isEmpty();
    }
}
