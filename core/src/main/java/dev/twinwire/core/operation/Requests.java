package dev.twinwire.core.operation;

import dev.twinwire.Completion;
import dev.twinwire.Result;
import dev.twinwire.Settings;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.memory.Memory;
import dev.twinwire.core.request.RequestMap;
import dev.twinwire.core.request.Slot;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.core.stats.Log;
import dev.twinwire.core.util.Age;
import dev.twinwire.core.util.IntQueue;
import dev.twinwire.core.util.Timers;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives requests their ids, and runs their callbacks. Users' code runs from nowhere else. */
public final class Requests {
  /** Callbacks that were due together and took this many interludes are a backlog. */
  private static final int INTERLUDES_IN_OVERLOAD = 3;

  /** An id, and who has it. A reused request stays on record, since it is likely to be next. */
  private static final class Ticket extends Slot {
    @Nullable Request request;
    @Nullable Completion completion;
    boolean counted;

    Request request() {
      return Objects.requireNonNull(request);
    }
  }

  final Door door;
  final Memory memory;
  final Timers timers;
  final Counters counters;
  final Duration grace;

  private final RequestMap<Ticket> map;
  private final int maxRequests;
  private final IntQueue ended = new IntQueue();
  private final RequestPool<Notice> notices = new RequestPool<>(this, Notice::new);
  private final Queue<Runnable> urgent = new ArrayDeque<>();
  private long round;
  private int interludes;
  private int counted;
  private long awaited;
  private @Nullable Result awaitedResult;

  public Requests(Door door, Memory memory, Timers timers, Settings settings, Counters counters) {
    map = new RequestMap<>(Ticket::new, counters);
    this.door = door;
    this.memory = memory;
    this.timers = timers;
    this.counters = counters;
    grace = settings.cancelGrace();
    maxRequests = settings.maxRequests();
  }

  /** Returns whether a user's request has to be refused. */
  public boolean isFull() {
    boolean full = counted >= maxRequests;
    if (full) {
      counters.hit(Probe.BACK_PRESSURE);
    }
    return full;
  }

  /** Starts a request that counts against the limit, which has not been reached. */
  public <T extends Request> T startCounted(T request, Completion completion) {
    counted++;
    issue(request, completion, true);
    return request;
  }

  /** Starts a request that must not be refused, and whose number something else bounds. */
  public <T extends Request> T start(T request, Completion completion) {
    issue(request, completion, false);
    return request;
  }

  /** Runs a user's handler in its turn among the callbacks. */
  public void notice(Completion handler) {
    notices.start(handler).succeedUnqueued();
  }

  /**
   * Runs a user's handler in its turn, or in an overload before it, since a peer's clock is
   * running.
   */
  public void noticeUrgently(Runnable handler) {
    urgent.add(handler);
    notice(_ -> runUrgent());
  }

  /** Returns a number for the callbacks that were due together with the current one. */
  public long round() {
    return round;
  }

  /** Returns whether those are taking so long that others should not have to wait for them all. */
  public boolean isOverloaded() {
    return interludes >= INTERLUDES_IN_OVERLOAD;
  }

  /** Returns whether the id is that of a request that has not been delivered. */
  public boolean isLive(long id) {
    return map.get(id) != null;
  }

  /** Returns the request with this id, unless it has ended. */
  public @Nullable Request pending(long id) {
    Ticket ticket = map.get(id);
    return ticket == null || ticket.request().hasEnded() ? null : ticket.request();
  }

  /** Returns the pending request that a peer's frame names; null if the frame comes too late. */
  public @Nullable Request namedByPeer(long id) {
    if (map.isReused(id)) {
      counters.hit(Probe.LATE_REPLY_TO_REUSED_SLOT);
    }
    return pending(id);
  }

  /** Returns a copy of those that have not been delivered. */
  public List<Request> live() {
    return map.live().stream().map(Ticket::request).toList();
  }

  public boolean hasEnded() {
    return !ended.isEmpty();
  }

  /**
   * Runs the callbacks that are due now, and not those that they cause, so it always returns.
   *
   * @param interlude is called between callbacks, and returns whether it was time to poll
   */
  @SuppressWarnings("ReferenceEquality") // Only that one instance is known to take no time.
  public int deliver(BooleanSupplier interlude) {
    int due = ended.size();
    round++;
    interludes = 0;
    // A thread that stood in during a long callback may have delivered the rest.
    for (int i = 1; i <= due && hasEnded(); i++) {
      Ticket ticket = map.at(ended.remove());
      boolean takesTime = ticket.completion != Completion.IGNORE;
      deliver(ticket);
      if (takesTime && i < due && interlude.getAsBoolean()) {
        interludes++;
        for (int left = isOverloaded() ? urgent.size() : 0; left > 0; left--) {
          runUrgent();
          interludes += interlude.getAsBoolean() ? 1 : 0;
        }
      }
    }
    return due;
  }

  private void deliver(Ticket ticket) {
    Request request = ticket.request();
    counted -= ticket.counted ? 1 : 0;
    if (ticket.id() == awaited) {
      awaitedResult = request.copy();
    }
    try {
      Objects.requireNonNull(ticket.completion).onComplete(request);
    } catch (Exception e) {
      Log.error("a callback threw, on " + request, e);
    } finally {
      release(ticket, request);
    }
  }

  private void runUrgent() {
    Runnable handler = urgent.poll();
    try {
      if (handler != null) {
        handler.run();
      }
    } catch (RuntimeException e) {
      Log.error("a callback threw", e);
    }
  }

  /** Keeps the result of this request when it is delivered. */
  public void watch(long id) {
    awaited = id;
    awaitedResult = null;
  }

  public @Nullable Result watched() {
    return awaitedResult;
  }

  public void wrapIdsSoon() {
    map.wrapSoon();
  }

  public void age(Age age) {
    map.age(age);
    round = age.start();
  }

  /** Says what each request waits for. */
  public Stream<String> describe() {
    return live().stream().filter(request -> !(request instanceof Notice)).map(Request::describe);
  }

  void onEnded(int slot) {
    ended.add(slot);
  }

  @SuppressWarnings("ReferenceEquality") // Skips a store; see Request.
  private void issue(Request request, Completion completion, boolean counts) {
    Ticket ticket = map.acquire();
    if (ticket.request != request) {
      ticket.request = request;
    }
    ticket.completion = completion;
    ticket.counted = counts;
    request.open(ticket);
  }

  private void release(Ticket ticket, Request request) {
    ticket.completion = null;
    map.release(ticket);
    if (!request.recycle()) {
      ticket.request = null;
    }
  }
}
