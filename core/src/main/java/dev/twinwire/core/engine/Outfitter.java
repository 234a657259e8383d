package dev.twinwire.core.engine;

import dev.twinwire.LimitException;
import dev.twinwire.core.device.Queues;
import dev.twinwire.core.device.ReceiveRing;
import dev.twinwire.core.device.Sizing;
import dev.twinwire.core.pool.Block;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.TransportException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Makes what a connection needs of the device: roomy queues while there is room, then lean ones.
 */
final class Outfitter {
  private static final int INLINE_BYTES = 128;

  /**
   * The more peers there are, the longer each waits before it repeats a packet that found no room.
   */
  private static final long RETRY_NANOS_PER_PEER = 15_000;

  private static final long SHORTEST_RETRY_NANOS = 120_000;
  private static final long LONGEST_RETRY_NANOS = 20_000_000;

  record Outfit(Queues queues, QueuePair queuePair, Block reserve, @Nullable ReceiveRing ring) {}

  private final Engine engine;
  private int roomyInUse;

  Outfitter(Engine engine) {
    this.engine = engine;
  }

  /** Makes all of it for a worker that has this many connections, or throws with none of it. */
  Outfit make(long serial, int others) {
    Sizing sizing = engine.sizing;
    Queues queues = roomyInUse < sizing.roomyEndpoints() ? sizing.roomy() : sizing.lean();
    QueuePair queuePair = newQueuePair(queues, others);
    ReceiveRing ring =
        queues.ownReceives() == 0 ? null : new ReceiveRing(queuePair, serial, queues.ownReceives());
    try {
      if (ring != null) {
        ring.fill(engine.memory.wire, sizing.packetBytes());
      }
      Outfit outfit = new Outfit(queues, queuePair, engine.staging.newReserve(), ring);
      roomyInUse += queues.equals(sizing.roomy()) ? 1 : 0;
      return outfit;
    } catch (LimitException e) {
      destroy(queuePair, ring);
      throw e;
    }
  }

  /** Notes that a connection with these queues has gone. */
  void takeBack(Queues queues) {
    roomyInUse -= queues.equals(engine.sizing.roomy()) ? 1 : 0;
  }

  /** Throws unless a connection could be made. */
  void rehearse() {
    Outfit outfit = make(1, 0);
    destroy(outfit.queuePair(), outfit.ring());
    outfit.reserve().free();
    takeBack(outfit.queues());
  }

  private static void destroy(QueuePair queuePair, @Nullable ReceiveRing ring) {
    queuePair.close();
    if (ring != null) {
      ring.free();
    }
  }

  private QueuePair newQueuePair(Queues queues, int others) {
    QueuePairSpec spec =
        QueuePairSpec.builder(engine.nic.completions())
            .sharedReceiveQueue(engine.nic.sharedQueue())
            .sendDepth(queues.sendDepth())
            .receiveDepth(Math.max(1, queues.ownReceives()))
            .maxScatter(engine.sizing.maxScatter())
            .inlineBytes(INLINE_BYTES)
            .rnrDelay(
                Duration.ofNanos(
                    Math.clamp(
                        others * RETRY_NANOS_PER_PEER, SHORTEST_RETRY_NANOS, LONGEST_RETRY_NANOS)))
            .answerTimeout(engine.settings.peerTimeout())
            .trafficClass(engine.settings.trafficClass())
            .build();
    while (true) {
      try {
        return engine.nic.domain().createQueuePair(spec);
      } catch (TransportException e) {
        if (e.reason() != TransportException.Reason.NO_RESOURCES) {
          throw e;
        }
        // Queues count as pinned memory on most devices.
        if (!engine.memory.reclaimOne()) {
          throw new LimitException(
              "no room for another queue pair: "
                  + e.getMessage()
                  + "; close endpoints, or raise ulimit -l");
        }
      }
    }
  }
}
