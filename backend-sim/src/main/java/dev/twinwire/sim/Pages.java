package dev.twinwire.sim;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * A run of pages that the simulator owns. Each tenant has a generation, so a region can tell that
 * the pages it was bound to have changed hands. They exist for as long as a region pins them.
 */
final class Pages {

  enum State {
    IN_USE,
    /** Kept for the next allocation from a scripted arena. */
    SPARE,
    /** Unmapped, but perhaps still pinned. */
    RETIRED,
    FREED
  }

  final long allocation;
  final long realAddress;
  final long virtualAddress;
  final long capacity;

  State state = State.IN_USE;
  long generation;
  long bytes;

  /** The tenant's arena. */
  Arena arena = Arena.global();

  /** Regions of any generation. */
  int pins;

  /** Regions of this generation that are not suspended, and so keep it reachable. */
  int holds;

  Pages(long allocation, long realAddress, long virtualAddress, long capacity) {
    this.allocation = allocation;
    this.realAddress = realAddress;
    this.virtualAddress = virtualAddress;
    this.capacity = capacity;
  }

  MemorySegment segment() {
    return NativeHeap.view(realAddress, bytes, arena);
  }
}
