package dev.twinwire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.core.inspect.Inspection;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.sim.Profile;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * Short messages leave work out, such as their completions, which nobody should be able to tell.
 */
class ShortPathTest {
  private static final Duration SOON = Duration.ofMillis(5);

  private final MemorySegment word = MemorySegment.ofArray(new long[1]);

  @Test
  void eachLoneSendIsPostedWithinItsCall() {
    try (Pair pair = new Pair()) {
      for (int i = 0; i < 100; i++) {
        rest(pair);
        long before = pair.left.statistics().workRequests();
        pair.toRight.send(1, word, Completion.IGNORE);
        assertThat(pair.left.statistics().workRequests()).isEqualTo(before + 1);
        pair.right.receive(1, word, Completion.IGNORE);
      }
      assertThat(((Inspection) pair.left).hits(Probe.UNSIGNALED_RUN_FULL)).isPositive();
    }
  }

  @Test
  void flushNeedsNeitherAKeepaliveNorThePeersWorker() {
    try (Pair pair = new Pair()) {
      rest(pair);
      long before = pair.left.statistics().workRequests();
      Duration start = pair.simulation.elapsed();
      for (int i = 0; i < 10; i++) {
        pair.toRight.send(1, word, Completion.IGNORE);
        assertThat(pair.left.await(pair.toRight.flush(Completion.IGNORE)).isDone()).isTrue();
      }
      assertThat(pair.simulation.elapsed().minus(start)).isLessThan(SOON);
      // Only the first flush needs a probe.
      assertThat(pair.left.statistics().workRequests() - before).isEqualTo(11);
    }
  }

  @Test
  void closeConfirmsWhatArrivedBeforeThePeerAborted() {
    try (Pair pair = new Pair()) {
      rest(pair);
      pair.toRight.send(1, word, Completion.IGNORE);
      rest(pair);
      pair.toLeft.abort(Completion.IGNORE);
      pair.until(() -> pair.toRight.state() == Endpoint.State.CLOSED);

      assertThat(pair.left.await(pair.toRight.close(Completion.IGNORE)).isDone()).isTrue();
    }
  }

  @Test
  void manyEndpointsWithAFewMessagesEachLeaveWorkForTheRest() {
    try (Pair pair = new Pair()) {
      List<Endpoint> endpoints = new ArrayList<>();
      var address = pair.right.listen(0, Incoming::accept).address();
      for (int i = 0; i < 300; i++) {
        endpoints.add(pair.left.connect(address));
      }
      pair.until(() -> endpoints.stream().allMatch(each -> each.state() == Endpoint.State.OPEN));
      for (int round = 0; round < 4; round++) {
        endpoints.forEach(each -> each.send(1, word, Completion.IGNORE));
        rest(pair);
      }
      Inspection inspection = (Inspection) pair.left;
      assertThat(inspection.hits(Probe.UNSIGNALED_BUDGET_SPENT)).isPositive();
      assertThat(inspection.checkInvariants()).isEmpty();

      long before = pair.left.statistics().workRequests();
      pair.toRight.send(2, MemorySegment.ofArray(new byte[8000]), Completion.IGNORE);
      assertThat(pair.left.statistics().workRequests()).isEqualTo(before + 1);
    }
  }

  @Test
  void sendsThatEndAtOnceDoNotCrowdArrivalsOutOfATurn() {
    try (Pair pair =
        new Pair(Profile.strict(), Settings.builder().maxUnexpectedMessages(32).build())) {
      rest(pair);
      pair.left.progress();
      // All this takes under a millisecond, since a late turn would take everything anyway.
      for (int i = 0; i < 4; i++) {
        pair.toLeft.send(1, word, Completion.IGNORE);
        pair.right.progress();
        pair.simulation.advance(Duration.ofNanos(150_000));
      }
      for (int i = 0; i < 8; i++) {
        pair.toRight.send(1, word, Completion.IGNORE);
      }
      pair.left.progress();
      assertThat(pair.left.statistics().messagesReceived()).isEqualTo(4);
    }
  }

  private static void rest(Pair pair) {
    Duration end = pair.simulation.elapsed().plus(SOON);
    pair.until(() -> pair.simulation.elapsed().compareTo(end) >= 0);
  }
}
