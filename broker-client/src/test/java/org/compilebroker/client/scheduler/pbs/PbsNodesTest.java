package org.compilebroker.client.scheduler.pbs;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PbsNodesTest {
    private static final String PRO = pro("b1", "bro", "job-busy", "")
            + pro("b2", "bro", "free", "")
            + pro("s1", "sky", "free", "")
            + pro("s2", "sky", "free", "resources_available.ngpus = 4")
            + pro("v1", "rom", "free", "queue = vip");

    private static final String TORQUE = """
            t1
                 state = free
                 np = 8
                 properties = ib,gen1,rack1

            t2
                 state = free
                 np = 16
                 properties = ib,gen2,rack1
            """;

    private static String pro(String name, String model, String state, String more) {
        return """
                %s
                     state = %s
                     resources_available.arch = linux
                     resources_available.host = %1$s
                     resources_available.mem = 131072mb
                     resources_available.model = %s
                     resources_available.ncpus = 28
                     resources_available.switch = sw_%1$s
                     %s

                """.formatted(name, state, model, more);
    }

    private static List<String> selections(String pbsnodes, String queue, String... arguments) {
        return PbsNodes.parse(pbsnodes).forJobs(PbsRequest.parse(List.of(arguments)), queue, Optional.empty()).stream()
                .map(type -> type.selection().get(1))
                .toList();
    }

    @Test
    void aTypeIsSelectedByItsResourcesOrElseByOneHost() {
        assertThat(selections(PRO, "workq"))
                .containsExactly("select=1:ncpus=1:model=bro", "select=1:ncpus=1:host=s1", "select=1:ncpus=1:host=s2");
        assertThat(selections(TORQUE, "")).containsExactly("nodes=1:ppn=1:gen1", "nodes=1:ppn=1:gen2");
    }

    @Test
    void theUsersChunkNarrowsTheTypesAndIsKeptInTheirs() {
        assertThat(selections(PRO, "workq", "-l", "select=64:ncpus=4:mpiprocs=4:ngpus=1:mem=2gb"))
                .containsExactly("select=1:ncpus=4:ngpus=1:mem=2gb:model=sky");
        assertThat(selections(TORQUE, "", "-lnodes=4:ppn=12:ib")).containsExactly("nodes=1:ppn=12:ib:gen2");
    }

    @Test
    void aResourceOnItsOwnGoesWhereEachPbsTakesIt() {
        assertThat(selections(PRO, "workq", "-l", "ngpus=1,mem=2gb"))
                .containsExactly("select=1:ngpus=1:mem=2gb:ncpus=1:model=sky");
        assertThat(selections(TORQUE, "", "-lmem=2gb")).contains("nodes=1:ppn=1:gen1,mem=2gb");
    }

    @Test
    void aQueueWithNodesOfItsOwnUsesNoOthers() {
        assertThat(selections(PRO, "vip")).containsExactly("select=1:ncpus=1:model=rom");
    }

    @Test
    void everyOtherArgumentIsPassedOn() {
        assertThat(PbsRequest.parse(List.of("-A", "x", "-l", "walltime=1:00,select=2", "-qlong"))
                        .passedOn())
                .containsExactly("-A", "x", "-l", "walltime=1:00", "-q", "long");
    }
}
