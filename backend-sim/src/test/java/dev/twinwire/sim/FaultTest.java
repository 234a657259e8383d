package dev.twinwire.sim;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.spi.Event;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class FaultTest {
  private final Pair pair = Pair.manual(3);
  private final Simulation sim = pair.sim;
  private final End a = pair.a;
  private final End b = pair.b;

  @AfterEach
  void close() {
    pair.close();
  }

  private WorkStatus probe() {
    a.post(new WorkRequest(1).probe(1));
    return a.awaitCompletion().status();
  }

  @Test
  void delaysOfLinkAndNodeAddUpInEachDirection() {
    pair.link().delay(Duration.ofMillis(100));
    b.node.delay(Duration.ofMillis(50));
    Duration before = sim.elapsed();
    assertThat(probe()).isEqualTo(WorkStatus.SUCCESS);
    assertThat(sim.elapsed().minus(before))
        .isBetween(Duration.ofMillis(300), Duration.ofMillis(301));
  }

  @Test
  void shortOutagesAreSurvived() {
    assertSurvives(a.node::stall, a.node::resume);
    assertSurvives(b.node::stall, b.node::resume);
    assertSurvives(pair.link()::stall, pair.link()::resume);
    assertSurvives(pair.link()::partition, pair.link()::heal);
    assertSurvives(() -> b.node.setPortActive(false), () -> b.node.setPortActive(true));
    assertThat(List.of(b.awaitEvent(), b.awaitEvent()))
        .containsExactly(new Event.PortChanged(false), new Event.PortChanged(true));
  }

  private void assertSurvives(Runnable begin, Runnable end) {
    begin.run();
    a.write(1, b.region, End.BYTES);
    sim.advance(Duration.ofSeconds(1));
    assertThat(a.poll()).isNull();
    end.run();
    assertThat(a.awaitCompletion().status()).isEqualTo(WorkStatus.SUCCESS);
  }

  @Test
  void longPartitionFailsWorkInTimeAndLosesItsPackets() {
    a.memory.fill((byte) 1);
    pair.link().partition();
    a.write(1, b.region, 8);
    sim.advance(Duration.ofSeconds(2));
    assertThat(a.poll().status()).isEqualTo(WorkStatus.RETRY_EXCEEDED);
    pair.link().heal();
    sim.runUntilIdle();
    assertThat(b.memory.get(JAVA_BYTE, 0)).isZero();
  }

  @Test
  void stalledWriteLandsAfterItsSenderWasKilled() {
    a.memory.fill((byte) 1);
    pair.link().stall();
    a.write(1, b.region, 8);
    sim.advance(Duration.ofMillis(1));
    a.node.kill();
    assertThat(b.memory.get(JAVA_BYTE, 0)).isZero();
    pair.link().resume();
    sim.runUntilIdle();
    assertThat(b.memory.get(JAVA_BYTE, 0)).isOne();
  }

  @Test
  void sendThatWaitsForAReceiveNoticesTheDeathOfItsPeer() {
    a.send(1, 8);
    sim.runUntilIdle();
    b.node.powerOff();
    assertThat(a.awaitCompletion().status()).isEqualTo(WorkStatus.RETRY_EXCEEDED);
  }

  @Test
  void killDisconnectsPeersAndARestartServesTheSameAddress() {
    b.node.kill();
    assertThat(a.awaitEvent()).isEqualTo(new Event.Disconnected(a.queuePair.number()));
    assertThat(b.node.resources()).isEqualTo(Resources.NONE);
    End refused = new End(a.node);
    refused.dial(b.node);
    assertThat(((Event.Rejected) refused.awaitEvent()).nobodyListens()).isTrue();

    b.node.restart();
    End reborn = new End(b.node);
    reborn.device.listen(End.PORT);
    End caller = new End(a.node);
    caller.dial(b.node);
    reborn.acceptNext();
    assertThat(caller.awaitEvent()).isInstanceOf(Event.Established.class);
    assertThat(probe()).isEqualTo(WorkStatus.RETRY_EXCEEDED);
    assertThatThrownBy(b.node::restart).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void hostDeathIsSilent() {
    b.node.powerOff();
    sim.runUntilIdle();
    assertThat(a.pollEvent()).isNull();
    assertThat(probe()).isEqualTo(WorkStatus.RETRY_EXCEEDED);
    End caller = new End(a.node);
    caller.dial(b.node);
    assertThat(caller.awaitEvent()).isInstanceOf(Event.Unreachable.class);
  }

  @Test
  void queuePairErrorIsReportedAndFlushes() {
    b.receive(1);
    assertThat(b.node.failQueuePair(5)).isTrue();
    assertThat(b.awaitEvent()).isInstanceOf(Event.QueuePairFailed.class);
    assertThat(b.awaitCompletion().status()).isEqualTo(WorkStatus.FLUSHED);
    assertThat(b.node.failQueuePair(0)).isFalse();
    assertThat(probe()).isEqualTo(WorkStatus.RETRY_EXCEEDED);
  }

  @Test
  void removedDeviceCompletesNothingAndCanBeClosed() {
    a.write(1, b.region, 8);
    a.node.removeDevice();
    sim.runUntilIdle();
    assertThat(a.pollEvent()).isInstanceOf(Event.DeviceFailed.class);
    assertThat(a.poll()).isNull();
    assertThatThrownBy(() -> a.node.backend().open(null)).isInstanceOf(TransportException.class);
    a.queuePair.close();
    a.region.close();
    a.mapping.close();
    a.completions.close();
    a.domain.close();
    a.device.close();
    assertThat(a.node.resources()).isEqualTo(Resources.NONE);
    a.node.restoreDevice();
    assertThat(new End(a.node).node.resources().queuePairs()).isOne();
  }

  @Test
  void onlyTheKthCallIsRefused() {
    a.node.refusePost(2);
    a.node.refuseReceive(1);
    a.node.refuseRegistration(2);
    a.node.refuseMapping(1);
    assertThat(List.of(a.send(1, 8), a.send(2, 8), a.send(3, 8))).containsExactly(1, 0, 1);
    assertThat(List.of(a.receive(1), a.receive(2))).containsExactly(0, 1);
    a.domain.register(a.memory, End.ALL).close();
    Resources before = a.node.resources();
    assertThatThrownBy(() -> a.domain.register(a.memory, End.ALL)).hasMessageContaining("injected");
    assertThatThrownBy(() -> a.node.backend().host().map(1)).hasMessageContaining("injected");
    assertThat(a.node.resources()).isEqualTo(before);
    a.node.refuseRegistration(1);
    a.node.clearPlannedFaults();
    assertThat(a.domain.register(a.memory, End.ALL).length()).isEqualTo(End.BYTES);
    assertThatThrownBy(() -> a.node.refusePost(0)).isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void injectedRejectionIsUnseenByTheListener() {
    b.node.rejectConnection(1);
    End caller = new End(a.node);
    caller.dial(b.node);
    assertThat(((Event.Rejected) caller.awaitEvent()).nobodyListens()).isFalse();
    assertThat(b.pollEvent()).isNull();
  }

  @Test
  void lostEventNeverComes() {
    a.node.loseConnectionEvent(1);
    b.queuePair.disconnect();
    sim.runUntilIdle();
    assertThat(a.pollEvent()).isNull();
  }

  @Test
  void dataArrivesBeforeALateEstablished() {
    try (Pair late = new Pair(Simulation.builder().manual(true))) {
      late.b.node.delayConnectionEvent(2, Duration.ofSeconds(1));
      late.b.receive(1);
      late.a.dial(late.b.node);
      late.b.acceptNext();
      late.a.awaitEvent();
      late.a.send(2, 8);
      assertThat(late.b.awaitCompletion().length()).isEqualTo(8);
      assertThat(late.b.pollEvent()).isNull();
      assertThat(late.b.awaitEvent()).isInstanceOf(Event.Established.class);
      assertThat(late.sim.elapsed()).isGreaterThan(Duration.ofSeconds(1));
    }
  }

  @Test
  void disconnectedMayComeBeforeTheLastCompletionIsInItsQueue() {
    assertThat(LongStream.range(0, 200).filter(FaultTest::disconnectedComesFirst)).isNotEmpty();
  }

  private static boolean disconnectedComesFirst(long seed) {
    try (Pair pair = Pair.manual(seed)) {
      pair.b.receive(1);
      pair.a.send(2, 8);
      pair.a.awaitCompletion();
      pair.a.queuePair.close();
      assertThat(pair.b.awaitEvent()).isInstanceOf(Event.Disconnected.class);
      if (pair.b.poll() != null) {
        return false;
      }
      pair.b.queuePair.fail();
      assertThat(pair.b.awaitCompletion().status()).isEqualTo(WorkStatus.SUCCESS);
      return true;
    }
  }

  @Test
  void killAtAnyEventOfAHandshakeAndSendLeavesTheSurvivorAbleToEnd() {
    Set<String> outcomes = new HashSet<>();
    for (int k = 1; k < 30; k++) {
      try (Pair run = new Pair(Simulation.builder().seed(k))) {
        run.b.receive(1);
        run.sim.afterEvents(k, run.b.node::kill);
        run.b.node.start("server", run.b::acceptNext);
        run.a.dial(run.b.node);
        Event first = run.a.awaitEvent();
        outcomes.add(first.getClass().getSimpleName());
        if (first instanceof Event.Established) {
          run.a.send(2, End.BYTES);
          outcomes.add(run.a.awaitCompletion().status().name());
        }
      }
    }
    assertThat(outcomes)
        .containsExactlyInAnyOrder("Rejected", "Established", "RETRY_EXCEEDED", "SUCCESS");
  }
}
