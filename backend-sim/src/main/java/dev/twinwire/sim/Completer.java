package dev.twinwire.sim;

import dev.twinwire.spi.Event;
import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.WorkStatus;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** Carries one work queue's finished work to its completion queue, in order but not at once. */
final class Completer extends Task {
  final SimCompletionQueue target;

  private final SimQueuePair queuePair;
  private final Slots slots;
  private final World world;
  private final ArrayDeque<Work> finished = new ArrayDeque<>(4);
  private int unreported;
  private @Nullable Event whenDrained;

  Completer(SimQueuePair queuePair, SimCompletionQueue target, Slots slots) {
    this.queuePair = queuePair;
    this.target = target;
    this.slots = slots;
    world = queuePair.world;
  }

  /** The one place where work ends. */
  void finish(Work work, WorkStatus status) {
    if (work.opcode != Opcode.PROBE || status != WorkStatus.SUCCESS) {
      world.progress();
    }
    if (queuePair.process.temper().holdsSlotsUntilPolled()) {
      unreported++;
    } else {
      slots.free(1);
    }
    if (status == WorkStatus.SUCCESS && !work.signaled && work.opcode != Opcode.RECEIVE) {
      queuePair.process.fabric.recycle(work);
      return;
    }
    work.status = status;
    work.queuePair = queuePair.number();
    work.slots = slots;
    work.slotsHeld = unreported;
    unreported = 0;
    finished.add(work);
    world.kick(this, Pace.Stage.COMPLETION);
  }

  /** Reports the event once all that has finished is in the completion queue. */
  void reportWhenDrained(Event event) {
    whenDrained = event;
    world.kick(this, Pace.Stage.COMPLETION);
  }

  @Override
  void run() {
    Work work = finished.poll();
    if (work != null) {
      target.add(work, queuePair);
    }
    if (!finished.isEmpty()) {
      world.kick(this, world.dice.below(4) == 0 ? Pace.Stage.COMPLETION : Pace.Stage.PACKET);
    } else if (whenDrained != null) {
      queuePair.domain.device.report(whenDrained, queuePair);
      whenDrained = null;
    }
  }

  @Override
  boolean isBlocked() {
    return queuePair.process.node.faults.stalled;
  }

  void discard() {
    slots.free(finished.stream().mapToInt(work -> work.slotsHeld).sum());
    finished.clear();
    whenDrained = null;
    world.cancel(this);
  }
}
