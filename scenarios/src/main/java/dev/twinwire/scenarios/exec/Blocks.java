package dev.twinwire.scenarios.exec;

import dev.twinwire.Buffer;
import dev.twinwire.LimitException;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.SimulatedFabric;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.MemoryKind;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import dev.twinwire.sim.timeline.Moment;
import dev.twinwire.spi.Mapping;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The script's memory: makes it, lends it to requests, and frees it. */
final class Blocks {

  private static final byte SCRIBBLE = (byte) 0x3C;

  /** A swap succeeds only on a word that the script knows, so atomics get a few that are 0. */
  private static final int ZEROED_BYTES = 64;

  private final Model model;
  private final Journal journal;
  private final MemoryChecker checker;
  private final Map<String, Block> named = new HashMap<>();
  private final Set<Block> live = new LinkedHashSet<>();

  /**
   * Blocks whose request has ended. Some runs reuse them at once, others watch them for a while.
   */
  private final Deque<Block> watched = new ArrayDeque<>();

  private final int mostWatched;

  /** The names of the memory that the script fills or checks. */
  private final Set<String> kept = new HashSet<>();

  /** The names of the memory whose first part the script frees. */
  private final Set<String> split = new HashSet<>();

  Blocks(Model model, MemoryChecker checker) {
    this.model = model;
    this.journal = model.journal;
    this.checker = checker;
    this.mostWatched = Math.floorMod(model.header.seed(), 3) * 3;
  }

  /** Notes a step that is to come. */
  void foresee(Step step) {
    if (step.verb() == Verb.FILL || step.verb() == Verb.EXPECT_MEMORY) {
      kept.add(step.word(Field.BLOCK));
    } else if (step.has(Field.FIRST_PART)) {
      split.add(step.word(Field.BLOCK));
    }
  }

  void allocate(Step step) {
    Block block = create(model.running(step), kindOf(step), step.amount(Field.SIZE), false);
    name(step, block);
  }

  void free(Step step) {
    Block block = named(step, Field.BLOCK);
    if (step.has(Field.FIRST_PART)) {
      Inapplicable.unless(!block.isFreed() && block.loans.size() == 1, "no request has it");
      block.loans.getFirst().loseFirstPart(SCRIBBLE);
      checker.lost(block.loans.getFirst());
    } else if (!block.isFreed()) {
      Inapplicable.unless(mayFree(block), "this memory must stay until its requests have ended");
      free(block);
    } else if (block.kind == MemoryKind.POOL) {
      model.misuse(step, block.node, IllegalStateException.class, block::free);
    }
  }

  /** Frees a block and makes another of its size, which the simulator puts at the same address. */
  void remap(Step step) {
    Block old = named(step, Field.BLOCK);
    Inapplicable.unless(!old.isFreed() && !old.temporary, "it needs allocated memory that is live");
    free(step);
    if (old.used && !old.isPooled() && old.memory.isNative()) {
      journal.reach(Situation.CACHED_MEMORY_REMAPPED);
    }
    Block block = create(old.node, old.kind, old.shadow.length, false);
    block.name = old.name;
    block.kept = old.kept;
    named.put(block.name, block);
  }

  void invalidate(Step step) {
    Block block = named(step, Field.BLOCK);
    Inapplicable.unless(!block.isFreed(), "the memory has been freed");
    block.node.worker().invalidate(block.view());
  }

  /** Lends the memory that a step asks for. What is only read is first filled with fresh bytes. */
  @SuppressWarnings("MustBeClosedChecker") // The loan closes its arena.
  Loan lend(Step step, ScriptNode node, long size, boolean writable) {
    Block block;
    if (step.has(Field.IN)) {
      long at = step.amount(Field.AT);
      block = named(step, Field.IN);
      Inapplicable.unless(
          block.node.equals(node) && !block.isFreed() && !block.temporary,
          "'in' needs live memory from an allocate step of the same node");
      Inapplicable.unless(at + size <= block.shadow.length, "the range is outside the memory");
      Inapplicable.unless(
          !block.isLent(at, size, !writable), "another request is using that range");
    } else {
      block =
          create(node, kindOf(step), size + (step.isSparse() ? 0 : 2 * Block.GUARD_BYTES), true);
    }
    name(step, block);
    if (step.isSparse() && step.verb() != Verb.EXPOSE) {
      SparsePages.populate(block.view());
    }
    int offset = step.has(Field.IN) ? step.count(Field.AT) : block.guardBytes();
    int length = step.isSparse() ? SparsePages.covered(size) : (int) size;
    if (!writable && !block.isLent(offset, length, false)) {
      refill(block, offset, length);
    }
    Loan loan = new Loan(block, offset, length, writable, step.count(Field.PARTS));
    if (split.contains(block.name)
        && block.kind == MemoryKind.ARENA
        && loan.parts > 1
        && !writable) {
      loan.firstArena = Arena.ofConfined();
    }
    return loan;
  }

