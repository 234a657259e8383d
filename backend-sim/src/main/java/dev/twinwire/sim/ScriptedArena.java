package dev.twinwire.sim;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/**
 * An arena whose end is an event of the simulation. The node's next allocation that fits gets the
 * same addresses, real and virtual, so a stale region overwrites the next owner as on a real host.
 * Each allocation starts on a page of its own.
 */
public final class ScriptedArena implements Arena {
  private final World world;
  private final AddressSpace memory;
  private final Arena lifetime;
  private final List<Pages> allocations = new ArrayList<>();

  ScriptedArena(World world, AddressSpace memory) {
    this.world = world;
    this.memory = memory;
    lifetime = memory.newScope();
  }

  @Override
  public MemorySegment allocate(long byteSize, long byteAlignment) {
    if (byteSize < 0 || byteAlignment <= 0 || Long.bitCount(byteAlignment) != 1) {
      throw new IllegalArgumentException(
          "cannot allocate " + byteSize + " bytes aligned to " + byteAlignment);
    }
    synchronized (world) {
      world.enter();
      if (!scope().isAlive()) {
        throw new IllegalStateException("the arena is closed");
      }
      Pages pages = memory.allocate(byteSize, byteAlignment, lifetime);
      allocations.add(pages);
      return pages.segment();
    }
  }

  @Override
  public MemorySegment.Scope scope() {
    return lifetime.scope();
  }

  /**
   * Does what the garbage collector would do to an automatic arena that the program has dropped.
   *
   * @return false, with nothing changed, if a region that is not suspended keeps it reachable
   */
  public boolean collect() {
    synchronized (world) {
      if (scope().isAlive() && allocations.stream().anyMatch(pages -> pages.holds > 0)) {
        return false;
      }
      end("collected");
      return true;
    }
  }

  /** Frees the memory, whatever regions it has. May be repeated. */
  @Override
  public void close() {
    synchronized (world) {
      end("closed");
    }
  }

  private void end(String how) {
    world.scheduler.enter();
    if (scope().isAlive()) {
      lifetime.close();
      allocations.reversed().forEach(pages -> memory.free(pages, how));
      allocations.clear();
    }
  }
}
