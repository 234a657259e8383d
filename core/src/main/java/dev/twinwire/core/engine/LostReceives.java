package dev.twinwire.core.engine;

import dev.twinwire.Status;
import dev.twinwire.core.device.ReceiveRing;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.util.Timers;
import java.util.List;

/**
 * Gets back the shared receive buffers that a device drops, half filled, with a failing connection.
 *
 * <p>Buffers are taken in the order posted, and a connection fills one at a time. So a buffer is
 * lost for certain once every connection has completed a later one. A quiet peer is sent empty
 * packets until it returns their credits, which supplies that proof.
 */
final class LostReceives {
  private static final long AUDIT_NANOS = 500_000_000;

  private static final String STOOD_STILL =
      "it stood still while the device lost nearly all receive buffers to dying peers";

  private final Engine engine;
  private final Path path;
  private final ReceiveRing ring;
  private final Timers.Timer timer;
  private boolean watching;

  /** Ends whose loss cannot show yet; the first {@code marked} do once {@code mark} is passed. */
  private int unseen;

  private int marked;
  private long mark;

  /** The newest completion at the last audit. What is older and still out is not just slow. */
  private long audited;

  LostReceives(Engine engine, Path path, ReceiveRing ring) {
    this.path = path;
    this.engine = engine;
    this.ring = ring;
    timer = engine.timers.newRoutine(this::audit);
  }

  /** Notes a connection that may have taken a buffer, and returns whether the rest may be few. */
  boolean onAbruptEnd() {
    unseen++;
    moveMark();
    if (!watching) {
      watching = true;
      timer.start(AUDIT_NANOS);
    }
    return 2 * (unseen + ring.outstandingBefore(ring.newestCompleted())) >= ring.size();
  }

  private void moveMark() {
    if (marked == 0 || ring.newestCompleted() > mark) {
      unseen -= marked;
      marked = unseen;
      mark = ring.newestPosted();
    }
  }

  /** Without buffers no proof can come, so the peer that has been silent longest has to go. */
  private boolean isNearlyEmpty() {
    int most = path.nic.sizing().sharedReceives() + path.nic.sizing().extraReceives();
    return ring.size() == most && ring.outstandingBefore(audited) > most - most / 8;
  }

  /** Timers fire when the completion queue has just been emptied, so no completion is unread. */
  private void audit() {
    moveMark();
    if (ring.outstandingBefore(audited) > 0) {
      List<Session> live =
          engine.sessions.all.toList().stream()
              .filter(each -> each.route.isOn(path) && !each.connection.isClosed())
              .toList();
      long proven = live.stream().mapToLong(each -> each.newestPacket).reduce(audited, Math::min);
      if (ring.outstandingBefore(proven) > 0) {
        engine.counters.hit(Probe.LOST_RECEIVE_RECLAIMED);
        ring.reclaimBefore(proven);
        path.poller.supply(ring);
      }
      if (ring.outstandingBefore(audited) > 0) {
        live.stream().filter(each -> each.newestPacket < audited).forEach(Session::prompt);
      }
      if (isNearlyEmpty()) {
        live.stream()
            .filter(each -> each.newestPacket == proven)
            .forEach(each -> each.fail(Status.PEER_FAILED, STOOD_STILL));
      }
    }
    audited = ring.newestCompleted();
    watching = unseen > 0 || ring.outstandingBefore(audited) > 0;
    if (watching) {
      timer.start(AUDIT_NANOS);
    }
  }
}
