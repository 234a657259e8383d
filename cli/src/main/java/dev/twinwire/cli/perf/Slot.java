package dev.twinwire.cli.perf;

import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.Result;
import dev.twinwire.Worker;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A place for one outstanding send or receive. */
final class Slot implements Completion {
  private static final long UNCHECKED = -1;

  private final Worker worker;
  private final Endpoint endpoint;
  private final MemorySegment memory;
  private final long tag;
  private final boolean verify;
  private final boolean sleep;
  private final Patience patience;
  private boolean busy;
  private long expectedMessage = UNCHECKED;
  private @Nullable Result failure;

  Slot(
      Worker worker,
      Endpoint endpoint,
      MemorySegment memory,
      long tag,
      boolean verify,
      boolean sleep,
      Patience patience) {
    this.worker = worker;
    this.endpoint = endpoint;
    this.memory = memory;
    this.tag = tag;
    this.verify = verify;
    this.sleep = sleep;
    this.patience = patience;
  }

  MemorySegment memory() {
    return memory;
  }

  /** Waits for the slot, and sends the message of this number. */
  void send(long message) {
    await();
    if (verify) {
      Pattern.fill(memory, message);
    }
    while (endpoint.send(tag, memory, this) == Worker.BUSY) {
      turn();
    }
    busy = true;
  }

  /** Waits for the slot, and posts a receive for the message of this number. */
  void receive(long message) {
    await();
    while (endpoint.receive(tag, memory, this) == Worker.BUSY) {
      turn();
    }
    busy = true;
    if (verify) {
      expectedMessage = message;
    }
  }

  /** Makes progress until its request has ended, and throws unless all was well. */
  void await() {
    patience.restart();
    while (busy) {
      turn();
    }
    if (failure != null) {
      throw new PerfException(
          failure.isDone()
              ? "a message had " + failure.length() + " bytes instead of " + memory.byteSize()
              : "the run broke off: " + failure.status() + ": " + failure.detail());
    }
    if (expectedMessage != UNCHECKED) {
      Pattern.check(memory, expectedMessage);
      expectedMessage = UNCHECKED;
    }
  }

  @Override
  public void onComplete(Result result) {
    busy = false;
    if (!result.isDone() || result.length() != memory.byteSize()) {
      failure = result.copy();
    }
  }

  private void turn() {
    if (worker.progress() == 0) {
      patience.idle(worker, sleep);
    }
  }
}
