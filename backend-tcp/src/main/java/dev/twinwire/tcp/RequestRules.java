package dev.twinwire.tcp;

import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.WorkRequest;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** What makes a work request invalid when it is posted. Keys are checked later, as a NIC does. */
final class RequestRules {
  private RequestRules() {}

  /** Returns what is wrong with a request for a send queue, or null. */
  static @Nullable String faultOfSend(WorkRequest request, int maxScatter, int maxInlineBytes) {
    Opcode opcode = request.opcode();
    if ((request.isInline() || request.hasImmediate())
        && opcode != Opcode.SEND
        && opcode != Opcode.WRITE) {
      return "only a send or a write takes inline data or an immediate";
    }
    if ((opcode == Opcode.BIND || opcode == Opcode.PROBE) && request.entries() > 0) {
      return "a bind or a probe takes no scatter list";
    }
    if (request.isInline()) {
      return faultOfInline(request, maxInlineBytes);
    }
    if (request.totalLength() > Frame.MAX_MESSAGE_BYTES) {
      return "a request moves at most 1 GiB, not " + request.totalLength() + " bytes";
    }
    return switch (request.opcode()) {
      case SEND, WRITE, READ, PROBE -> faultOfScatter(request, maxScatter);
      case COMPARE_AND_SWAP, FETCH_AND_ADD ->
          request.entries() == 1
                  && request.totalLength() == Long.BYTES
                  && request.remoteAddress() % Long.BYTES == 0
              ? faultOfScatter(request, maxScatter)
              : "an atomic needs one scatter entry of 8 bytes and an address aligned to 8";
      case BIND ->
          request.window() instanceof TcpWindow ? null : "the window belongs to another backend";
      case RECEIVE -> "a receive must be posted with postReceives";
    };
  }

  /** Returns what is wrong with a request for a receive queue, or null. */
  static @Nullable String faultOfReceive(WorkRequest request, int maxScatter) {
    if (request.opcode() != Opcode.RECEIVE || request.isInline()) {
      return "postReceives takes only receives with a scatter list";
    }
    return faultOfScatter(request, maxScatter);
  }

  private static @Nullable String faultOfInline(WorkRequest request, int maxInlineBytes) {
    if (request.inlineLength() > maxInlineBytes) {
      return request.inlineLength() + " bytes are more than the inline limit of " + maxInlineBytes;
    }
    MemorySegment memory = request.inlineMemory();
    return memory.scope().isAlive() && memory.isAccessibleBy(Thread.currentThread())
        ? null
        : "the inline memory is closed, or confined to another thread";
  }

  private static @Nullable String faultOfScatter(WorkRequest request, int maxScatter) {
    if (request.entries() > maxScatter) {
      return request.entries()
          + " scatter entries are more than the queue's limit of "
          + maxScatter;
    }
    for (int i = 0; i < request.entries(); i++) {
      if (request.length(i) < 0) {
        return "a scatter entry has the negative length " + request.length(i);
      }
    }
    return null;
  }

  /** Returns whether a batch goes on; a fault of its first request is thrown. */
  static boolean admits(@Nullable String fault, int index) {
    if (fault != null && index == 0) {
      throw Checks.invalid(fault);
    }
    return fault == null;
  }
}
