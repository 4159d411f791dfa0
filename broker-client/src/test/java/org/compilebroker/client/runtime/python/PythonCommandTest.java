package org.compilebroker.client.runtime.python;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PythonCommandTest {
    @ParameterizedTest
    @CsvSource({
        "python, true",
        "python3.13t, true",
        "/opt/env/bin/python3, true",
        "python3-config, false",
        "ipython, false",
        "python/run.sh, false"
    })
    void pythonIsKnownByItsName(String program, boolean isPython) {
        assertThat(PythonCommand.find(List.of(program, "main.py")).isPresent()).isEqualTo(isPython);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            python main.py -I -O                           | main.py | '' | 0
            python -uOO -I main.py                         | main.py | I  | 2
            numactl -S x -l python -O main.py              | main.py | '' | 1
            python -W ignore::ImportWarning -O main.py     | main.py | '' | 1
            python -Wignore::ImportWarning -E main.py      | main.py | E  | 0
            python -uX importtime main.py                  | main.py | '' | 0
            python --check-hash-based-pycs always main.py  | main.py | '' | 0
            python -Sm sim -O                              | ''      | S  | 0
            python -mSIM                                   | ''      | '' | 0
            python -c pass -I                              | ''      | '' | 0
            python -O - -I                                 | ''      | '' | 1
            """)
    void onlyPythonsOwnOptionsAreRead(String line, String script, String againstTheHook, int optimisation) {
        PythonCommand command = PythonCommand.find(List.of(line.split(" "))).orElseThrow();

        assertThat(command.script().orElse("")).isEqualTo(script);
        assertThat(command.flagsAgainstTheHook()).isEqualTo(againstTheHook);
        assertThat(command.optimisation()).isEqualTo(optimisation);
    }
}
