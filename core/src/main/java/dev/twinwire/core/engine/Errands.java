package dev.twinwire.core.engine;

import dev.twinwire.AcceptHandler;
import dev.twinwire.LimitException;
import dev.twinwire.spi.TransportException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** What other threads leave for a worker: buffers that they have freed, and new connections. */
final class Errands {
  private record Handover(LooseArrival arrival, AcceptHandler handler) {}

  private final Engine engine;
  private final Queue<PoolBuffer> freed = new ConcurrentLinkedQueue<>();
  private final Queue<Handover> handovers = new ConcurrentLinkedQueue<>();
  private volatile boolean closing;

  Errands(Engine engine) {
    this.engine = engine;
  }

  /** Any thread. It wakes nobody: an allocation collects first, and so does the tidy timer. */
  void free(PoolBuffer buffer) {
    freed.add(buffer);
  }

  /** Any thread. */
  void handOver(LooseArrival arrival, AcceptHandler handler) {
    handovers.add(new Handover(arrival, handler));
    if (closing) {
      refuseHandovers();
    } else {
      engine.nics.wake();
    }
  }

  /** Does them all, and returns how many connections it took over. */
  int run() {
    collectFreed();
    int adopted = 0;
    for (Handover next = handovers.poll(); next != null; next = handovers.poll()) {
      try {
        engine.sessions.adopt(next.arrival, next.handler);
        adopted++;
      } catch (LimitException | TransportException _) {
        // The peer has been refused, and is the only one who needs to know.
      }
    }
    return adopted;
  }

  void collectFreed() {
    for (PoolBuffer buffer = freed.poll(); buffer != null; buffer = freed.poll()) {
      buffer.release();
    }
  }

  /** Refuses the connections that wait, and all that come later. Any thread, once it is set. */
  void refuseHandovers() {
    closing = true;
    for (Handover next = handovers.poll(); next != null; next = handovers.poll()) {
      next.arrival.reject();
    }
  }
}
