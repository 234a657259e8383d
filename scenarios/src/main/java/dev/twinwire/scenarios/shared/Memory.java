package dev.twinwire.scenarios.shared;

import dev.twinwire.Buffer;
import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.exec.Inapplicable;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.MemoryKind;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The memory of one step. */
final class Memory {
  private static int lastKey(Model model) {
    return model.requests.size() + model.members.stream().mapToInt(m -> m.poolMemory.size()).sum();
  }

  final MemorySegment segment;

  /** What it held when it was handed to the library. */
  final byte[] original;

  /** The request that uses it. */
  @Nullable Request user;

  /** Whether its owner has closed it, and so may not look at it. */
  boolean freed;

  /** Whether it was closed under a request, which nothing but pool memory survives. */
  boolean lost;

  private final Member member;
  private final Step step;
  private final Runnable release;

  private Memory(Member member, Step step, MemorySegment whole, long key, Runnable release) {
    this.member = member;
    this.step = step;
    this.release = release;
    original = Payload.fill(whole, key).toArray(ValueLayout.JAVA_BYTE);
    segment = kind(step) == MemoryKind.READ_ONLY ? whole.asReadOnly() : whole;
  }

  /** Makes memory of the kind that a step asks for, with bytes of its own. */
  @SuppressWarnings("MustBeClosedChecker") // The arenas are closed by free().
  static Memory of(Model model, Member member, Step step, long size) {
    long key = 31L * lastKey(model) + size;
    if (step.has(Field.CONFINED)) {
      Arena arena = Arena.ofConfined();
      return new Memory(member, step, arena.allocate(size, Long.BYTES), key, arena::close);
    }
    MemoryKind kind = kind(step);
    member.mayCache |= !isPool(step) && kind != MemoryKind.HEAP;
    return switch (kind) {
      case POOL, POOL_ARENA -> fromPool(model, member, step, size, key);
      case HEAP ->
          new Memory(member, step, MemorySegment.ofArray(new byte[(int) size]), key, () -> {});
      default -> {
        // The simulator's arenas have the same addresses in every run.
        Arena arena = Objects.requireNonNull(model.hosts.get(member.name)).newArena();
        Runnable release = kind == MemoryKind.AUTOMATIC ? () -> {} : arena::close;
        yield new Memory(member, step, arena.allocate(size, Long.BYTES), key, release);
      }
    };
  }

  private static Memory fromPool(Model model, Member member, Step step, long size, long key) {
    MemorySegment segment;
    Runnable release = () -> {};
    member.acquiring++;
    try {
      if (kind(step) == MemoryKind.POOL) {
        Buffer buffer = model.query(member, () -> member.worker.allocate(size));
        release = buffer::close;
        segment = buffer.segment();
      } else {
        Arena arena = model.query(member, member.worker::newArena);
        release = arena::close;
        segment = fromArena(model, member, arena, size);
      }
      Inapplicable.unless(member.isRunning(), "the worker has ended");
    } catch (Inapplicable e) {
      release.run();
      throw e;
    } finally {
      member.acquiring--;
    }
    model.require(segment.byteSize() == size, Check.PAYLOAD, member, "a buffer has the wrong size");
    for (Memory other : member.poolMemory) {
      model.require(
          !other.isInUse(model) || other.segment.asOverlappingSlice(segment).isEmpty(),
          Check.HANDS_OFF,
          member,
          "a new buffer overlaps the memory of {}",
          other.user);
    }
    Memory memory = new Memory(member, step, segment, key, release);
    member.poolMemory.add(memory);
    return memory;
  }

  private static MemorySegment fromArena(Model model, Member member, Arena arena, long size) {
    long alignment = 1L << (size % 13);
    if (size % 2 == 1) {
      var _ = model.query(member, () -> arena.allocate(1));
    }
    MemorySegment segment = model.query(member, () -> arena.allocate(size, alignment));
    model.require(
        !member.isRunning()
            || (segment.address() % alignment == 0
                && segment.scope().equals(arena.scope())
                && segment.mismatch(MemorySegment.ofArray(new byte[(int) size])) < 0),
        Check.PAYLOAD,
        member,
        "an arena's memory is not aligned, not zeroed or not in its scope");
    return segment;
  }

  static MemoryKind kind(Step step) {
    return step.choice(Field.MEMORY, MemoryKind.POOL);
  }

  private static boolean isPool(Step step) {
    return !step.has(Field.CONFINED)
        && (kind(step) == MemoryKind.POOL || kind(step) == MemoryKind.POOL_ARENA);
  }

  boolean isPool() {
    return isPool(step);
  }

  boolean isConfined() {
    return step.has(Field.CONFINED);
  }

  /**
   * A request that is being ended may let go of its memory a moment before its future tells, and
   * one that has started to send does so once it has copied the bytes.
   */
  private boolean isInUse(Model model) {
    return !freed
        || (user != null
            && user.isPending()
            && user.future != null
            && (!user.isOutbound() || user.end().sends.holdsBack(user, model.now()))
            && user.verb != Verb.ANSWER
            && !user.isGivenUp(model.now())
            && !member.mayRelay()
            && model.linksOf(member).stream().noneMatch(Link::isTroubled));
  }

  /** Returns whether a close leaves it to its request's callback to free it; every other one. */
  boolean isLeftToCallback() {
    return user != null && user.future != null && user.isPending() && user.id % 2 == 0;
  }

  boolean isReadable() {
    return !freed && segment.scope().isAlive() && !(isPool() && member.isBroken());
  }

  byte[] read(long length) {
    return segment.asSlice(0, Math.min(length, segment.byteSize())).toArray(ValueLayout.JAVA_BYTE);
  }

  /** Cuts it into as many segments as the step asks for. */
  List<MemorySegment> parts() {
    return cut(segment, step.count(Field.PARTS));
  }

  static List<MemorySegment> cut(MemorySegment whole, int count) {
    long size = whole.byteSize();
    return IntStream.range(0, count)
        .mapToObj(i -> whole.asSlice(size * i / count, size * (i + 1) / count - size * i / count))
        .toList();
  }

  void free() {
    if (!freed) {
      freed = true;
      release.run();
    }
  }

  /** Closes it a second time, which is misuse. */
  void freeAgain() {
    release.run();
  }

  /** Ends its use, and returns a check that nothing touches it from now on. */
  BooleanSupplier retire() {
    if (isPool() || isConfined() || !isReadable()) {
      free();
      member.poolMemory.remove(this);
      return () -> true;
    }
    if (!segment.isReadOnly()) {
      // What is still sent from it would now arrive changed.
      Payload.guard(segment);
    }
    byte[] left = read(segment.byteSize());
    return () -> freed || Arrays.equals(left, read(left.length));
  }
}
