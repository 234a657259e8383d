package dev.twinwire.sim;

import dev.twinwire.spi.SharedReceiveQueue;
import dev.twinwire.spi.WorkRequest;

/** Receives that several queue pairs draw on. */
final class SimSharedQueue extends Resource implements SharedReceiveQueue {
  final SimDomain domain;
  final Receives receives;
  int users;

  private final long pinnedBytes;

  SimSharedQueue(SimDomain domain, int depth, int maxScatter) {
    super(domain.process, "shared receive queue");
    this.domain = domain;
    pinnedBytes = process.queueMemory.ofSharedQueue(depth, maxScatter);
    process.pin(pinnedBytes);
    receives = new Receives(domain, depth, maxScatter);
    domain.sharedQueues++;
  }

  @Override
  public int postReceives(WorkRequest[] batch, int count) {
    synchronized (world) {
      enter();
      return receives.post(batch, count, 0);
    }
  }

  @Override
  void destroy() {
    requireUnused(users, "queue pair");
    world.cancel(receives);
    process.unpin(pinnedBytes);
    domain.sharedQueues--;
  }
}
