package dev.twinwire.spi;

import java.lang.foreign.MemorySegment;
import java.util.Set;

/** A protection domain: a region's keys work from every queue pair of its domain, and no other. */
public interface Domain extends AutoCloseable {
  /**
   * Pins and registers native memory. The caller keeps the memory alive and reachable while work
   * may touch it. Overlapping regions each count against the pin limit.
   *
   * @throws TransportException {@code NO_RESOURCES} at the pin limit or for too large a region,
   *     {@code INVALID} for zero length or inconsistent rights, {@code BAD_MEMORY} for pages that
   *     cannot be pinned with these rights
   */
  Region register(MemorySegment memory, Set<Access> access);

  /**
   * Like {@link #register}, for memory that no local work will name. A device that gives a freed
   * key out again unchanged gives this region a new {@link Region#address}, so that the address and
   * key of a closed one reach nothing.
   */
  default Region registerForPeers(MemorySegment memory, Set<Access> access) {
    return register(memory, access);
  }

  /** Creates a queue pair that takes receives at once, and other work when it is connected. */
  QueuePair createQueuePair(QueuePairSpec spec);

  /** Creates a receive queue of at least this depth for several queue pairs. */
  default SharedReceiveQueue createSharedReceiveQueue(int depth, int maxScatter) {
    throw new UnsupportedOperationException("this device has no shared receive queues");
  }

  /**
   * Creates a window with remote rights on part of a region that has {@link Access#BIND_WINDOW}. It
   * opens when {@link WorkRequest#bind} completes, to that queue pair alone.
   */
  default Window createWindow(Region region, long address, long length, Set<Access> access) {
    throw new UnsupportedOperationException("this device has no memory windows");
  }

  /**
   * Destroys the domain.
   *
   * @throws TransportException {@code BUSY} if something made from it is still open
   */
  @Override
  void close();
}
