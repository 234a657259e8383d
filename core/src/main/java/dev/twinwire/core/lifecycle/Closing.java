package dev.twinwire.core.lifecycle;

import dev.twinwire.Completion;
import dev.twinwire.Effect;
import dev.twinwire.Settings;
import dev.twinwire.Status;
import dev.twinwire.core.connection.Connection;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.operation.Request;
import dev.twinwire.core.operation.Requests;
import dev.twinwire.core.operation.Wait;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.core.transmit.Outbox;
import dev.twinwire.core.transmit.Packets;
import dev.twinwire.core.util.Timers;
import dev.twinwire.core.wire.Wire;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A close asked for here. A graceful one waits until the peer's device has everything, and only
 * then says goodbye; so its success never depends on the peer's worker making progress.
 */
public final class Closing {
  private record Asked(Request request, boolean graceful) {}

  private final Connection connection;
  private final Outbox outbox;
  private final Lifecycle lifecycle;
  private final Requests requests;
  private final Counters counters;
  private final Duration timeout;
  private final Timers.Timer timer;
  private final List<Asked> asked = new ArrayList<>();
  private boolean graceful;
  private boolean timedOut;
  private boolean farewellDue;
  private byte @Nullable [] refusal;

  public Closing(
      Outbox outbox,
      Lifecycle lifecycle,
      Requests requests,
      Timers timers,
      Settings settings,
      Counters counters) {
    this.outbox = outbox;
    this.lifecycle = lifecycle;
    this.requests = requests;
    this.counters = counters;
    connection = outbox.connection;
    timeout = settings.closeTimeout();
    timer = timers.newDeadline(this::onTimeout);
  }

  /** Starts a user's request to close or to abort, and returns its id. */
  public long request(boolean gracefully, Completion completion) {
    Consumer<Status> onCancel = _ -> force(Status.CLOSED, "its graceful close was given up");
    Wait request =
        gracefully
            ? new Wait(
                requests, connection, "close", "the endpoint's requests and its drain", onCancel)
            : new Wait(requests, connection, "abort", "the device", _ -> {});
    asked.add(new Asked(requests.start(request, completion), gracefully));
    if (gracefully) {
      begin();
    } else {
      force(Status.CLOSED, "the endpoint was aborted");
    }
    if (connection.isClosed()) {
      finish();
    }
    return request.id();
  }

  /** Begins a graceful close. */
  public void begin() {
    if (connection.isCloseAskedFor()) {
      return;
    }
    graceful = true;
    lifecycle.askToClose();
    if (!connection.isEnding()) {
      timer.start(timeout.toNanos());
      if (!connection.isOpen() && outbox.size() == 0) {
        force(Status.CLOSED, "the endpoint was closed before it had connected");
      }
    }
  }

  public void force(Status status, String detail) {
    graceful = false;
    lifecycle.askToClose();
    connection.stopListening();
    lifecycle.fail(status, detail);
  }

  /** Turns a visitor away. */
  void refuse(byte[] reason) {
    refusal = reason;
    graceful = false;
    connection.askToClose();
    part();
  }

  /** Says goodbye when it is time, and lets the connection go when that has left. */
  public void advance() {
    if (graceful && connection.isOpen()) {
      if (isFinished()) {
        part();
      } else {
        outbox.packets.askForConfirmation();
      }
    }
    if (connection.stage() != Connection.Stage.PARTING) {
      return;
    }
    Packets packets = outbox.packets;
    if (farewellDue && packets.reserve(Wire.CLOSE_FRAME_BYTES + Wire.LONGEST_REFUSAL_BYTES, true)) {
      farewellDue = false;
      if (refusal != null) {
        packets.writer.refuse(refusal);
      } else {
        packets.writer.close(connection.nextSequence());
      }
    }
    if (!farewellDue && packets.flush() && packets.queue.isIdle()) {
      lifecycle.drain();
    }
  }

  /** Ends the requests to close, once the connection is gone. */
  public void finish() {
    timer.stop();
    for (Asked each : asked) {
      Request request = each.request();
      if (!each.graceful() || outbox.wasDelivered()) {
        request.succeed();
      } else {
        Status status = timedOut ? Status.TIMED_OUT : connection.status();
        request.end(
            Objects.requireNonNullElse(request.cancelled(), status),
            Effect.UNKNOWN,
            connection.detail());
      }
      connection.markReady();
    }
    asked.clear();
  }

  private boolean isFinished() {
    return connection.isHandshakeDone()
        && outbox.isDelivered()
        && !lifecycle.owner.expectsMore()
        && outbox.packets.control.isEmpty();
  }

  private void part() {
    timer.stop();
    farewellDue = true;
    lifecycle.part();
  }

  private void onTimeout() {
    if (!connection.isEnding()) {
      counters.hit(Probe.CLOSE_TIMED_OUT);
      timedOut = true;
      force(Status.CLOSED, "its graceful close did not finish within " + timeout);
    }
  }
}
