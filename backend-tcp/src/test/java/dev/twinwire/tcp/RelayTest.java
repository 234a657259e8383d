package dev.twinwire.tcp;

import static dev.twinwire.spi.WorkStatus.FLUSHED;
import static dev.twinwire.spi.WorkStatus.LOCAL_PROTECTION_ERROR;
import static dev.twinwire.spi.WorkStatus.REMOTE_ACCESS_ERROR;
import static dev.twinwire.spi.WorkStatus.REMOTE_OPERATION_ERROR;
import static dev.twinwire.spi.WorkStatus.RETRY_EXCEEDED;
import static dev.twinwire.spi.WorkStatus.SUCCESS;
import static dev.twinwire.tcp.Node.post;
import static dev.twinwire.tcp.Node.receive;
import static dev.twinwire.tcp.Node.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.spi.Event;
import dev.twinwire.spi.WorkCompletion;
import dev.twinwire.tcp.Node.Done;
import dev.twinwire.tcp.Node.Memory;
import dev.twinwire.tcp.Rig.Pair;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams that stop, for a while or for good, at any byte. */
class RelayTest {
  /** More than the kernel's buffers hold, so that its sender is stopped halfway. */
  private static final int HUGE = 16 << 20;

  @AutoClose private final Rig rig = new Rig();
  private final Node a = rig.a;
  private final Node b = rig.b;
  private final Relay.Stream out = rig.relay.toServer();
  private final Relay.Stream back = rig.relay.toClient();

  @ParameterizedTest
  @CsvSource({"1, 300", "7, 5000", "3000, 200000", "70000, 2500000"})
  void everyKindOfWorkSurvivesBeingSplit(int piece, int size) {
    out.split(1, piece);
    back.split(2, piece);
    Pair pair = rig.connectThroughRelay();
    Memory source = a.noise(size, 3);
    Memory inbox = b.zeros(size);
    Memory target = b.zeros(size);
    Memory copy = a.zeros(size);
    Memory counter = b.zeros(8);
    Memory old = a.zeros(8);
    counter.segment().set(ValueLayout.JAVA_LONG, 0, 40);
    receive(pair.b(), 9, inbox);

    post(
        pair.a(),
        source.addTo(source.addTo(request().send(1), 0, 101), 101, size - 101),
        target.writeFrom(2, source),
        target.readInto(3, copy),
        old.addTo(
            request().fetchAndAdd(4, counter.region().address(), counter.region().remoteKey(), 2)),
        request().probe(5).fenced());
    rig.untilDone(a, 5);

    assertThat(a.statuses()).containsOnly(SUCCESS);
    assertThat(a.done).extracting(Done::id).containsExactly(1L, 2L, 3L, 4L, 5L);
    assertThat(b.done).containsExactly(new Done(9, SUCCESS, size));
    for (Memory each : List.of(inbox, target, copy)) {
      assertThat(each.segment().mismatch(source.segment())).isEqualTo(-1);
    }
    assertThat(old.segment().get(ValueLayout.JAVA_LONG, 0)).isEqualTo(40);
    assertThat(counter.segment().get(ValueLayout.JAVA_LONG, 0)).isEqualTo(42);
  }

  @Test
  void aSendIsNeverDeliveredWhenItsStreamIsCutAtAnyByte() {
    int size = 20;
    for (int cutAt = 0; cutAt < FrameType.SEND.headerBytes + size; cutAt++) {
      try (Rig fresh = new Rig()) {
        Pair pair = fresh.connectThroughRelay();
        receive(pair.b(), 9, fresh.b.zeros(size));
        fresh.relay.toServer().holdAfter(cutAt);
        post(pair.a(), fresh.a.noise(size, 1).addTo(request().send(1)), request().probe(2));
        fresh.until(fresh.relay.toServer()::isHolding);

        fresh.relay.cut();
        fresh.take(fresh.a, Event.Disconnected.class);
        fresh.take(fresh.b, Event.Disconnected.class);
        pair.b().fail();
        fresh.step();

        assertThat(fresh.a.statuses())
            .as("cut at %d", cutAt)
            .containsExactly(RETRY_EXCEEDED, FLUSHED);
        assertThat(fresh.b.statuses()).as("cut at %d", cutAt).containsExactly(FLUSHED);
      }
    }
  }

