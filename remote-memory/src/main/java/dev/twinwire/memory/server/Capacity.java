package dev.twinwire.memory.server;

import dev.twinwire.memory.MemoryException;
import dev.twinwire.memory.MemoryException.Reason;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.Mapping;
import dev.twinwire.spi.TransportException;

/** The server's fixed budget of bytes, and the pages that are taken from it. */
final class Capacity {
  /** What a directory entry is charged besides its tag, so that the Java heap is bounded too. */
  static final int ENTRY_BYTES = 192;

  /** What a space is charged for existing. */
  static final int SPACE_BYTES = 1024;

  private final Host host;
  private final long total;
  private final long heapLimit = Runtime.getRuntime().maxMemory() / 3;
  private long mapped;
  private long onHeap;

  Capacity(Host host, long total) {
    this.host = host;
    this.total = total;
  }

  long total() {
    return total;
  }

  long used() {
    return mapped + onHeap;
  }

  long free() {
    return total - used();
  }

  /** Charges for objects on the Java heap, which may be far smaller than the capacity. */
  void take(long bytes) {
    requireRoom(bytes);
    if (onHeap + bytes > heapLimit) {
      throw new MemoryException(
          Reason.FULL,
          "the server is full: its directories take a third of its Java heap; raise its -Xmx");
    }
    onHeap += bytes;
  }

  void give(long bytes) {
    onHeap -= bytes;
  }

  /** Maps zeroed pages for at least this many bytes, and charges them. */
  Mapping map(long bytes) {
    requireRoom(bytes);
    long pages = Math.ceilDiv(bytes, host.pageBytes()) * host.pageBytes();
    requireRoom(pages);
    Mapping mapping = mapUncharged(pages);
    mapped += mapping.segment().byteSize();
    return mapping;
  }

  void unmap(Mapping mapping) {
    mapped -= mapping.segment().byteSize();
    mapping.close();
  }

  Mapping mapUncharged(long bytes) {
    try {
      return host.map(bytes);
    } catch (TransportException e) {
      throw new MemoryException(
          Reason.FULL, "the server's host is out of memory: " + e.getMessage(), e);
    }
  }

  private void requireRoom(long bytes) {
    if (bytes > free()) {
      throw new MemoryException(
          Reason.FULL,
          "the server is full: %d more bytes are needed, and %d of its %d are free"
              .formatted(bytes, free(), total));
    }
  }
}
