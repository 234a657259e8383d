package dev.twinwire.verbs;

import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.WorkRequest;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A queue pair's own receive queue, or a shared one. */
final class ReceiveWorkQueue extends WorkQueue {
  private final ReceiveEncoder encoder;
  private final int maxScatter;

  ReceiveWorkQueue(
      ReceiveEncoder encoder,
      MemorySegment function,
      long handle,
      EventQueue events,
      int maxScatter) {
    super(encoder.chain, function, handle, events);
    this.encoder = encoder;
    this.maxScatter = maxScatter;
  }

  @Override
  int encode(WorkRequest[] batch, int start, int limit) {
    int slot = 0;
    while (slot < limit && objection(batch[start + slot]) == null) {
      encoder.encode(slot, batch[start + slot]);
      slot++;
    }
    return slot;
  }

  @Override
  RuntimeException refusal(WorkRequest request) {
    return invalid(request, objection(request));
  }

  private @Nullable String objection(WorkRequest request) {
    if (request.opcode() != Opcode.RECEIVE || request.isInline()) {
      return "a receive queue takes only receives with a scatter list";
    }
    return ScatterLists.objection(request, maxScatter, Long.MAX_VALUE);
  }
}