  @Test
  void workCompletesOnlyWhenThePeerHasPlacedItsLastByte() {
    Pair pair = rig.connectThroughRelay();
    out.holdAfter(FrameType.WRITE.headerBytes + 999);
    post(pair.a(), b.zeros(1000).writeFrom(1, a.noise(1000, 1)));
    rig.until(out::isHolding);
    rig.elapse(Duration.ofSeconds(1));
    assertThat(a.done).isEmpty();

    out.release();
    rig.untilDone(a, 1);
    assertThat(a.statuses()).containsExactly(SUCCESS);
  }

  @ParameterizedTest
  @ValueSource(ints = {1000, HUGE})
  void aMessageThatIsBeingDroppedForWantOfAReceiveArrivesWholeLater(int size) {
    Pair pair = rig.connectThroughRelay();
    Memory source = a.noise(size, 1);
    Memory inbox = b.zeros(size);
    Memory second = b.zeros(8);
    out.holdAfter(size / 2);
    post(pair.a(), source.addTo(request().send(1)), source.addTo(request().send(2), 0, 8));
    rig.until(out::isHolding);
    rig.elapse(Duration.ofMillis(50));

    receive(pair.b(), 8, inbox);
    receive(pair.b(), 9, second);
    out.release();
    rig.untilDone(a, 2);

    assertThat(a.statuses()).containsExactly(SUCCESS, SUCCESS);
    assertThat(b.done).containsExactly(new Done(8, SUCCESS, size), new Done(9, SUCCESS, 8));
    assertThat(inbox.segment().mismatch(source.segment())).isEqualTo(-1);
  }

  @ParameterizedTest
  @ValueSource(ints = {1000, HUGE})
  void aTargetClosedInTheMiddleOfAWriteIsNotTouchedAgain(int size) {
    Pair pair = rig.connectThroughRelay();
    Memory target = b.zeros(size);
    out.holdAfter(size / 2);
    post(pair.a(), target.writeFrom(1, a.noise(size, 1)), request().probe(2));
    rig.until(() -> out.isHolding() && target.segment().get(ValueLayout.JAVA_LONG, 0) != 0);

    target.region().close();
    byte[] atClose = target.bytes();
    out.release();
    rig.untilDone(a, 2);

    assertThat(a.statuses()).containsExactly(REMOTE_ACCESS_ERROR, FLUSHED);
    assertThat(Arrays.mismatch(target.bytes(), atClose)).isEqualTo(-1);
    assertThat(rig.take(b, Event.QueuePairFailed.class).cause()).contains("key");
  }

  @Test
  void aSourceClosedInTheMiddleOfAReadGivesNothingMoreAway() {
    Pair pair = rig.connectThroughRelay();
    Memory source = b.zeros(HUGE);
    Memory sink = a.zeros(HUGE);
    back.holdAfter(1000);
    post(pair.a(), source.readInto(1, sink), request().probe(2));
    rig.until(back::isHolding);

    source.region().close();
    source.segment().fill((byte) 0x55);
    back.release();
    rig.untilDone(a, 2);

    assertThat(a.statuses()).containsExactly(REMOTE_ACCESS_ERROR, FLUSHED);
    assertThat(Arrays.mismatch(sink.bytes(), new byte[HUGE])).isEqualTo(-1);
  }