  /** Lends memory to be exposed, which nothing else may be using. */
  Loan lendToPeers(Step step, ScriptNode node) {
    Loan loan = lend(step, node, step.amount(Field.SIZE), true);
    loan.giveBack();
    refill(loan.block, loan.offset, loan.length);
    if (step.has(Field.ATOMIC) && !loan.block.kept) {
      loan.block.fill(loan.offset, Math.min(loan.length, ZEROED_BYTES), (byte) 0);
    }
    Loan exposed = new Loan(loan.block, loan.offset, loan.length, false, 1);
    exposed.exposed = true;
    return exposed;
  }

  private void refill(Block block, int offset, int length) {
    checker.checkUntouched(block);
    if (!block.kept || block.temporary) {
      Noise.fill(journal.newKey(), block.shadow, offset, length);
      block.publish(offset, length);
    }
  }

  /** Ends the loan of a request that has ended, and notes what it has received. */
  void takeBack(Request request) {
    Loan target = request.target();
    if (target != null) {
      checker.checkNoEffect(request, target);
      target.giveBack();
      request.received = target.content();
    }
    if (request.loan != null) {
      request.loan.giveBack();
    }
  }

  void giveBack(Request request) {
    if (request.loan != null) {
      giveBack(request.loan);
    }
    if (request.replyLoan != null) {
      giveBack(request.replyLoan);
    }
  }

  /** Does with memory what its owner may do once it is back: overwrites it, or frees it. */
  void giveBack(Loan loan) {
    Block block = loan.block;
    loan.giveBack();
    checker.returned(loan);
    if (block.isFreed()) {
      return;
    }
    checker.checkUntouched(block);
    if (block.kept) {
      return;
    }
    if (!block.isLent(loan.offset, loan.length, false)) {
      block.fill(loan.offset, loan.length, SCRIBBLE);
    }
    if (block.temporary) {
      watched.add(block);
    }
    if (watched.size() > mostWatched) {
      Block oldest = watched.remove();
      if (!oldest.isFreed() && oldest.node.state() != Node.State.DEAD) {
        free(oldest);
      }
    }
  }

  /** Frees what a worker's audit would otherwise miss. */
  void freePooled(ScriptNode node) {
    live.stream().filter(b -> b.node.equals(node) && b.isPooled()).toList().forEach(this::free);
  }

  long pooledAt(ScriptNode node) {
    return live.stream().filter(block -> block.node.equals(node) && block.isPooled()).count();
  }

  /** Frees a node's memory that is not lent, and returns whether that was all of it. */
  boolean freeIdle(ScriptNode node) {
    List<Block> own = live.stream().filter(block -> block.node.equals(node)).toList();
    own.stream().filter(block -> block.loans.isEmpty()).forEach(this::free);
    return own.stream().allMatch(block -> block.isFreed() || block.isPooled());
  }

  /** Frees all that no device can still reach. */
  void freeAll() {
    live.stream().filter(b -> b.node.state() == Node.State.CLOSED).toList().forEach(this::free);
  }

  /** Unmaps the sparse memory that a failure or a dead node has left, once no device runs. */
  void dropSparse() {
    live.stream().filter(block -> block.kind == MemoryKind.SPARSE).forEach(Block::free);
  }

