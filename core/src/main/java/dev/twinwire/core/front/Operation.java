package dev.twinwire.core.front;

import dev.twinwire.Completion;
import dev.twinwire.RequestFailedException;
import dev.twinwire.Result;
import dev.twinwire.SharedMessage;
import dev.twinwire.Status;
import dev.twinwire.Worker;
import dev.twinwire.core.util.Chain;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One request on its way through the front. The caller describes and submits it; from then on it
 * belongs to the progress thread.
 */
final class Operation<T extends @Nullable Object> implements Completion, Runnable {
  /** A century. Longer time-outs count as none, so that deadlines can be compared. */
  static final long LONGEST_TIMEOUT_NANOS = Duration.ofDays(36_500).toNanos();

  enum State {
    QUEUED,
    /** In its lane, until the worker has room. */
    WAITING,
    STARTED,
    ENDED
  }

  /** Hands an operation to the worker. Runs on the progress thread, and runs no user's code. */
  @FunctionalInterface
  interface Starter<T extends @Nullable Object> {
    /** Returns the request's id, or {@link Worker#BUSY}, or ends the operation itself. */
    long start(Operation<T> operation);
  }

  final RequestFuture<T> future;
  final Starter<T> starter;
  private final ProgressLoop loop;
  private final Function<Result, T> reader;

  /** Null if the worker is never too busy for it. */
  @Nullable Lane lane;

  /** The connection whose end also ends this operation while it waits. */
  @Nullable Link link;

  List<MemorySegment> memory = List.of();
  boolean hasDeadline;
  long deadline;

  /** Whether its caller waits for it. */
  boolean blocking;

  /** Whether it counts against its lane's limit. */
  private boolean counted;

  /** Set if it closes something: ends it once the worker's own close has done that instead. */
  @Nullable Consumer<RequestFuture<T>> afterClose;

  /** Set if giving up before the start takes work; is given what ends the operation after that. */
  @Nullable Consumer<Runnable> withdrawal;

  State state = State.QUEUED;
  long request;
  long serial;
  long waitingSince;
  List<FrontBuffer> heldBuffers = List.of();

  /** Its place among those that wait in its lane. */
  final Chain.Link<Operation<?>> place = new Chain.Link<>(this);

  /** Its place among those whose futures have yet to be completed. */
  final Chain.Link<Operation<?>> owed = new Chain.Link<>(this);

  Operation(
      ProgressLoop loop, Supplier<String> subject, Starter<T> starter, Function<Result, T> reader) {
    this.loop = loop;
    this.starter = starter;
    this.reader = reader;
    future = new RequestFuture<>(loop, subject, this);
  }

  @SuppressWarnings("NullAway") // Null is the one value of Void.
  static Operation<Void> ofVoid(
      ProgressLoop loop, Supplier<String> subject, Starter<Void> starter) {
    return new Operation<>(loop, subject, starter, _ -> null);
  }

  /** Submits an operation that the worker's close does just as well, and so then succeeds. */
  @SuppressWarnings("NullAway") // Null is the one value of Void.
  static RequestFuture<Void> submitClosing(
      ProgressLoop loop, Supplier<String> subject, Starter<Void> starter) {
    Operation<Void> operation = ofVoid(loop, subject, starter);
    operation.afterClose = ended -> ended.succeed(null);
    return operation.submit();
  }

  static long toNanos(Duration timeout) {
    if (timeout.isNegative()) {
      throw new IllegalArgumentException("a time-out cannot be negative: " + timeout);
    }
    return TimeUnit.NANOSECONDS.convert(timeout);
  }

  Operation<T> in(Lane lane) {
    this.lane = lane;
    return this;
  }

  Operation<T> of(@Nullable Link link) {
    this.link = link;
    return this;
  }

  Operation<T> within(long timeoutNanos) {
    hasDeadline = timeoutNanos < LONGEST_TIMEOUT_NANOS;
    deadline = hasDeadline ? loop.host.nanoTime() + timeoutNanos : 0;
    return this;
  }

