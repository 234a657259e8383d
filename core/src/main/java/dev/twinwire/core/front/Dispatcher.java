package dev.twinwire.core.front;

import dev.twinwire.RequestFailedException;
import dev.twinwire.Status;
import dev.twinwire.Worker;
import dev.twinwire.core.engine.FrontSupport;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.core.stats.Tally;
import dev.twinwire.core.util.Chain;
import dev.twinwire.spi.Host;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Starts operations in order, holds them while the worker is busy, and ends those it holds. */
final class Dispatcher {
  private final Worker worker;
  private final Host host;

  /** Counts the operations that belong to no endpoint. */
  private final Tally unattached;

  private final Buffers buffers;
  private final Callbacks callbacks;

  /** All whose futures are still to complete, so that an error in the midst of one loses none. */
  private final Chain<Operation<?>> owed = new Chain<>();

  private final List<Lane> waitingLanes = new ArrayList<>();

  /** Waiting operations that have a deadline. The worker keeps those of the started ones. */
  private final TreeSet<Operation<?>> deadlines =
      new TreeSet<>((a, b) ->
          a.deadline == b.deadline
              ? Long.compare(a.serial, b.serial)
              : Long.signum(a.deadline - b.deadline));

  /** Users' code to run, which waits here so that it never runs in the middle of this class. */
  private final Queue<Runnable> deliveries = new ArrayDeque<>();

  private long serials;
  private boolean callerWoken;
  private @Nullable Supplier<RequestFailedException> refusal;

  Dispatcher(Worker worker, Counters counters, Host host, Buffers buffers, Callbacks callbacks) {
    this.worker = worker;
    this.host = host;
    unattached = new Tally(counters);
    this.buffers = buffers;
    this.callbacks = callbacks;
  }

  void admit(Operation<?> operation) {
    owed.add(operation.owed);
    if (refusal != null && !operation.isClosing()) {
      fail(operation, refusal.get());
      return;
    }
    operation.memory = buffers.resolve(operation.memory);
    Lane lane = operation.lane;
    if ((lane == null || lane.waiting.isEmpty()) && tryStart(operation)) {
      return;
    }
    if (lane == null) {
      fail(operation, Failures.unstarted(Status.OVER_LIMIT, "Settings.maxRequests was reached"));
    } else {
      hold(operation, lane);
    }
  }

  private void hold(Operation<?> operation, Lane lane) {
    operation.state = Operation.State.WAITING;
    operation.serial = serials++;
    operation.waitingSince = host.nanoTime();
    operation.heldBuffers = buffers.hold(operation.memory);
    lane.waiting.add(operation.place);
    countWaiting(operation, 1);
    if (operation.hasDeadline) {
      deadlines.add(operation);
    }
    if (!lane.listed) {
      lane.listed = true;
      waitingLanes.add(lane);
    }
  }

  /** Returns false if the worker is busy; otherwise the operation has started or ended. */
  private <T extends @Nullable Object> boolean tryStart(Operation<T> operation) {
    long request;
    try {
      request = operation.starter.start(operation);
    } catch (RuntimeException thrown) {
      // An error is not caught: it may leave the request half started, and its memory in use.
      boolean lost = operation.memory.stream().anyMatch(part -> !part.scope().isAlive());
      fail(
          operation,
          lost ? Failures.unstarted(Status.MEMORY_LOST, "its arena was closed") : thrown);
      return true;
    }
    if (request == Worker.BUSY) {
      return false;
    }
    if (operation.state != Operation.State.ENDED) {
      markStarted(operation);
      operation.request = request;
      applyDeadline(operation);
    }
    return true;
  }

  private void markStarted(Operation<?> operation) {
    detach(operation);
    operation.state = Operation.State.STARTED;
  }

  private void applyDeadline(Operation<?> operation) {
    if (operation.hasDeadline) {
      worker.setTimeout(operation.request, Math.max(1, operation.deadline - host.nanoTime()));
    }
  }

  private void detach(Operation<?> operation) {
    if (operation.place.isLinked()) {
      operation.place.unlink();
      countWaiting(operation, -1);
    }
    if (operation.state == Operation.State.WAITING) {
      if (operation.hasDeadline) {
        deadlines.remove(operation);
      }
      operation.heldBuffers.forEach(buffers::release);
      operation.heldBuffers = List.of();
    }
  }

  /** The one place where an operation ends. The caller completes its future. */
  void retire(Operation<?> operation) {
    detach(operation);
    operation.leaveLane();
    operation.state = Operation.State.ENDED;
  }

  void endLater(Operation<?> operation, Runnable completion) {
    retire(operation);
    deliver(() -> complete(operation, completion));
  }

  /** Completes the future of an operation that has been retired. */
  void complete(Operation<?> operation, Runnable completion) {
    callbacks.complete(operation.future, completion);
    operation.owed.unlink();
    callerWoken = operation.blocking;
  }

  /** Returns, once, whether a blocking call has just ended and left nothing else pending. */
  boolean takeLoneCallerWoken() {
    boolean woken = callerWoken && owed.isEmpty();
    callerWoken = false;
    return woken;
  }

  private void fail(Operation<?> operation, Throwable failure) {
    if (failure instanceof RequestFailedException failed && isRequest(operation)) {
      tallyOf(operation).onFailure(failed.status());
    }
    endLater(operation, () -> operation.future.fail(failure));
  }

  private void countWaiting(Operation<?> operation, int change) {
    if (isRequest(operation)) {
      tallyOf(operation).onWaiting(change);
    }
  }

  /** An accept waits by nature, and an alarm is the library's. */
  private static boolean isRequest(Operation<?> operation) {
    return operation.lane == null
        || operation.lane.kind == Lane.Kind.OUTBOUND
        || operation.lane.kind == Lane.Kind.INBOUND;
  }