  private boolean mayFree(Block block) {
    if (block.isPooled() || block.loans.isEmpty()) {
      return true;
    }
    // A real device would write into whatever the process has put there since.
    boolean harmless =
        model.fabric.simulator() != null
            || !(block.node.settings.zeroCopyReceives()
                && block.isLent(0, block.shadow.length, true));
    return (block.kind == MemoryKind.ARENA || block.kind == MemoryKind.READ_ONLY)
        && block.loans.stream().noneMatch(loan -> loan.exposed)
        && harmless;
  }

  private void free(Block block) {
    block.loans.forEach(Loan::closeFirstArena);
    checker.checkUntouched(block);
    if (block.kind == MemoryKind.RAW && block.node.settings.cacheRawMemory()) {
      block.node.worker().invalidate(block.memory);
    }
    if (!block.isPooled() && !block.loans.isEmpty()) {
      // What a real allocator does to freed memory, and what a transfer must then not pass on.
      block.memory.fill(SCRIBBLE);
    }
    live.remove(block);
    block.free();
    checker.freed(block);
    journal.note(block.node.name(), Moment.Sort.BUFFER_ENDS, block.key, "freed");
  }

  private Block create(ScriptNode node, MemoryKind kind, long bytes, boolean temporary) {
    Pages pages;
    try {
      pages = obtain(node, kind, bytes);
    } catch (LimitException e) {
      throw model.overLimit(node, e, node.isShortOfPins(bytes));
    }
    if (pages.memory().byteSize() != bytes) {
      journal.fail(
          Check.HANDS_OFF,
          node.name(),
          "asked for {} bytes, got {}",
          bytes,
          pages.memory().byteSize());
    }
    if (kind == MemoryKind.POOL_ARENA) {
      checker.checkZeroed(node, pages.memory());
    }
    Block block =
        new Block(
            journal.newKey(), node, kind, pages, () -> checker.release(node, pages), temporary);
    checker.created(block);
    block.blank();
    live.add(block);
    journal.note(node.name(), Moment.Sort.BUFFER_BEGINS, block.key, block);
    return block;
  }

  @SuppressWarnings({"MustBeClosedChecker", "restricted"}) // The pages own it; raw is the point.
  private Pages obtain(ScriptNode node, MemoryKind kind, long bytes) {
    return switch (kind) {
      case HEAP -> new Pages(MemorySegment.ofArray(new byte[(int) bytes]), () -> true);
      case POOL -> {
        Buffer buffer = node.worker().allocate(bytes);
        yield Pages.closing(buffer.segment(), buffer::close);
      }
      case POOL_ARENA -> {
        Arena arena = node.worker().newArena();
        try {
          yield Pages.closing(arena.allocate(bytes, Long.BYTES), arena::close);
        } catch (LimitException e) {
          arena.close();
          throw e;
        }
      }
      case RAW -> {
        Pages pages = map(node, bytes, false);
        MemorySegment raw = MemorySegment.ofAddress(pages.memory().address()).reinterpret(bytes);
        yield new Pages(raw, pages.release());
      }
      case SPARSE -> SparsePages.map(bytes);
      case ARENA, READ_ONLY, AUTOMATIC -> map(node, bytes, kind == MemoryKind.AUTOMATIC);
    };
  }

  /** A transfer whose arena was closed may overwrite the next owner, so there must be none. */
  private Pages map(ScriptNode node, long bytes, boolean automatic) {
    SimulatedFabric simulator = model.fabric.simulator();
    if (simulator == null || !checker.mayBeOverwritten(node)) {
      return Pages.inArena(simulator, node.name(), bytes, automatic);
    }
    Mapping fresh = simulator.node(node.name()).backend().host().map(bytes);
    return Pages.closing(fresh.segment(), fresh::close);
  }

  Block named(Step step, Field field) {
    Block block = named.get(step.word(field));
    if (block == null) {
      throw new Inapplicable("the step that it names has not been carried out");
    }
    model.running(block.node);
    return block;
  }

  private void name(Step step, Block block) {
    if (step.has(Field.AS) && !step.has(Field.IN)) {
      block.name = step.word(Field.AS);
      block.kept = kept.contains(block.name);
      named.put(block.name, block);
    }
  }

  private static MemoryKind kindOf(Step step) {
    return step.choice(Field.MEMORY, MemoryKind.POOL);
  }
}