  @Test
  void aSourceClosedInTheMiddleOfASendFailsItAfterEarlierWork() {
    Pair pair = rig.connectThroughRelay();
    Memory source = a.noise(HUGE, 1);
    receive(pair.b(), 9, b.zeros(HUGE));
    out.holdAfter(0);
    post(pair.a(), request().probe(1), source.addTo(request().send(2)), request().probe(3));

    source.region().close();
    out.release();
    rig.untilDone(a, 3);
    pair.a().disconnect();
    rig.take(b, Event.Disconnected.class);

    assertThat(a.statuses()).containsExactly(SUCCESS, LOCAL_PROTECTION_ERROR, FLUSHED);
    assertThat(b.done).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1000, HUGE})
  void anArenaClosedUnderAReceiveFailsBothEnds(int size) {
    Pair pair = rig.connectThroughRelay();
    try (Arena arena = Arena.ofConfined()) {
      Memory inbox = b.register(arena.allocate(size, 8));
      receive(pair.b(), 9, inbox);
      out.holdAfter(size / 2);
      post(pair.a(), a.noise(size, 1).addTo(request().send(1)));
      rig.until(() -> inbox.segment().get(ValueLayout.JAVA_LONG, 0) != 0);
    }
    out.release();
    rig.untilDone(a, 1);

    assertThat(a.statuses()).containsExactly(REMOTE_OPERATION_ERROR);
    assertThat(b.statuses()).containsExactly(LOCAL_PROTECTION_ERROR);
  }

  @ParameterizedTest
  @ValueSource(ints = {1000, HUGE})
  void anArenaClosedUnderAReadFailsIt(int size) {
    Pair pair = rig.connectThroughRelay();
    try (Arena arena = Arena.ofShared()) {
      Memory sink = a.register(arena.allocate(size, 8));
      back.holdAfter(size / 2);
      post(pair.a(), b.noise(size, 1).readInto(1, sink));
      rig.until(() -> sink.segment().get(ValueLayout.JAVA_LONG, 0) != 0);
    }
    back.release();
    rig.untilDone(a, 1);

    assertThat(a.statuses()).containsExactly(LOCAL_PROTECTION_ERROR);
  }

  @Test
  void aSilentPeerFailsWorkAfterTheAnswerTimeoutHoweverMuchIsPosted() {
    Pair pair =
        rig.connect(
            rig.relay.address(), spec -> spec.answerTimeout(Duration.ofSeconds(30)), spec -> spec);
    out.holdAfter(0);
    for (int second = 0; second < 20; second++) {
      post(pair.a(), request().probe(second));
      rig.elapse(Duration.ofSeconds(1));
    }
    assertThat(a.done).isEmpty();

    rig.elapse(Duration.ofMillis(10_100));
    assertThat(a.statuses()).hasSize(20).startsWith(RETRY_EXCEEDED).endsWith(FLUSHED);
  }

  @Test
  void aPauseOfThisProcessIsNotHeldAgainstThePeer() {
    Pair pair = rig.connectThroughRelay();
    out.holdAfter(0);
    post(pair.a(), request().probe(1));
    rig.elapse(Duration.ofSeconds(1));

    rig.freeze(Duration.ofMinutes(5));
    rig.elapse(Duration.ofSeconds(1));
    out.release();
    rig.untilDone(a, 1);

    assertThat(a.statuses()).containsExactly(SUCCESS);
  }

  @Test
  void aWriteThatTricklesForLongerThanTheAnswerTimeoutSucceeds() {
    Pair pair = rig.connectThroughRelay();
    out.holdAfter(0);
    post(pair.a(), b.zeros(1000).writeFrom(1, a.noise(1000, 1)));
    for (int i = 0; i < 12; i++) {
      out.holdAfter(100);
      rig.elapse(Duration.ofSeconds(5));
    }
    rig.untilDone(a, 1);

    assertThat(a.statuses()).containsExactly(SUCCESS);
  }

  @Test
  void inPingPongNoAcknowledgementTravelsAlone() {
    Pair pair = rig.connectThroughRelay();
    Memory ball = a.zeros(8);
    Memory echo = b.zeros(8);
    long before = out.passed();
    for (int i = 0; i < 100; i++) {
      receive(pair.a(), 0, ball);
      receive(pair.b(), 0, echo);
      post(pair.a(), ball.addTo(request().send(1)));
      untilReceived(b);
      post(pair.b(), echo.addTo(request().send(1)));
      untilReceived(a);
    }

    assertThat(out.passed() - before).isEqualTo(100L * (FrameType.SEND.headerBytes + 8));
  }

  private void untilReceived(Node node) {
    WorkCompletion[] polled = WorkCompletion.array(4);
    // Read first, so that a pause of this thread does not make the sockets look neglected.
    long now = System.nanoTime();
    Rig.drive(rig.relay::step, () -> node.completions.poll(polled) > 0);
    assertThat(node.device.pollEvent(now)).isNull();
  }
}