  Operation<T> reading(List<MemorySegment> parts) {
    memory = List.copyOf(parts);
    for (MemorySegment part : memory) {
      Segments.requireUsable(part);
    }
    return this;
  }

  Operation<T> filling(List<MemorySegment> parts) {
    for (MemorySegment part : reading(parts).memory) {
      Segments.requireWritable(part);
    }
    return this;
  }

  Operation<T> onWithdrawal(Consumer<Runnable> action) {
    withdrawal = action;
    afterClose = ended -> ended.fail(loop.refusal());
    return this;
  }

  boolean isClosing() {
    return afterClose != null;
  }

  /** Returns the memory of an operation that has exactly one part. */
  MemorySegment segment() {
    return memory.getFirst();
  }

  /** Submits it for an asynchronous call. */
  CompletableFuture<T> async() {
    for (MemorySegment part : memory) {
      Segments.requireShared(part, loop);
    }
    if (lane != null) {
      lane.reserve();
      counted = true;
    }
    return submit();
  }

  /** Submits it and waits. It needs no room in its lane, as each caller has only one. */
  T block() throws InterruptedException {
    Callbacks.requireMayWait();
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    blocking = true;
    List<MemorySegment> lent = Segments.lend(memory, loop.thread);
    boolean confined = !lent.isEmpty();
    if (confined) {
      memory = lent;
    }
    try {
      return awaitEnd(submit());
    } finally {
      if (confined && loop.settings.cacheRawMemory()) {
        // A lent view looks like raw memory, and its owner may free it from now on.
        lent.stream().filter(MemorySegment::isNative).forEach(loop.worker::invalidate);
      }
    }
  }

  private T awaitEnd(RequestFuture<T> pending) throws InterruptedException {
    if (!pending.awaitUnlessInterrupted()) {
      pending.cancel(false);
    }
    try {
      return pending.joinUnwrapped();
    } catch (RequestFailedException failed) {
      // Nothing but an interrupt cancels a blocking call.
      if (pending.isCancelled()) {
        throw interruption(failed);
      }
      throw failed;
    }
  }

  private static InterruptedException interruption(RequestFailedException cancelled) {
    Thread.interrupted();
    InterruptedException interruption = new InterruptedException();
    interruption.initCause(cancelled);
    return interruption;
  }

  /** Submits it whatever its lane holds. */
  RequestFuture<T> submit() {
    if (!loop.alarms.equals(lane)) {
      loop.host.onRequest(future.subject, future);
    }
    if (isClosing()) {
      loop.deputy.expect(future);
    }
    if (!loop.execute(this)) {
      leaveLane();
      Consumer<RequestFuture<T>> deferred = afterClose;
      if (deferred == null) {
        future.fail(loop.refusal());
      } else {
        loop.stopped.onEnd(() -> deferred.accept(future));
      }
    }
    return future;
  }

  void leaveLane() {
    if (counted && lane != null) {
      counted = false;
      lane.release();
    }
  }

  /** Ends it from inside its starter, which returns what this does. */
  long endWith(T value) {
    loop.dispatcher.endLater(this, () -> future.succeed(value));
    return -1;
  }

  @Override
  public void run() {
    loop.dispatcher.admit(this);
  }

  @Override
  public void onComplete(Result result) {
    loop.dispatcher.retire(this);
    T value;
    try {
      value = read(result);
    } catch (RuntimeException | Error failure) {
      loop.dispatcher.complete(this, () -> future.fail(failure));
      return;
    }
    loop.dispatcher.complete(this, () -> future.succeed(value));
  }

  private T read(Result result) {
    if (result.isDone()) {
      return reader.apply(result);
    }
    SharedMessage truncated =
        result.status().equals(Status.TRUNCATED) ? loop.links.message(result) : null;
    throw new RequestFailedException(
        result.status(), result.effect(), result.detail(), truncated, result.errorCode());
  }
}
