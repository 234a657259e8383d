package dev.twinwire.core.engine;

import dev.twinwire.LimitException;
import dev.twinwire.core.device.Nic;
import dev.twinwire.core.device.Outfit;
import dev.twinwire.core.device.Queues;
import dev.twinwire.core.device.ReceiveRing;
import dev.twinwire.core.device.Sizing;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.TransportException;
import java.time.Duration;

/**
 * Makes what a connection needs of the device: roomy queues while there is room, then lean ones.
 */
final class Outfitter {
  private static final int INLINE_BYTES = 128;

  /**
   * The receiver-not-ready (RNR) delay grows with the number of peers. So the more peers share the
   * receive buffers, the longer each waits before it repeats a packet that found none.
   */
  private static final long RETRY_NANOS_PER_PEER = 15_000;

  private static final long SHORTEST_RETRY_NANOS = 120_000;
  private static final long LONGEST_RETRY_NANOS = 20_000_000;

  private final Engine engine;
  private final Nic nic;
  private int inUse;
  private int roomyInUse;

  Outfitter(Engine engine, Nic nic) {
    this.engine = engine;
    this.nic = nic;
  }

  /** Makes all of it, or throws with none of it. */
  Outfit make(long serial) {
    Sizing sizing = nic.sizing();
    Queues queues = roomyInUse < sizing.roomyEndpoints() ? sizing.roomy() : sizing.lean();
    QueuePair queuePair = newQueuePair(queues, inUse);
    ReceiveRing ring =
        queues.ownReceives() == 0 ? null : new ReceiveRing(queuePair, serial, queues.ownReceives());
    Outfit outfit = new Outfit(nic, queues, queuePair, ring);
    inUse++;
    roomyInUse += queues.equals(sizing.roomy()) ? 1 : 0;
    try {
      if (ring != null) {
        ring.fill(engine.memory.wire, sizing.packetBytes());
      }
      return outfit;
    } catch (LimitException e) {
      destroy(outfit);
      throw e;
    }
  }

  /** Notes that it has been destroyed. */
  void takeBack(Outfit outfit) {
    inUse--;
    roomyInUse -= outfit.queues().equals(nic.sizing().roomy()) ? 1 : 0;
  }

  /** Destroys one that has carried nothing, and so needs no drain. */
  void destroy(Outfit outfit) {
    outfit.queuePair().close();
    ReceiveRing ring = outfit.ring();
    if (ring != null) {
      ring.free();
    }
    takeBack(outfit);
  }

  /** Throws unless a connection could be made. */
  void rehearse() {
    Outfit outfit = make(1);
    try {
      engine.staging.newReserve().free();
    } finally {
      destroy(outfit);
    }
  }

  private QueuePair newQueuePair(Queues queues, int others) {
    QueuePairSpec spec =
        QueuePairSpec.builder(nic.completions())
            .sharedReceiveQueue(nic.sharedQueue())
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
        return nic.domain().createQueuePair(spec);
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
