package dev.twinwire.scenarios.exec;

import dev.twinwire.scenarios.harness.SimulatedFabric;
import dev.twinwire.sim.ScriptedArena;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Memory of the script's own.
 *
 * @param backing the same memory, with each page once
 * @param release gives it back, and is false if something keeps it from being collected
 */
record Pages(MemorySegment memory, MemorySegment backing, BooleanSupplier release) {
  Pages(MemorySegment memory, BooleanSupplier release) {
    this(memory, memory, release);
  }

  static Pages closing(MemorySegment memory, Runnable close) {
    return new Pages(memory, always(close));
  }

  static BooleanSupplier always(Runnable close) {
    return () -> {
      close.run();
      return true;
    };
  }

  /** Returns memory in an arena of its own, which is closed, or dropped if it is automatic. */
  @SuppressWarnings("MustBeClosedChecker") // The pages own the arena.
  static Pages inArena(
      @Nullable SimulatedFabric simulator, String node, long bytes, boolean automatic) {
    if (simulator == null) {
      Arena arena = automatic ? Arena.ofAuto() : Arena.ofConfined();
      return closing(arena.allocate(bytes, Long.BYTES), automatic ? () -> {} : arena::close);
    }
    ScriptedArena arena = simulator.node(node).newArena();
    MemorySegment memory = arena.allocate(bytes, Long.BYTES);
    return automatic ? new Pages(memory, arena::collect) : closing(memory, arena::close);
  }
}
