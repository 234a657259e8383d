package dev.twinwire.core.engine;

import dev.twinwire.Completion;
import dev.twinwire.Effect;
import dev.twinwire.Result;
import dev.twinwire.Settings;
import dev.twinwire.Status;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.request.RequestMap;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.core.stats.Log;
import dev.twinwire.core.util.IntQueue;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Starts requests, ends them, and runs their callbacks. Each of those happens here alone. */
final class Requests {
  final RequestMap<Request> map;

  private final Memory memory;
  private final Counters counters;
  private final int maxRequests;
  private final IntQueue ended = new IntQueue();
  private int counted;
  private long awaited;
  private @Nullable Result awaitedResult;

  Requests(Memory memory, Settings settings, Counters counters) {
    map = new RequestMap<>(Request::new, counters);
    this.memory = memory;
    this.counters = counters;
    maxRequests = settings.maxRequests();
  }

  /** Starts a request that counts against the limit; null at the limit. */
  @Nullable Request tryStart(Request.Kind kind, Completion completion) {
    if (counted >= maxRequests) {
      counters.hit(Probe.BACK_PRESSURE);
      return null;
    }
    Request request = start(kind, completion);
    request.counted = true;
    counted++;
    return request;
  }

  /** Starts a request that must not be refused, and whose number something else bounds. */
  Request start(Request.Kind kind, Completion completion) {
    Request request = map.acquire();
    request.open(kind, completion);
    return request;
  }

  /** Runs a user's handler in its turn among the callbacks. */
  void notice(Runnable handler) {
    succeed(start(Request.Kind.NOTICE, _ -> handler.run()));
  }

  void succeed(Request request) {
    end(request, Status.DONE, Effect.COMPLETE, "");
  }

  /** Ends a request within the call that started it, before it has held or joined anything. */
  void succeedUnqueued(Request request) {
    request.conclude(Status.DONE, Effect.COMPLETE, "");
    ended.add(request.index());
  }

  /** Ends a request that the device no longer works for. Its fields last until it is delivered. */
  void end(Request request, Status status, Effect effect, String detail) {
    if (request.phase == Request.Phase.ENDED || request.outstanding != 0) {
      throw new IllegalStateException(
          "ended twice, or with work outstanding: " + request.describe());
    }
    request.conclude(status, effect, detail);
    request.posting.remove();
    request.queueLink.unlink();
    if (request.ownerLink.isLinked()) {
      request.ownerLink.unlink();
      if (request.connection != null) {
        // A flush or a close may have been waiting for it.
        request.connection.markReady();
      }
    }
    if (request.timer != null) {
      request.timer.stop();
    }
    memory.release(request.payload);
    ended.add(request.index());
    if (request.onEnd != null) {
      request.onEnd.accept(request);
    }
  }

  /** Ends a request whose memory went away. */
  void endLost(Request request, Effect effect) {
    counters.hit(Probe.MEMORY_LOST_IN_FLIGHT);
    end(
        request,
        Status.MEMORY_LOST,
        effect,
        "its arena was closed, or its file cut short, before it ended");
  }

  /** Returns the request with this id, unless it has ended. */
  @Nullable Request pending(long id) {
    Request request = map.get(id);
    return request == null || request.phase == Request.Phase.ENDED ? null : request;
  }

  boolean hasEnded() {
    return !ended.isEmpty();
  }

  /** Runs the callbacks that are due now, and not those that they cause, so it always returns. */
  int deliver() {
    int due = ended.size();
    for (int i = 0; i < due; i++) {
      Request request = map.at(ended.remove());
      counted -= request.counted ? 1 : 0;
      if (request.id() == awaited) {
        awaitedResult = request.copy();
      }
      try {
        Objects.requireNonNull(request.completion).onComplete(request);
      } catch (Exception e) {
        Log.error("a callback threw, on " + request, e);
      } finally {
        request.clear();
        map.release(request);
      }
    }
    return due;
  }

  /** Keeps the result of this request when it is delivered. */
  void watch(long id) {
    awaited = id;
    awaitedResult = null;
  }

  @Nullable Result watched() {
    return awaitedResult;
  }

  String describe() {
    return String.join(
        "\n",
        map.live().stream()
            .filter(r -> r.kind != Request.Kind.NOTICE)
            .map(Request::describe)
            .toList());
  }
}
