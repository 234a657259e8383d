package dev.twinwire.core.engine;

import dev.twinwire.Completion;
import dev.twinwire.Effect;
import dev.twinwire.Status;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.util.Chain;
import dev.twinwire.core.util.Timers;
import dev.twinwire.core.wire.Wire;
import org.jspecify.annotations.Nullable;

/**
 * A close asked for here. A graceful one waits until the peer's device has everything, and only
 * then says goodbye; so its success never depends on the peer's worker making progress.
 */
final class Closing {
  private enum Intent {
    NONE,
    GRACEFUL,
    FORCED
  }

  private final Engine engine;
  private final Connection connection;
  private final Chain<Request> requests = new Chain<>();
  private final Timers.Timer timer;
  private Intent intent = Intent.NONE;
  private boolean timedOut;
  private boolean farewellDue;
  private byte @Nullable [] refusal;

  Closing(Engine engine, Connection connection) {
    this.engine = engine;
    this.connection = connection;
    timer = engine.timers.newDeadline(this::onTimeout);
  }

  boolean isAskedFor() {
    return intent != Intent.NONE;
  }

  /** Starts a user's request to close or abort, and returns its id. */
  long request(Request.Kind kind, Completion completion) {
    Request request = engine.requests.start(kind, completion);
    request.connection = connection;
    requests.add(request.ownerLink);
    if (kind == Request.Kind.CLOSE) {
      begin();
    } else {
      force(Status.CLOSED, "the endpoint was aborted");
    }
    if (connection.lifecycle.isClosed()) {
      finish();
    }
    return request.id();
  }

  /** Begins a graceful close. */
  void begin() {
    if (isAskedFor()) {
      return;
    }
    take(Intent.GRACEFUL);
    if (!connection.lifecycle.isEnding()) {
      timer.start(engine.settings.closeTimeout().toNanos());
      if (!connection.lifecycle.isOpen() && connection.outbox.size() == 0) {
        force(Status.CLOSED, "the endpoint was closed before it had connected");
      }
    }
  }

  void force(Status status, String detail) {
    take(Intent.FORCED);
    connection.arrivals.stopListening();
    connection.lifecycle.fail(status, detail);
  }

  /** Turns a visitor away. */
  void refuse(byte[] reason) {
    refusal = reason;
    intent = Intent.FORCED;
    part();
  }

  /** Says goodbye when it is time, and lets the connection go when that has left. */
  void advance() {
    if (intent == Intent.GRACEFUL && connection.lifecycle.isOpen() && isFinished()) {
      part();
    }
    if (!connection.lifecycle.isParting()) {
      return;
    }
    Packets packets = connection.packets;
    if (farewellDue && packets.reserve(Wire.CLOSE_FRAME_BYTES + Wire.LONGEST_REFUSAL_BYTES, true)) {
      farewellDue = false;
      if (refusal != null) {
        packets.writer.refuse(refusal);
      } else {
        packets.writer.close(connection.arrivals.nextSequence());
      }
    }
    if (!farewellDue && packets.flush() && connection.sendQueue.isIdle()) {
      connection.lifecycle.drain();
    }
  }

  /** Ends the requests to close, once the connection is gone. */
  void finish() {
    timer.stop();
    Lifecycle lifecycle = connection.lifecycle;
    for (Request request = requests.first(); request != null; request = requests.first()) {
      if (request.kind == Request.Kind.ABORT || lifecycle.wasDelivered()) {
        engine.requests.succeed(request);
      } else {
        Status status =
            request.cancelled != null
                ? request.cancelled
                : timedOut ? Status.TIMED_OUT : lifecycle.status();
        engine.requests.end(request, status, Effect.UNKNOWN, lifecycle.detail());
      }
    }
  }

  private void take(Intent next) {
    boolean first = !isAskedFor();
    intent = next;
    if (first) {
      engine.matching.unpostAll(connection.receives.toList(), Status.CLOSED, "");
      engine.matching.dropUnexpected(connection);
      engine.calls.admit(connection);
      connection.markReady();
    }
  }

  private boolean isFinished() {
    return connection.handshake.isDone()
        && connection.outbox.isDelivered()
        && connection.receives.isEmpty()
        && connection.pendingCalls.isEmpty()
        && connection.control.isEmpty();
  }

  private void part() {
    timer.stop();
    farewellDue = true;
    connection.lifecycle.part();
  }

  private void onTimeout() {
    if (!connection.lifecycle.isEnding()) {
      engine.counters.hit(Probe.CLOSE_TIMED_OUT);
      timedOut = true;
      force(
          Status.CLOSED,
          "its graceful close did not finish within " + engine.settings.closeTimeout());
    }
  }
}
