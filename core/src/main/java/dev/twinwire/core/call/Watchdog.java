package dev.twinwire.core.call;

import dev.twinwire.Status;
import dev.twinwire.core.connection.Connection;
import dev.twinwire.core.util.Timers;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Watches a large body or its reply on the way. A frozen process answers probes, but must not keep
 * the room that other peers wait for.
 */
final class Watchdog {
  private final Calls calls;
  private final Room.Loan loan;
  private Timers.@Nullable Timer timer;
  private @Nullable Connection watched;
  private int sequenceSeen;

  Watchdog(Calls calls, Room.Loan loan) {
    this.calls = calls;
    this.loan = loan;
  }

  void watch(Connection connection) {
    if (timer == null) {
      timer = calls.timers.newRoutine(this::check);
    }
    watched = connection;
    sequenceSeen = connection.nextSequence();
    timer.start(calls.settings.peerTimeout().toNanos());
  }

  void stop() {
    if (watched != null) {
      watched = null;
      Objects.requireNonNull(timer).stop();
    }
  }

  private void check() {
    Connection connection = Objects.requireNonNull(watched);
    if (sequenceSeen == connection.nextSequence() && loan.holdsOthersUp()) {
      Duration timeout = calls.settings.peerTimeout();
      connection.owner.fail(
          Status.PEER_FAILED,
          "it stood still in mid-call for " + timeout + " while other calls waited");
    } else {
      watch(connection);
    }
  }
}
