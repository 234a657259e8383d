package dev.twinwire.core.call;

import dev.twinwire.core.memory.KeptMemory;
import dev.twinwire.core.message.Inbound;
import dev.twinwire.core.util.Chain;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Calls or replies of one connection that wait, in order, for room and then for memory. What it has
 * got for the first is kept until that is admitted. The first may vanish meanwhile, so its length
 * is given each time.
 */
final class Line {
  final Chain<Inbound> waiting = new Chain<>();

  /** The room for the first. */
  final Room.Loan loan = new Room.Loan();

  private final Room.Share share;
  private final KeptMemory kept;
  private final Runnable onMemory;
  private KeptMemory.@Nullable Order order;
  private @Nullable MemorySegment memory;

  Line(Room.Share share, KeptMemory kept, Runnable onMemory) {
    this.share = share;
    this.kept = kept;
    this.onMemory = onMemory;
  }

  /** Returns the first; with none, lets go of what was got for one that has vanished. */
  @Nullable Inbound first() {
    Inbound first = waiting.first();
    if (first == null) {
      share.stopWaiting();
      loan.repay();
      dropOrder();
    }
    return first;
  }

  /** Returns whether {@link #loan} has this much, and otherwise waits for it. */
  boolean hasRoom(long bytes) {
    if (loan.isFor(bytes)) {
      return true;
    }
    loan.repay();
    return share.tryTake(bytes, loan);
  }

  /** Returns whether {@link #takeMemory} has the answer, and otherwise waits for it. */
  boolean askForMemory(long length) {
    if (order != null && order.length() != length) {
      dropOrder();
    }
    if (order == null) {
      memory = kept.take(length);
      if (memory != null) {
        return true;
      }
      order = kept.order(length, onMemory);
    }
    if (!order.isDone()) {
      return false;
    }
    memory = order.result();
    order = null;
    return true;
  }

  /** Returns memory that is its taker's to keep; null if the JVM had none. */
  @Nullable MemorySegment takeMemory() {
    MemorySegment taken = memory;
    memory = null;
    return taken;
  }

  /** Returns whether memory is on its way for a first whose peer sends it unasked. */
  boolean awaitsOnlyMemory() {
    Inbound first = waiting.first();
    return order != null && !order.isTold() && first != null && first.isEager();
  }

  String describe(String what) {
    return waiting.size()
        + " "
        + what
        + (order == null ? " wait for room; see Settings.maxCallBytes" : " wait for memory");
  }

  private void dropOrder() {
    if (order != null) {
      order.withdraw();
      order = null;
    }
  }
}
