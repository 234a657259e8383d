package dev.twinwire.verbs;

import dev.twinwire.verbs.Structs.Context;
import java.lang.foreign.MemorySegment;

/** The verbs that {@code verbs.h} has only as inline calls through a context's table. */
record Operations(
    MemorySegment postSend,
    MemorySegment postReceive,
    MemorySegment postSharedReceive,
    MemorySegment poll,
    MemorySegment arm,
    MemorySegment allocateWindow,
    MemorySegment deallocateWindow) {
  static Operations of(long context) {
    return new Operations(
        at(context + Context.POST_SEND),
        at(context + Context.POST_RECV),
        at(context + Context.POST_SRQ_RECV),
        at(context + Context.POLL_CQ),
        at(context + Context.REQ_NOTIFY_CQ),
        at(context + Context.ALLOC_MW),
        at(context + Context.DEALLOC_MW));
  }

  private static MemorySegment at(long entry) {
    return MemorySegment.ofAddress(Memory.getLong(entry));
  }
}
