package dev.twinwire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.core.wire.Wire;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The worker reuses its request objects, and nothing of one use may show in the next. */
class ReuseTest {
  private static final int BEGIN_TAG = Wire.PACKET_HEADER_BYTES + Wire.ID_FRAME_BYTES;
  private static final int BEGIN_CODE = BEGIN_TAG + 2 * Long.BYTES;

  @Test
  void taggedMessageDoesNotCarryTheHandlerOfAnEarlierCall() {
    try (Pair pair = new Pair()) {
      pair.right.handle(0x5EC2E7, call -> call.reply(call.body()));
      Pair.Slot call = new Pair.Slot();
      pair.toRight.call(0x5EC2E7, MemorySegment.ofArray(new byte[1]), call);
      pair.await(call).orThrow();

      // Each send stays pending, so together they take every request object that the call had.
      for (long tag = 1; tag <= 4; tag++) {
        assertThat(beginOf(pair, tag).getInt(BEGIN_CODE)).as("the code of tag %d", tag).isZero();
      }
      for (long tag = 1; tag <= 4; tag++) {
        pair.right.discard(tag, Inbox.EXACT, Completion.IGNORE);
      }
      pair.until(() -> pair.left.describePending().isEmpty());
    }
  }

  /** Sends a message that waits for its receive, and returns the packet that announced it. */
  private static ByteBuffer beginOf(Pair pair, long tag) {
    List<MemorySegment> written = new ArrayList<>();
    pair.simulation.observeDma((node, region, offset, length, write) -> {
      if (write && node.index() == 1 && length >= BEGIN_CODE + Integer.BYTES) {
        written.add(region.asSlice(offset, length));
      }
    });
    pair.toRight.send(tag, MemorySegment.ofArray(new byte[100_000]), Completion.IGNORE);
    pair.simulation.runUntilIdle();
    pair.left.progress();
    pair.simulation.runUntilIdle();
    ByteBuffer packet =
        ByteBuffer.wrap(written.getLast().toArray(ValueLayout.JAVA_BYTE))
            .order(ByteOrder.LITTLE_ENDIAN);
    assertThat(packet.get(Wire.PACKET_HEADER_BYTES)).isEqualTo((byte) Wire.BEGIN);
    assertThat(packet.getLong(BEGIN_TAG)).isEqualTo(tag);
    pair.until(() -> pair.right.peek(tag, Inbox.EXACT) != null);
    return packet;
  }
}
