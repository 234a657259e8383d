package dev.twinwire;

import static dev.twinwire.Crowd.body;
import static dev.twinwire.Crowd.call;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A worker holds so many unexpected messages, however many peers it has or had. */
class MessageBudgetTest {
  private static final int MOST = 100;
  private static final int ASSURED = 4;
  private static final int SHARED = 200;
  private static final int ENDPOINTS = 12;

  private final Crowd crowd =
      new Crowd(
          Settings.builder()
              .maxUnexpectedMessages(MOST)
              .endpointUnexpectedMessages(ASSURED)
              .sharedUnexpectedMessages(SHARED)
              .maxEndpoints(ENDPOINTS));
  private final Worker clients = crowd.worker(Settings.builder());

  @AfterEach
  void close() {
    crowd.close();
  }

  @Test
  void floodsShareOneLimitAndAQuietPeerIsStillServed() {
    IntStream.range(1, ENDPOINTS).forEach(_ -> flood(crowd.connect(clients), 1, 2 * MOST));
    crowd.server.handle(1, call -> call.reply(call.body()));
    Pair.Slot quiet = call(crowd.connect(clients), 1, 8);
    crowd.settle();

    assertThat(held()).isEqualTo((ENDPOINTS - 1) * ASSURED + SHARED);
    assertThat(quiet.result.status()).isEqualTo(Status.DONE);
    assertThat(crowd.server.describePending()).contains("their sender can send no more");
  }

  @Test
  void stuckPeerGetsTheMostOnceTheOthersAreConsumedThoughTheyStay() {
    IntStream.range(1, ENDPOINTS).forEach(_ -> flood(crowd.connect(clients), 1, MOST / 2));
    flood(crowd.connect(clients), 2, 2 * MOST);
    assertThat(crowd.server.describePending().lines())
        .anyMatch(line -> line.startsWith(ASSURED + " messages from endpoint " + ENDPOINTS));

    IntStream.range(0, (ENDPOINTS - 1) * MOST / 2)
        .forEach(_ -> crowd.server.discard(1, Inbox.EXACT, Completion.IGNORE));
    crowd.settle();

    assertThat(held()).isEqualTo(MOST);
  }

  @Test
  void departedPeersFillTheLimitAndThenKeepNewOnesOutUntilTheyAreRead() {
    int departed = 0;
    while (visit().isDone()) {
      assertThat(++departed).isLessThan(ENDPOINTS * ASSURED + SHARED);
    }
    assertThat(departed).isGreaterThan(2 * ENDPOINTS);
    assertThat(held()).isEqualTo(departed);

    crowd.server.discard(1, Inbox.EXACT, Completion.IGNORE);

    assertThat(visit().status()).isEqualTo(Status.DONE);
  }

  private Result visit() {
    Pair.Slot close = new Pair.Slot();
    Endpoint endpoint = clients.connect(crowd.address);
    endpoint.send(1, body(8), Completion.IGNORE);
    endpoint.close(close);
    crowd.settle();
    return close.result;
  }

  private void flood(Endpoint endpoint, long tag, int count) {
    IntStream.range(0, count).forEach(_ -> endpoint.send(tag, body(8), Completion.IGNORE));
    crowd.settle();
  }

  private long held() {
    return crowd.server.statistics().unexpectedMessages();
  }
}
