package dev.twinwire.scenarios.stream;

import dev.twinwire.ByteStream;
import dev.twinwire.Effect;
import dev.twinwire.Result;
import dev.twinwire.Status;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.harness.Op;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.spi.Trait;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** Writes to one stream, and knows what its reader may see. */
final class Writer {
  /** One write, whose bytes are the payload with its key. */
  private static final class Write {
    final long key;
    final int length;
    final Op op;
    final Memories.Loan loan;
    boolean freed;
    boolean cancelled;
    boolean seen;

    Write(long key, int length, Op op, Memories.Loan loan) {
      this.loan = loan;
      this.key = key;
      this.length = length;
      this.op = op;
    }

    void free() {
      freed = true;
      loan.free().run();
    }

    boolean isLeftOut() {
      return op.hasEnded() && op.await().effect() == Effect.NONE;
    }
  }

  boolean shut;

  private final End end;
  private final long firstKey;
  private final Memories memories;
  private final Dice dice;
  private final List<Write> writes = new ArrayList<>();

  /** Where the reader is: in which write, and how far. */
  private int current;

  private int offset;

  Writer(End end, long firstKey, Memories memories) {
    this.end = end;
    this.firstKey = firstKey;
    this.memories = memories;
    dice = memories.dice;
  }

  void write(int bytes) {
    Memories.Loan loan = memories.lend(end.node, bytes);
    long key = firstKey + writes.size();
    MemorySegment memory = Payload.fill(loan.segment(), key);
    ByteStream stream = end.endpoint.stream();
    List<MemorySegment> parts = dice.oneIn(4) ? cut(memory) : List.of();
    Op op =
        end.node.start(
            "write of " + bytes,
            done -> parts.isEmpty() ? stream.write(memory, done) : stream.write(parts, done));
    Write write = new Write(key, bytes, op, loan);
    writes.add(write);
    boolean late = shut || end.closed;
    if (loan.isPool() && dice.oneIn(4)) {
      write.free();
    }
    op.then(result -> {
      judge(write, late, result);
      if (!write.freed) {
        // Whoever reads the memory after this sends the wrong bytes.
        Payload.guard(memory);
        write.free();
      }
    });
  }

  private List<MemorySegment> cut(MemorySegment whole) {
    List<MemorySegment> parts = new ArrayList<>();
    long at = 0;
    for (int i = dice.below(5); i > 0; i--) {
      parts.add(whole.asSlice(at, dice.magnitude(whole.byteSize() - at)));
      at += parts.getLast().byteSize();
    }
    parts.add(whole.asSlice(at));
    return parts;
  }

  private void judge(Write write, boolean late, Result result) {
    Check.that(
        !write.seen || result.effect() != Effect.NONE, "a write that was read had an effect");
    if (late) {
      Check.that(result.isSafeToRetry(), "a write behind the end fails with no effect");
    } else if (result.isDone()) {
      Check.equal(write.length, result.length(), "the length of a write");
    } else if (!write.cancelled || !result.status().equals(Status.CANCELLED)) {
      end.requireCause(result.status(), "a write");
    }
  }

  void shutDown() {
    shut = true;
    end.node
        .start("shutdown", end.endpoint.stream()::shutdownOutput)
        .then(result -> {
          if (!result.isDone()) {
            end.requireCause(result.status(), "a shutdown");
          }
        });
  }

  /** Cancels a pending write, and notes whether that has cost the connection. */
  void cancel() {
    List<Write> pending = writes.stream().filter(each -> !each.op.hasEnded()).toList();
    if (pending.isEmpty()) {
      return;
    }
    Write write = dice.recent(pending);
    write.cancelled = true;
    boolean wasBroken = end.fate.broken;
    end.fate.broken = true;
    if (end.node.worker().cancel(write.op.id())) {
      // Only this worker moves, so that no other cause can come between.
      end.node.worker().progress();
      if (!write.isLeftOut()) {
        return;
      }
    }
    end.fate.broken = wasBroken;
  }

  /** Closes the arena of a pending write. That may cost the connection, and no wrong byte. */
  void loseMemory() {
    // A NIC would go on reading the pages of a large one, which the simulator counts as a misuse.
    long most =
        end.node.has(Trait.ANSWERS_WITHOUT_HOST)
            ? end.node.context().settings().eagerBytes()
            : Long.MAX_VALUE;
    for (Write write : writes) {
      if (!write.op.hasEnded() && !write.freed && !write.loan.isPool() && write.length <= most) {
        end.fate.broken = true;
        write.free();
        return;
      }
    }
  }

  boolean isIdle() {
    return writes.stream().allMatch(each -> each.op.hasEnded());
  }

  /** Fails unless these are the next bytes of the stream. */
  void verifyNext(MemorySegment bytes) {
    for (long at = 0; at < bytes.byteSize(); ) {
      skipFinished();
      Check.that(current < writes.size(), "no more is read than was written");
      Write write = writes.get(current);
      int run = (int) Math.min(write.length - offset, bytes.byteSize() - at);
      Payload.verify(bytes.asSlice(at, run), write.key, offset);
      write.seen = true;
      offset += run;
      at += run;
    }
  }

  /** Returns whether the reader has had every write that was not left out. */
  boolean isAllRead() {
    skipFinished();
    return current == writes.size();
  }

  /** Fails unless the stream may end where its reader is. */
  void verifyEnd() {
    Check.that(shut || end.closed, "a stream ends only if its writer has ended it");
    skipFinished();
    // What is left came behind the end, and may have yet to be told so.
    for (Write rest : writes.subList(current, writes.size())) {
      Check.that(offset == 0, "a stream does not end in the midst of a write");
      if (rest.op.hasEnded()) {
        Check.that(rest.length == 0 || rest.isLeftOut(), "a stream ends behind its last write");
      } else if (rest.length > 0) {
        rest.op.then(result -> Check.that(result.isSafeToRetry(), "what was not read failed"));
      }
    }
  }

  private void skipFinished() {
    while (current < writes.size()
        && (offset == writes.get(current).length || writes.get(current).isLeftOut())) {
      current++;
      offset = 0;
    }
  }
}
