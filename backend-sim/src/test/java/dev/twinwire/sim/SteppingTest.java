package dev.twinwire.sim;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.spi.BackendProvider;
import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.Region;
import dev.twinwire.spi.SharedReceiveQueue;
import dev.twinwire.spi.WorkCompletion;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SteppingTest {
  @Test
  void manualPollsAdvanceNothingAndMemoryIsReadAfterThePost() {
    try (Pair pair = Pair.manual(1)) {
      pair.b.receive(1);
      pair.a.send(2, 8);
      long before = pair.sim.nanoTime();
      assertThat(pair.a.poll()).isNull();
      assertThat(pair.a.pollEvent()).isNull();
      assertThat(pair.sim.nanoTime()).isEqualTo(before);
      pair.a.memory.fill((byte) 5);
      long next = pair.sim.nanosToNextEvent();
      assertThat(pair.sim.step()).isTrue();
      assertThat(pair.sim.nanoTime()).isEqualTo(before + next);
      pair.sim.runUntilIdle();
      assertThat(pair.b.memory.get(JAVA_BYTE, 7)).isEqualTo((byte) 5);
      assertThat(pair.sim.step()).isFalse();
    }
  }

  @Test
  void eitherEndMayCompleteFirst() {
    Set<Integer> first = new HashSet<>();
    for (long seed = 0; seed < 40; seed++) {
      try (Pair pair = Pair.manual(seed)) {
        pair.b.receive(1);
        pair.a.send(2, 8);
        pair.stepUntil(TraceEvent.Kind.COMPLETION);
        first.add(pair.sim.trace().getLast().node());
      }
    }
    assertThat(first).containsExactlyInAnyOrder(0, 1);
  }

  @Test
  void onlyAFenceKeepsAWriteFromOvertakingARead() {
    assertThat(LongStream.range(0, 20).filter(seed -> readSeesLaterWrite(seed, false)))
        .isNotEmpty();
    assertThat(LongStream.range(0, 20).filter(seed -> readSeesLaterWrite(seed, true))).isEmpty();
  }

  private static boolean readSeesLaterWrite(long seed, boolean fenced) {
    try (Pair pair = Pair.manual(seed)) {
      Region local = pair.a.region;
      Region remote = pair.b.region;
      int last = End.BYTES - 2;
      pair.a.memory.set(JAVA_BYTE, last + 1, (byte) 1);
      pair.a.post(
          new WorkRequest(1)
              .read(1, remote.address(), remote.remoteKey())
              .add(local.address(), last + 1, local.localKey()));
      WorkRequest write =
          new WorkRequest(1)
              .write(2, remote.address() + last, remote.remoteKey())
              .add(local.address() + last + 1, 1, local.localKey());
      pair.a.post(fenced ? write.fenced() : write);
      pair.sim.runUntilIdle();
      return pair.a.memory.get(JAVA_BYTE, last) == 1;
    }
  }

  @Test
  void sendThatWaitsForAReceiveLeavesTheSimulationIdle() {
    try (Pair pair = Pair.manual(1)) {
      pair.a.send(1, End.BYTES);
      pair.sim.runUntilIdle();
      pair.sim.advance(Duration.ofHours(1));
      assertThat(pair.a.poll()).isNull();
      pair.b.receive(2);
      assertThat(pair.a.awaitCompletion().status()).isEqualTo(WorkStatus.SUCCESS);
    }
  }

  @Test
  void tryAwaitSeesOnlyArmedCompletions() {
    try (Pair pair = Pair.manual(1)) {
      pair.a.write(1, pair.b.region, 8);
      pair.sim.runUntilIdle();
      assertThat(pair.sim.tryAwait(pair.a.device)).isFalse();
      pair.a.completions.arm();
      pair.a.write(2, pair.b.region, 8);
      pair.sim.runUntilIdle();
      assertThat(pair.sim.tryAwait(pair.a.device)).isTrue();
      assertThat(pair.sim.tryAwait(pair.a.device)).isFalse();
    }
  }

  @Test
  void actionsRunAtTheirEventOrTime() {
    try (Pair pair = Pair.manual(1)) {
      List<Long> seen = new ArrayList<>();
      long events = pair.sim.events();
      long start = pair.sim.nanoTime();
      pair.sim.afterEvents(3, () -> seen.add(pair.sim.events() - events));
      pair.sim.after(Duration.ofSeconds(1), () -> seen.add(pair.sim.nanoTime() - start));
      pair.a.write(1, pair.b.region, End.BYTES);
      pair.sim.runUntilIdle();
      assertThat(seen).containsExactly(3L, 1_000_000_000L);
    }
  }

  @Test
  void actionThatWaitsIsReported() {
    try (Simulation sim = Simulation.create(1)) {
      sim.after(Duration.ZERO, sim::step);
      assertThatThrownBy(sim::step)
          .isInstanceOf(SimulationException.class)
          .hasMessageContaining("must not wait");
    }
  }

  @Test
  void spinningReachesADistantTimeOutButNotSoonAfterACompletion() {
    try (Pair pair = new Pair(Simulation.builder()).connect()) {
      pair.sim.advance(Duration.ofSeconds(5));
      pair.b.receive(1);
      pair.a.send(2, 8);
      long start = pair.sim.nanoTime();
      for (int i = 0; i < 200; i++) {
        assertThat(pair.a.pollEvent()).isNull();
      }
      assertThat(pair.sim.nanoTime() - start).isLessThan(2_000_000);
      assertThat(pair.a.poll().id()).isEqualTo(2);
      for (int i = 0; i < 15_000; i++) {
        assertThat(pair.a.poll()).isNull();
      }
      assertThat(pair.sim.nanoTime() - start).isGreaterThan(10_000_000_000L);
    }
  }

  @Test
  void aThousandSendersShareFourReceives() {
    int count = 1_000;
    try (Pair pair = new Pair(Simulation.builder().manual(true))) {
      SharedReceiveQueue shared = pair.b.domain.createSharedReceiveQueue(4, 1);
      CompletionQueue sent = pair.a.device.createCompletionQueue(count);
      for (int i = 0; i < count; i++) {
        QueuePair sender = pair.a.domain.createQueuePair(QueuePairSpec.builder(sent).build());
        sender.connect(pair.acceptor.address(), End.NO_DATA);
        QueuePair receiver =
            pair.b.domain.createQueuePair(pair.b.spec().sharedReceiveQueue(shared).build());
        ((Event.ConnectRequested) pair.b.awaitEvent()).request().accept(receiver, End.NO_DATA);
        assertThat(pair.b.awaitEvent()).isInstanceOf(Event.Established.class);
        sender.post(new WorkRequest[] {new WorkRequest(1).send(i)}, 1);
      }
      long before = pair.sim.events();
      Set<Integer> served = new HashSet<>();
      WorkRequest[] receive = {new WorkRequest(1).receive(0)};
      while (served.size() < count) {
        shared.postReceives(receive, 1);
        served.add(pair.b.awaitCompletion().queuePair());
      }
      pair.sim.runUntilIdle();
      assertThat(sent.poll(WorkCompletion.array(count))).isEqualTo(count);
      assertThat(pair.sim.events() - before).isLessThan(200L * count);
    }
  }

  @Test
  void providerGivesANodeThatConnectsToItself() {
    BackendProvider provider = ServiceLoader.load(BackendProvider.class).findFirst().orElseThrow();
    assertThat(provider.name()).isEqualTo("sim");
    assertThat(provider.rank()).isZero();
    SimNode node = ((SimProcess) provider.create()).node;
    End a = new End(node);
    End b = new End(node);
    b.device.listen(End.PORT);
    a.dial(node);
    b.acceptNext();
    assertThat(a.awaitEvent()).isInstanceOf(Event.Established.class);
  }
}
