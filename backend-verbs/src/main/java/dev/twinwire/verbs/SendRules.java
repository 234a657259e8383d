package dev.twinwire.verbs;

import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.WorkRequest;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * What one send queue takes. Drivers check little of this, and each a different part: the rest
 * reaches the NIC, which answers by breaking the connection.
 */
record SendRules(int maxScatter, int maxInlineBytes, long maxMessageBytes) {
  /** Returns what is wrong with a request, or null. */
  @Nullable String objection(WorkRequest request) {
    Opcode opcode = request.opcode();
    if (opcode == Opcode.SEND || opcode == Opcode.WRITE) {
      return request.isInline()
          ? inlineObjection(request)
          : ScatterLists.objection(request, maxScatter, maxMessageBytes);
    }
    if (request.isInline() || request.hasImmediate()) {
      return "only a send or a write takes inline data or an immediate";
    }
    return switch (opcode) {
      case SEND, WRITE, READ -> ScatterLists.objection(request, maxScatter, maxMessageBytes);
      case COMPARE_AND_SWAP, FETCH_AND_ADD -> atomicObjection(request);
      case BIND, PROBE -> request.entries() == 0 ? null : "it takes no scatter list";
      case RECEIVE -> "a receive goes to postReceives";
    };
  }

  private @Nullable String inlineObjection(WorkRequest request) {
    MemorySegment memory = request.inlineMemory();
    if (request.inlineLength() > maxInlineBytes) {
      return "its inline data is longer than maxInlineBytes";
    }
    if (!memory.isNative()) {
      return "its inline data is on the heap";
    }
    return memory.scope().isAlive() && memory.isAccessibleBy(Thread.currentThread())
        ? null
        : "the arena of its inline data is closed, or confined to another thread";
  }

  private static @Nullable String atomicObjection(WorkRequest request) {
    if (request.entries() != 1 || request.length(0) != Long.BYTES) {
      return "an atomic needs one scatter entry of 8 bytes";
    }
    return request.remoteAddress() % Long.BYTES == 0
        ? null
        : "an atomic's target must be aligned to 8 bytes";
  }
}
