package dev.twinwire.spi.internal;

import dev.twinwire.spi.QueuePair;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Carries out atomics for a software device. A NIC's atomics are atomic against each other, and not
 * against the CPU's, so memory that a NIC serves must get all of them from that NIC.
 */
public interface AtomicUnit {
  /** One peer's atomic. */
  interface Job {
    /** Returns its 8 bytes, or null once the peer has gone or its key has been revoked. */
    @Nullable MemorySegment word();

    /** Returns where it arrived. */
    QueuePair queuePair();

    /** Returns whether it is a compare-and-swap, and not a fetch-and-add. */
    boolean compares();

    long operand();

    long swap();

    void succeed(long found);

    void fail();
  }

  /** Queues a job. Jobs end in order, and never within this call. */
  void submit(Job job);

  /**
   * Is told that keys have come or gone. From now on it touches only words that jobs still give.
   */
  void onKeysChanged();
}
