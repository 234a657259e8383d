package dev.twinwire.core.operation;

import dev.twinwire.Completion;
import dev.twinwire.Result;
import dev.twinwire.Settings;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.memory.Memory;
import dev.twinwire.core.request.RequestMap;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.core.stats.Log;
import dev.twinwire.core.util.Age;
import dev.twinwire.core.util.IntQueue;
import dev.twinwire.core.util.Timers;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives requests their ids, and runs their callbacks. Users' code runs from nowhere else. */
public final class Requests {
  /** Callbacks that were due together and took this many interludes are a backlog. */
  private static final int INTERLUDES_IN_OVERLOAD = 3;

  final Door door;
  final Memory memory;
  final Timers timers;
  final Counters counters;
  final Duration grace;

  private final RequestMap<Request> map;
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
    map = new RequestMap<>(counters);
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

  /** Starts a request that must not be refused, and whose number something else bounds. */
  public <T extends Request> T start(T request, Completion completion) {
    seat(request);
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
    Request request = map.get(id);
    return request == null || request.hasEnded() ? null : request;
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
    return map.live();
  }

  /** Returns how many callbacks are due. */
  public int due() {
    return ended.size();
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
      Request request = map.at(ended.remove());
      boolean takesTime = request.completion() != Completion.IGNORE;
      deliver(request);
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

  private void deliver(Request request) {
    counted -= request.isCounted() ? 1 : 0;
    if (request.id() == awaited) {
      awaitedResult = request.copy();
    }
    try {
      request.completion().onComplete(request);
    } catch (Exception e) {
      Log.error("a callback threw, on " + request, e);
    } finally {
      release(request);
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

  void seat(Request request) {
    map.seat(request);
  }

  /** Starts a request that has a seat. One that counts must not be above the limit. */
  void issue(Request request, Completion completion, boolean counts) {
    counted += counts ? 1 : 0;
    map.open(request);
    request.open(completion, counts);
  }

  private void release(Request request) {
    map.close(request);
    if (!request.recycle()) {
      map.unseat(request);
    }
  }
}
