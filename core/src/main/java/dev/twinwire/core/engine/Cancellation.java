package dev.twinwire.core.engine;

import dev.twinwire.Effect;
import dev.twinwire.Settings;
import dev.twinwire.Status;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.util.Timers;

/**
 * Cancels and deadlines. What has not reached the device or a peer ends at once. What has is given
 * the grace period, after which the endpoint is failed, since only a drain can then free its
 * memory.
 *
 * <p>A receive that has matched first gets half of the grace to finish, so that a deadline which
 * falls inside a short transfer does not lose the message.
 */
final class Cancellation {
  private final Engine engine;
  private final long graceNanos;

  Cancellation(Engine engine, Settings settings) {
    this.engine = engine;
    graceNanos = settings.cancelGrace().toNanos();
  }

  void setTimeout(Request request, long timeoutNanos) {
    if (request.cancelled == null) {
      arm(request, Request.Alarm.DEADLINE, timeoutNanos);
    }
  }

  void cancel(Request request, Status status) {
    if (request.cancelled != null) {
      return;
    }
    request.cancelled = status;
    if (request.timer != null) {
      request.timer.stop();
    }
    switch (request.kind) {
      case RECEIVE, DISCARD, CLAIM -> cancelReceive(request, status);
      case SEND -> {
        request.connection().sender.withdraw(request, status);
        awaitDevice(request);
      }
      case WRITE, READ, COMPARE_AND_SWAP, FETCH_AND_ADD, BIND -> {
        request.connection().oneSided.stop(request, status);
        awaitDevice(request);
      }
      case FLUSH -> engine.requests.end(request, status, Effect.NONE, "");
      case CALL -> request.subject(PendingCall.class).cancel(status);
      case CONNECT -> request.connection().closing.force(status, "the connect was given up");
      case CLOSE ->
          request.connection().closing.force(Status.CLOSED, "its graceful close was given up");
      case ABORT, REVOKE, NOTICE -> {}
    }
  }

  private void cancelReceive(Request request, Status status) {
    if (request.phase == Request.Phase.POSTED) {
      engine.matching.unpost(request, status, "");
    } else {
      engine.counters.hit(Probe.CANCEL_AFTER_MATCH);
      arm(request, Request.Alarm.PATIENCE, graceNanos / 2);
    }
  }

  private void awaitDevice(Request request) {
    if (request.phase != Request.Phase.ENDED) {
      arm(request, Request.Alarm.GRACE, graceNanos);
    }
  }

  private void arm(Request request, Request.Alarm alarm, long delayNanos) {
    if (request.timer == null) {
      request.timer = newTimer(request);
    }
    request.alarm = alarm;
    request.timer.start(delayNanos);
  }

  private Timers.Timer newTimer(Request request) {
    return engine.timers.newDeadline(() -> onAlarm(request));
  }

  private void onAlarm(Request request) {
    switch (request.alarm) {
      case DEADLINE -> cancel(request, Status.TIMED_OUT);
      case PATIENCE -> {
        arm(request, Request.Alarm.GRACE, graceNanos - graceNanos / 2);
        request.subject(Inbound.class).stop();
      }
      case GRACE -> {
        engine.counters.hit(Probe.GRACE_EXPIRED);
        request
            .connection()
            .lifecycle
            .fail(
                Status.PEER_FAILED,
                "it left a cancel unanswered for " + engine.settings.cancelGrace());
      }
    }
  }
}
