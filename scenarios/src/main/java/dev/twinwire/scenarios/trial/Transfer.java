package dev.twinwire.scenarios.trial;

import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.WorkRequest;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * One request of a {@link Flow}, with memory of its own at both ends.
 *
 * @param data what a send, write or read moves, or the old value that an atomic must get
 * @param local null if it has none, as with inline data
 * @param remote the target, or for a send the memory of its receive
 */
@SuppressWarnings("ArrayRecordComponent") // Nobody changes or compares it.
record Transfer(WorkRequest request, byte[] data, @Nullable Memory local, @Nullable Memory remote) {
  static byte[] word(long value) {
    return ByteBuffer.allocate(Long.BYTES).order(ByteOrder.nativeOrder()).putLong(value).array();
  }

  long id() {
    return request.id();
  }

  boolean carriesData() {
    return request.opcode() == Opcode.SEND || request.opcode() == Opcode.WRITE;
  }

  boolean needsReceive() {
    return request.opcode() == Opcode.SEND || request.hasImmediate();
  }

  OptionalInt immediate() {
    return request.hasImmediate() ? OptionalInt.of(request.immediate()) : OptionalInt.empty();
  }

  /** Checks that the data is where it belongs. */
  void expectPlaced() {
    Memory destination = carriesData() ? remote : local;
    if (destination != null) {
      destination.expect("the data of " + this, data);
    }
  }

  @Override
  public String toString() {
    return request.opcode() + " " + id() + " of " + data.length + " bytes";
  }
}
