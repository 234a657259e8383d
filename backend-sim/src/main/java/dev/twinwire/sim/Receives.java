package dev.twinwire.sim;

import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.WorkRequest;
import java.util.ArrayDeque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Posted receives, of one queue pair or shared. As a task, it rouses senders that wait for one. */
final class Receives extends Task {
  final SimDomain domain;
  final Slots slots;

  private final int maxScatter;
  private final ArrayDeque<Work> posted = new ArrayDeque<>();
  private final ArrayDeque<Requester> starved = new ArrayDeque<>(1);

  Receives(SimDomain domain, int depth, int maxScatter) {
    this.domain = domain;
    this.maxScatter = maxScatter;
    slots = new Slots(domain.process.temper().capacity(depth));
  }

  int post(WorkRequest[] batch, int count, int queuePair) {
    Objects.checkFromIndexSize(0, count, batch.length);
    SimNode node = domain.process.node;
    int accepted = 0;
    for (; accepted < count; accepted++) {
      WorkRequest request = batch[accepted];
      String flaw = flawOf(request);
      if (flaw != null && accepted == 0) {
        throw Resource.invalid(flaw);
      }
      if (flaw != null || slots.isFull()) {
        break;
      }
      if (node.faults.receives.strikes()) {
        node.trace(TraceEvent.Kind.FAULT, queuePair, request.id(), 0, "receive refused");
        break;
      }
      Work work = domain.process.fabric.newWork().copyOf(request);
      slots.take();
      posted.add(work);
      node.trace(TraceEvent.Kind.POST, queuePair, work.id, work.length, Opcode.RECEIVE.name());
    }
    kick();
    return accepted;
  }

  private @Nullable String flawOf(WorkRequest request) {
    if (request.opcode() != Opcode.RECEIVE || request.isInline()) {
      return "a receive queue takes only receives with a scatter list";
    }
    return SimQueuePair.flawOfScatter(request, maxScatter);
  }

  boolean isEmpty() {
    return posted.isEmpty();
  }

  @Nullable Work take() {
    return posted.poll();
  }

  void rouseOnPost(Requester requester) {
    starved.add(requester);
  }

  private void kick() {
    if (!posted.isEmpty() && !starved.isEmpty()) {
      domain.world.kick(this, Pace.Stage.WIRE);
    }
  }

  /** One at a time, so that a thousand senders do not all retry for a single receive. */
  @Override
  void run() {
    if (!posted.isEmpty()) {
      starved.remove().rouse();
      kick();
    }
  }
}
