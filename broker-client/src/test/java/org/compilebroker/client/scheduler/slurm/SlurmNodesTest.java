package org.compilebroker.client.scheduler.slurm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.scheduler.NodeType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SlurmNodesTest {
    private static final String SINFO = """
            cpu*|up|2-00:00:00|allocated|ib,skylake,rack1|(null)|40|2:20:1|c[01-04]
            cpu*|up|2-00:00:00|idle~|ib,skylake,rack2|(null)|40|2:20:1|c[05-08]
            cpu*|up|2-00:00:00|mixed|ib,rome|(null)|128|2:64:1|r[1-2]
            cpu*|up|2-00:00:00|drained|knl|(null)|272|1:68:4|k1
            gpu|up|10:00|idle|rome|gpu:a100:4(S:0-1)|128|2:64:1|g[1-2]
            gpu|up|10:00|idle|rome|gpu:v100:2|128|2:64:1|g3
            old|down|infinite|idle|(null)|(null)|8|2:4:1|o[1-9]
            """;

    private static SlurmNodes nodes(String... arguments) {
        return new SlurmNodes(Sinfo.parse(SINFO), new SlurmRequest(List.of(arguments), new Environment(Map.of())));
    }

    private static List<NodeType> types(String... arguments) throws IOException {
        return nodes(arguments).forJobs(Duration.ofMinutes(30));
    }

    @Test
    void nodesThatDifferOnlyInRackOrStateAreOneType() throws IOException {
        assertThat(types()).extracting(NodeType::name).containsExactly("ib,skylake", "ib,rome", "knl");
        assertThat(types().get(0).nodes()).hasSize(8);
        assertThat(types().get(0).selection()).containsExactly("--time=30", "--exclude=r[1-2],k1");
        assertThat(nodes().partitionsLeftOut()).isEqualTo("gpu,old");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            -C rome                          ; r1
            --constraint=ib&(knl|skylake)    ; c01
            -Crack2                          ; c05
            -C [rome*2&knl*1]                ; r1 k1
            -w c03,r2                        ; c03 r2
            --exclude c[01-08],k1            ; r1
            -p gpu,cpu --gres=gpu:1          ; g1 g3
            --partition gpu --gpus v100:1    ; g3
            """)
    void onlyTheTypesThatTheArgumentsAllowGetAJob(String arguments, String firstNodes) throws IOException {
        assertThat(types(arguments.split(" ", -1)))
                .extracting(type -> type.nodes().get(0))
                .containsExactly(firstNodes.split(" ", -1));
    }

    @Test
    void aJobAsksForNoMoreTimeThanItsPartitionAllows() throws IOException {
        assertThat(types("-pgpu").get(0).selection()).containsExactly("--time=10", "--partition=gpu", "--exclude=g3");
    }

    @Test
    void whatIsDownOrMissingIsSaidBeforeAnyJob() throws IOException {
        assertThat(types().get(2).obstacle()).get().asString().contains("drained", "--exclude=k1");
        assertThat(types("-p", "old").get(0).obstacle()).get().asString().contains("the partition old is down");
        assertThatThrownBy(() -> types("-p", "new")).hasMessageContaining("cpu,gpu,old");
    }

    @Test
    void aHostListKeepsItsPaddingAndMayHaveSeveralRanges() {
        assertThat(HostList.expand("a,r[1-2]n[09-10],b[3,5]"))
                .containsExactly("a", "r1n09", "r1n10", "r2n09", "r2n10", "b3", "b5");
        assertThat(HostList.expand("n[x]")).isEmpty();
    }
}
