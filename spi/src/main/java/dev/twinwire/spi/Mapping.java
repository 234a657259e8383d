package dev.twinwire.spi;

import java.lang.foreign.MemorySegment;

/** Pages from {@link Host#map}. */
public interface Mapping extends AutoCloseable {
  /** Returns the memory, which has a scope of its own. */
  MemorySegment segment();

  /** Gives the pages back and ends the segment's scope. Their address may be reused at once. */
  @Override
  void close();
}
