package org.compilebroker.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ByteBudgetTest {
    private final ByteBudget budget = new ByteBudget(10, Duration.ofSeconds(10));

    @Test
    void aSmallDemandDoesNotOvertakeALargeOne() {
        assertThat(budget.take(6)).isDone();
        CompletableFuture<Void> large = budget.take(6);
        CompletableFuture<Void> small = budget.take(1);
        assertThat(small).isNotDone();

        budget.giveBack(6);

        assertThat(large).isDone();
        assertThat(small).isDone();
    }

    @Test
    void aDemandThatWaitsTooLongIsRefusedAndLetsTheNextPass() {
        assertThat(budget.take(6)).isDone();
        CompletableFuture<Void> large = budget.take(6);
        budget.age(Duration.ofSeconds(10));
        CompletableFuture<Void> small = budget.take(1);
        assertThat(large).isNotDone();

        budget.age(Duration.ofSeconds(1));

        assertThat(large).isCompletedExceptionally();
        assertThat(small).isCompleted();
    }

    @Test
    void aDemandAboveTheCapacityIsServedAlone() {
        assertThat(budget.take(20)).isDone();
        assertThat(budget.take(1)).isNotDone();
    }
}