  private Tally tallyOf(Operation<?> operation) {
    return operation.link == null ? unattached : operation.link.tally;
  }

  void deliver(Runnable callback) {
    deliveries.add(callback);
  }

  /** For the worker's callbacks: runs one at once, unless that would overtake a delivery. */
  void deliverSoonest(Runnable callback) {
    if (deliveries.isEmpty()) {
      callback.run();
    } else {
      deliver(callback);
    }
  }

  void cancel(Operation<?> operation) {
    if (operation.state == Operation.State.WAITING) {
      withdraw(operation, Status.CANCELLED, "");
    } else if (operation.state == Operation.State.STARTED && operation.request != 0) {
      worker.cancel(operation.request);
    }
  }

  /** Brings the deadline forward, and returns false if it is no later than this already. */
  boolean shorten(Operation<?> operation, long deadline) {
    if (operation.state == Operation.State.ENDED
        || (operation.hasDeadline && operation.deadline - deadline <= 0)) {
      return false;
    }
    boolean waiting = operation.state == Operation.State.WAITING;
    if (waiting && operation.hasDeadline) {
      deadlines.remove(operation);
    }
    operation.hasDeadline = true;
    operation.deadline = deadline;
    if (waiting) {
      deadlines.add(operation);
    } else if (operation.request != 0) {
      applyDeadline(operation);
    }
    return true;
  }

  private void withdraw(Operation<?> operation, Status status, String detail) {
    Consumer<Runnable> withdrawal = operation.withdrawal;
    if (withdrawal == null) {
      fail(operation, Failures.unstarted(status, detail));
      return;
    }
    tallyOf(operation).onFailure(status);
    markStarted(operation);
    withdrawal.accept(() -> {
      retire(operation);
      complete(operation, () -> operation.future.fail(Failures.abandoned(status, detail)));
    });
  }

  /** Ends the waiting operations of a lane that pass a test. */
  void endWaiting(Lane lane, Predicate<Operation<?>> test, Status status, String detail) {
    for (Operation<?> operation : lane.waiting.toList()) {
      if (operation.state == Operation.State.WAITING && test.test(operation)) {
        withdraw(operation, status, detail);
      }
    }
  }

  /** Starts what fits now, ends what is overdue, and returns whether there was anything. */
  boolean advance() {
    boolean worked = false;
    if (!waitingLanes.isEmpty()) {
      worked = retry();
      while (nanosToDeadline() <= 0) {
        Operation<?> overdue = deadlines.first();
        withdraw(overdue, Status.TIMED_OUT, Objects.requireNonNull(overdue.lane).obstacle.get());
        worked = true;
      }
    }
    return runDeliveries(FrontSupport.SLICE_NANOS) || worked;
  }

  /** The lanes take turns, so that a long one does not starve the others. */
  private boolean retry() {
    boolean worked = false;
    int count = waitingLanes.size();
    for (int i = 0; i < count; i++) {
      Chain<Operation<?>> line = waitingLanes.get(i).waiting;
      for (Operation<?> head = line.first(); head != null && tryStart(head); head = line.first()) {
        worked = true;
      }
    }
    if (worked) {
      Collections.rotate(waitingLanes, -1);
    }
    waitingLanes.removeIf(lane -> {
      lane.listed = !lane.waiting.isEmpty();
      return !lane.listed;
    });
    return worked;
  }

  void runDeliveries() {
    runDeliveries(Host.UNLIMITED);
  }

  /**
   * Runs those that are due now, until the time is up; those that they cause wait for the next
   * round.
   */
  private boolean runDeliveries(long nanos) {
    int due = deliveries.size();
    if (due == 0) {
      return false;
    }
    long start = host.nanoTime();
    do {
      deliveries.remove().run();
      // The deputy may have run the rest during a long one.
    } while (--due > 0 && !deliveries.isEmpty() && host.nanoTime() - start < nanos);
    return true;
  }

  long nanosToDeadline() {
    return deadlines.isEmpty() ? Host.UNLIMITED : deadlines.first().deadline - host.nanoTime();
  }

  /** Refuses new operations, except those that close something, and ends the waiting receives. */
  void refuse(Supplier<RequestFailedException> reason) {
    refusal = reason;
    failWaiting(lane -> lane.kind != Lane.Kind.OUTBOUND, reason);
  }

  void failWaiting(Predicate<Lane> test, Supplier<RequestFailedException> reason) {
    for (Lane lane : waitingLanes) {
      if (test.test(lane)) {
        lane.waiting.toList().forEach(operation -> fail(operation, reason.get()));
      }
    }
  }

  /** Ends what a broken worker never ended. Nothing may touch their memory any more. */
  void failRest(String detail) {
    for (Operation<?> next = owed.first(); next != null; next = owed.first()) {
      Operation<?> operation = next;
      RequestFailedException failure =
          operation.state == Operation.State.WAITING
              ? Failures.unstarted(Status.DEVICE_FAILED, detail)
              : Failures.abandoned(Status.DEVICE_FAILED, detail);
      if (operation.place.isLinked() && isRequest(operation)) {
        operation.place.unlink();
        countWaiting(operation, -1);
        tallyOf(operation).onFailure(Status.DEVICE_FAILED);
      }
      operation.leaveLane();
      complete(operation, () -> operation.future.fail(failure));
    }
  }

  /** Says what waits here, a line each. */
  List<String> describeWaiting() {
    return waitingLanes.stream()
        .filter(lane -> lane.kind != Lane.Kind.ALARMS)
        .flatMap(lane -> lane.waiting.toList().stream())
        .map(operation -> operation.future.subject.get() + ": waits to start")
        .toList();
  }
}
