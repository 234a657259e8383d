package dev.twinwire.sim;

import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.WorkCompletion;
import dev.twinwire.spi.WorkStatus;
import java.util.ArrayDeque;

/** Completions that the device has delivered and the host has not polled. */
final class SimCompletionQueue extends Resource implements CompletionQueue {
  final SimDevice device;
  int users;

  private final int capacity;
  private final long pinnedBytes;
  private final ArrayDeque<Work> entries = new ArrayDeque<>();
  private boolean armed;
  private boolean overrun;

  SimCompletionQueue(SimDevice device, int asked) {
    super(device.process, "completion queue");
    this.device = device;
    capacity = process.temper().capacity(asked);
    pinnedBytes = process.queueMemory.ofCompletionQueue(asked);
    process.pin(pinnedBytes);
    device.completionQueues++;
  }

  @Override
  public int poll(WorkCompletion[] into) {
    long pause;
    synchronized (world) {
      enter();
      if (!entries.isEmpty() || !device.advancesOnPoll()) {
        return drain(into);
      }
      pause = world.pollNanos();
    }
    device.spin(pause);
    synchronized (world) {
      return drain(into);
    }
  }

  private int drain(WorkCompletion[] into) {
    int count = 0;
    while (count < into.length && !entries.isEmpty()) {
      Work work = entries.remove();
      boolean received = work.opcode == Opcode.RECEIVE && work.status == WorkStatus.SUCCESS;
      into[count].set(work.id, work.status, work.queuePair, received ? (int) work.length : 0);
      if (received && work.hasImmediate) {
        into[count].setImmediate(work.immediate);
      }
      if (work.slots != null) {
        work.slots.free(work.slotsHeld);
      }
      process.fabric.recycle(work);
      world.stir();
      count++;
    }
    return count;
  }

  @Override
  public void arm() {
    synchronized (world) {
      enter();
      armed = true;
    }
  }

  void add(Work work, SimQueuePair source) {
    boolean survives = process.temper().survivesOverrun();
    if (entries.size() == capacity || (overrun && !survives)) {
      lose(work, source, survives);
      return;
    }
    process.node.trace(
        TraceEvent.Kind.COMPLETION, work.queuePair, work.id, work.length, work.status.name());
    entries.add(work);
    if (armed) {
      armed = false;
      world.scheduler.raise(device.signal);
    }
  }

  private void lose(Work work, SimQueuePair source, boolean survives) {
    if (!overrun) {
      world.tracer.violation(
          process.node.index(),
          Violation.Kind.COMPLETION_OVERRUN,
          work.queuePair,
          "a completion queue of "
              + process.node
              + " overran its "
              + capacity
              + " entries and lost work "
              + work.id
              + " of queue pair "
              + work.queuePair);
    }
    if (!overrun || survives) {
      device.report(new Event.CompletionQueueOverrun(), this);
    }
    overrun = true;
    if (!survives) {
      source.failWith("its completion queue overran");
    } else if (work.opcode == Opcode.RECEIVE) {
      source.enterError(); // The driver's requester ignores an overrun, but its responder does not.
    }
  }

  @Override
  void destroy() {
    requireUnused(users, "queue pair");
    process.unpin(pinnedBytes);
    device.completionQueues--;
  }
}
