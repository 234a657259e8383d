package dev.twinwire.scenarios.exec;

import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.SimulatedFabric;
import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Violation;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Hands off: the script's memory is touched only where it is lent. The simulator shows each DMA as
 * it happens, even inside a slab whose key is valid; the shadows show the CPU's writes, and a real
 * device's, a little later.
 */
final class MemoryChecker implements Checker {
  private record Instant(int node, long nanos) {}

  private static final String KEPT_ALIVE =
      "an idle registration keeps an automatic arena of {} alive";

  private final Model model;
  private final Journal journal;

  /** Loans whose arena has been closed, under which a stale DMA is the script's own doing. */
  private final List<Loan> lost = new ArrayList<>();

  private final Map<Pages, ScriptNode> uncollected = new LinkedHashMap<>();
  private final Set<Instant> excused = new HashSet<>();

  MemoryChecker(Model model) {
    this.model = model;
    this.journal = model.journal;
    SimulatedFabric simulator = model.fabric.simulator();
    if (simulator != null) {
      simulator.simulation().observeDma(this::onDma);
    }
  }

  void created(Block block) {
    if (block.memory.isNative() && block.shadow.length > 0) {
      Block other = overlapping(block.node, block.memory.address(), block.shadow.length);
      if (other != null) {
        journal.fail(
            Check.HANDS_OFF, block.node.name(), "a new buffer overlaps {}, which is in use", other);
      }
      block.node.blocks.put(block.memory.address(), block);
    }
  }

  /**
   * An arena's memory is gone. If the pool reuses a buffer that is lent, the bytes will show it.
   */
  void freed(Block block) {
    if (!block.isPooled()) {
      block.loans.forEach(this::lost);
    }
    if (block.memory.isNative()) {
      block.node.blocks.remove(block.memory.address(), block);
    }
  }

  void lost(Loan loan) {
    if (!loan.lost) {
      loan.lost = true;
      lost.add(loan);
    }
  }

  /** Gives memory back. In a callback, the worker may have yet to drop a registration of it. */
  void release(ScriptNode node, Pages pages) {
    if (pages.release().getAsBoolean()) {
      return;
    }
    if (node.entered) {
      uncollected.put(pages, node);
    } else {
      journal.fail(Check.AUDIT, node.name(), KEPT_ALIVE, node);
    }
  }

  /** Does what the garbage collector would, for the arenas that a callback has dropped. */
  void collect() {
    uncollected
        .entrySet()
        .removeIf(each ->
            each.getValue().state() == Node.State.DEAD || each.getKey().release().getAsBoolean());
  }

  @Override
  public @Nullable Overdue overdue() {
    collect();
    return uncollected.values().stream()
        .map(node -> new Overdue(Check.AUDIT, node, KEPT_ALIVE, node))
        .findFirst()
        .orElse(null);
  }

  void returned(Loan loan) {
    lost.remove(loan);
  }

  boolean mayBeOverwritten(ScriptNode node) {
    return node.settings.zeroCopyReceives()
        && lost.stream().anyMatch(loan -> loan.writable && loan.block.node.equals(node));
  }

  void checkUntouched(Block block) {
    long offset = block.firstStrayByte();
    if (offset >= 0) {
      journal.fail(
          Check.HANDS_OFF,
          block.node.name(),
          "byte {} of the {} changed while no request had it",
          offset - block.guardBytes(),
          block);
    }
  }

  void checkZeroed(ScriptNode node, MemorySegment memory) {
    if (memory.mismatch(MemorySegment.ofArray(new byte[(int) memory.byteSize()])) >= 0) {
      journal.fail(Check.PAYLOAD, node.name(), "the worker's arena gave memory that is not zeroed");
    }
  }

  void checkNoEffect(Request request, Loan loan) {
    if (request.hadNoEffect() && !loan.block.isFreed() && loan.hasChanged()) {
      journal.fail(
          Check.DELIVERY, request.node.name(), "{} had no effect, but its memory changed", request);
    }
  }

  @Override
  public void inspect() {
    SimulatedFabric simulator = model.fabric.simulator();
    for (Violation found :
        simulator == null ? List.<Violation>of() : simulator.simulation().violations()) {
      if (found.kind() != Violation.Kind.STALE_DMA
          || !excused.contains(new Instant(found.node(), found.nanos()))) {
        journal.failQuoting(Check.DEVICE, model.header.nodes().get(found.node()), found.message());
      }
    }
  }

  private void onDma(SimNode device, MemorySegment region, long offset, int length, boolean write) {
    ScriptNode node = model.node(device.name());
    long address = region.address() + offset;
    for (Loan loan : lost) {
      if (loan.block.node.equals(node)
          && loan.overlaps(address - loan.block.memory.address(), length)) {
        excused.add(new Instant(device.index(), model.now()));
        return;
      }
    }
    Block block = length == 0 ? null : overlapping(node, address, length);
    if (block == null) {
      return;
    }
    long start = address - block.memory.address();
    for (long at = start; at < start + length; ) {
      Loan loan = block.loanAt(at, write);
      if (loan == null) {
        journal.fail(
            Check.HANDS_OFF,
            node.name(),
            write
                ? "the device wrote byte {} of the {}, which no request had for writing"
                : "the device read byte {} of the {}, which no request had",
            at - block.guardBytes(),
            block);
        return;
      }
      if (write && loan.granted && node.settings.isolation()) {
        checkIsolated(loan, region);
      }
      at = loan.end();
    }
  }

  private void checkIsolated(Loan loan, MemorySegment region) {
    long start = region.address() - loan.block.memory.address();
    if (start < loan.offset || start + region.byteSize() > loan.end()) {
      journal.fail(
          Check.HANDS_OFF,
          loan.block.node.name(),
          "despite isolation, a sender has a key to {} bytes for a receive of {}",
          region.byteSize(),
          loan.length);
    }
  }

  private static @Nullable Block overlapping(ScriptNode node, long address, long length) {
    Map.Entry<Long, Block> below = node.blocks.floorEntry(address + length - 1);
    return below != null && below.getKey() + below.getValue().shadow.length > address
        ? below.getValue()
        : null;
  }
}
