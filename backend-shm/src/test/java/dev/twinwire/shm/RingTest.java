package dev.twinwire.shm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.shm.Side.Pair;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@OnLinux
class RingTest {
  private static final byte[] LONG = new byte[Ring.BULK_BYTES];

  private long nowNanos;

  @AutoClose
  private final Side a =
      new Side(InetAddress.getLoopbackAddress(), new BulkBudget(1, () -> nowNanos));

  @AutoClose private final Side b = new Side();

  @ParameterizedTest
  @CsvSource({"1, true", "2, true", "3, true", "4, false"})
  void aStreamArrivesIntactHoweverItIsCut(long seed, boolean withBulkArea) throws IOException {
    if (!withBulkArea) {
      Side.write(a.connectTo(b).client(), LONG, 0, LONG.length);
    }
    Pair pair = a.connectTo(b);
    SplittableRandom random = new SplittableRandom(seed);
    byte[] sent = new byte[8 << 20];
    random.nextBytes(sent);
    ByteArrayOutputStream received = new ByteArrayOutputStream();

    for (int at = 0; received.size() < sent.length; ) {
      int before = at + received.size();
      for (int writes = 1 + random.nextInt(80); writes > 0; writes--) {
        int length = Math.min(1 + random.nextInt(1 << random.nextInt(19)), sent.length - at);
        at += Side.write(pair.client(), sent, at, length);
      }
      for (int reads = 1 + random.nextInt(80); reads > 0; reads--) {
        received.writeBytes(Side.read(pair.server()));
      }
      assertThat(at + received.size()).as("progress").isGreaterThan(before);
    }

    assertThat(received.toByteArray()).isEqualTo(sent);
  }

  @Test
  void theInputEndsBehindWhatWasWrittenBeforeTheClose() throws IOException {
    Pair pair = a.connectTo(b);
    Side.write(pair.client(), new byte[] {7}, 0, 1);
    pair.client().close();

    assertThat(b.select(0)).containsExactly(pair.server());
    assertThat(Side.read(pair.server())).containsExactly(7);
    assertThat(pair.server().peek()).isEqualTo(-1);
  }

  @Test
  void aBulkAreaPassesToAnotherRingOnlyWhenItIsEmptyAndIdle() throws IOException {
    Pair first = a.connectTo(b);
    ShmPipe second = a.connectTo(b).client();
    Side.write(first.client(), new byte[] {7}, 0, 1);
    byte[] unread = new byte[2000];
    new SplittableRandom(1).nextBytes(unread);
    Side.write(first.client(), unread, 0, unread.length);

    for (int sweep = 0; sweep < 3; sweep++, nowNanos += BulkBudget.SWEEP_NANOS) {
      assertThat(second.claim(LONG.length)).isEqualTo(Ring.INLINE_BYTES);
    }
    assertThat(Side.read(first.server())).containsExactly(7);
    assertThat(Side.read(first.server())).isEqualTo(unread);

    assertThat(second.claim(LONG.length)).isEqualTo(Ring.PIECE_BYTES);
    assertThat(first.client().claim(LONG.length)).isEqualTo(Ring.INLINE_BYTES);
    assertThat(first.server().memory().asSlice(Ring.TO_LISTENER.bulk(), 2000).toArray(JAVA_BYTE))
        .as("the released pages")
        .containsOnly(0);
    second.close();
    assertThat(first.client().claim(LONG.length)).isEqualTo(Ring.PIECE_BYTES);
  }

  @Test
  void noHeaderLeadsOutsideItsRing() throws IOException {
    ShmPipe pipe = a.connectTo(b).server();
    Ring ring = Ring.TO_LISTENER;
    SplittableRandom random = new SplittableRandom(1);
    int taken = 0;
    int refused = 0;
    for (int i = 0; i < 20_000; i++) {
      int place = random.nextInt(1 << random.nextInt(17));
      int length = random.nextInt(1 << random.nextInt(17));
      pipe.memory().set(JAVA_LONG, ring.slots(), Ring.header(1, length, place));
      try {
        assertThat(pipe.peek()).isEqualTo(length).isPositive();
        int start = place == 0 ? ring.slots() + Ring.HEADER_BYTES : ring.bulk();
        int room = place == 0 ? Ring.INLINE_BYTES : Ring.BULK_BYTES;
        assertThat(pipe.peekedAt()).isBetween(start, start + room - length);
        taken++;
      } catch (ProtocolException _) {
        refused++;
      }
    }
    assertThat(Math.min(taken, refused)).isGreaterThan(1000);
  }

  @Test
  void aHeaderOfAnotherLapIsRefused() throws IOException {
    ShmPipe pipe = a.connectTo(b).server();
    pipe.memory().set(JAVA_LONG, Ring.TO_LISTENER.slots(), Ring.header(2, 8, 0));

    assertThatThrownBy(pipe::peek).isInstanceOf(ProtocolException.class);
  }

  @ParameterizedTest
  @ValueSource(longs = {-1, Ring.SLOTS + 1, Long.MAX_VALUE})
  void anImpossibleCountOfPiecesBreaksBothHalves(long count) throws IOException {
    ShmPipe pipe = a.connectTo(b).client();
    pipe.memory().set(JAVA_LONG, Ring.TO_LISTENER.taken(), count);
    for (int i = 0; i < Ring.SLOTS; i++) {
      Side.write(pipe, LONG, 0, 1);
    }

    assertThatThrownBy(() -> pipe.claim(1)).isInstanceOf(ProtocolException.class);
    assertThat(a.select(0)).containsExactly(pipe);
    assertThatThrownBy(pipe::peek).isInstanceOf(ProtocolException.class);
  }
}
