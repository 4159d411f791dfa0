package org.compilebroker.key;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

class SectionTest {
    /** Texts that a separator, or a length without its text, could be mistaken for. */
    private static final List<String> AWKWARD = List.of("", "a", "b", "ab", "a=b", "\n", "\0", "\0\0\0\0", "\0\0\0\1a");

    @Test
    void noTwoSectionsOfAwkwardTextsShareADigest() {
        List<Map<String, String>> sections = new ArrayList<>(List.of(Map.of()));
        for (int first = 0; first < AWKWARD.size(); first++) {
            for (String value : AWKWARD) {
                sections.add(Map.of(AWKWARD.get(first), value));
                for (String secondName : AWKWARD.subList(first + 1, AWKWARD.size())) {
                    for (String secondValue : AWKWARD) {
                        sections.add(Map.of(AWKWARD.get(first), value, secondName, secondValue));
                    }
                }
            }
        }

        assertThat(sections.stream().map(values -> Section.of(values).digest()).distinct())
                .hasSameSizeAs(sections);
    }

    @Property(tries = 100)
    void theOrderOfTheGivenMapDoesNotMatter(
            @ForAll @Size(max = 8) Map<@StringLength(max = 8) String, @StringLength(max = 8) String> values) {
        SortedMap<String, String> backwards = new TreeMap<>(Comparator.reverseOrder());
        backwards.putAll(values);

        assertThat(new Section(backwards).digest()).isEqualTo(Section.of(values).digest());
    }
}
