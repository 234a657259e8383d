package dev.twinwire.scenarios.stream;

import dev.twinwire.Buffer;
import dev.twinwire.ByteStream;
import dev.twinwire.Effect;
import dev.twinwire.RequestFailedException;
import dev.twinwire.Result;
import dev.twinwire.Status;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Op;
import dev.twinwire.scenarios.harness.Payload;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads one stream in each of the three ways, and holds what it gets against the writer's model.
 */
final class Reader {
  /** Whether it has met the stream's end, or its failure. */
  boolean sawEnd;

  boolean sawFailure;

  private final End end;
  private final Memories memories;
  private final List<Op> pending = new ArrayList<>();

  Reader(End end, Memories memories) {
    this.end = end;
    this.memories = memories;
  }

  boolean isIdle() {
    return pending.isEmpty();
  }

  void read(int bytes) {
    Memories.Loan loan = memories.lend(end.node, bytes);
    MemorySegment memory = Payload.guard(loan.segment());
    Op op = end.node.start("read of " + bytes, done -> end.endpoint.stream().read(memory, done));
    pending.add(op);
    op.then(result -> {
      pending.remove(op);
      judge(memory, result);
      loan.free().run();
    });
  }

  private void judge(MemorySegment memory, Result result) {
    if (result.isDone()) {
      Check.that(result.length() != 0 || memory.byteSize() == 0, "a read waits for a byte");
      took(memory, result.length());
      return;
    }
    Check.equal(Effect.NONE, result.effect(), "the effect of a read that failed");
    Payload.verifyUntouched(memory);
    if (!result.status().equals(Status.CANCELLED)) {
      failed(new RequestFailedException(result));
    }
  }

  /** Reads without a request, unless one is pending, whose callback would tell of earlier bytes. */
  void poll(int bytes) {
    if (!isIdle()) {
      return;
    }
    ByteStream stream = end.endpoint.stream();
    long available = stream.available();
    Buffer taken = memories.dice.oneIn(2) ? stream.tryTake() : null;
    if (taken != null) {
      try (taken) {
        Check.atMost(available, taken.segment().byteSize(), "the bytes taken");
        writer().verifyNext(taken.segment());
      }
      return;
    }
    MemorySegment memory = Payload.blank(bytes);
    try {
      long count = stream.tryRead(memory, 0, bytes);
      Check.that(
          count <= available && (count > 0) == (available > 0 && bytes > 0),
          count + " bytes are read of the " + available + " available");
      took(memory, count);
    } catch (RequestFailedException e) {
      Check.equal(0, available, "the bytes available in front of a failure");
      failed(e);
    }
  }

  void cancel() {
    if (!isIdle()) {
      end.node.worker().cancel(memories.dice.of(pending).id());
    }
  }

  private void took(MemorySegment memory, long count) {
    Payload.verifyUntouched(memory, Math.max(count, 0), memory.byteSize());
    if (count == ByteStream.END) {
      sawEnd = true;
      writer().verifyEnd();
    } else if (count > 0) {
      Check.that(!sawEnd && !sawFailure, "nothing is read behind the end or a failure");
      writer().verifyNext(memory.asSlice(0, count));
    }
  }

  private void failed(RequestFailedException failure) {
    sawFailure = true;
    Check.that(end.closed || end.fate.broken, "a read has a cause for " + failure.getMessage());
  }

  private Writer writer() {
    return Check.present(end.peer, "a peer for what was read").writer;
  }
}
