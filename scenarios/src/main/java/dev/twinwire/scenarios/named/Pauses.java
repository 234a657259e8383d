package dev.twinwire.scenarios.named;

import dev.twinwire.Status;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Link;
import dev.twinwire.scenarios.harness.Need;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.Op;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.harness.Scenario;
import dev.twinwire.scenarios.harness.Side;
import dev.twinwire.spi.Trait;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Peers whose process stands still. */
final class Pauses {
  private static final int MESSAGES_EACH = 12;
  private static final int SENDERS = 8;

  private Pauses() {}

  static List<Scenario> all() {
    return List.of(
        Scenario.of(
            "paused-receiver",
            "a long pause costs no sender its connection where the device answers, and else all",
            Pauses::pausedReceiver,
            Need.pinnedMib(4)),
        Scenario.of(
            "quick-reconnect",
            "a connect gets through although the peer has not yet seen the last connection end",
            Pauses::quickReconnect));
  }

  /** Four receive buffers are too few for the senders, so most of them are told to wait. */
  private static void pausedReceiver(Cluster cluster) {
    Duration timeout = cluster.beat().multipliedBy(8);
    Node receiver = cluster.node("receiver", settings -> settings.sharedReceiveBuffers(4));
    Node senders =
        cluster.node(
            "senders",
            settings ->
                settings.peerTimeout(timeout).keepaliveInterval(cluster.beat()).coalescing(false));
    List<Side> sides = new ArrayList<>();
    for (int i = 0; i < SENDERS; i++) {
      sides.add(senders.connect(receiver).a());
    }
    receiver.pause();
    List<List<Status>> failures = sides.stream().map(Side::watchFailures).toList();
    List<Op> flushes = new ArrayList<>();
    for (Side side : sides) {
      for (int i = 0; i < MESSAGES_EACH; i++) {
        side.send(1, Payload.of(1, 8));
      }
      flushes.add(side.flush());
    }
    if (!senders.has(Trait.ANSWERS_WITHOUT_HOST)) {
      flushes.forEach(flush -> flush.ends(Status.PEER_FAILED));
      return;
    }
    cluster.runFor(timeout.multipliedBy(2));
    Check.equal(0, failures.stream().mapToInt(List::size).sum(), "senders lost");
    receiver.resume();
    flushes.forEach(Op::done);
    cluster.until(
        "every message",
        () -> receiver.statistics().unexpectedMessages() == SENDERS * MESSAGES_EACH);
  }

  private static void quickReconnect(Cluster cluster) {
    Link first = cluster.link();
    Node server = first.b().node();
    server.pause();
    first.a().abort().done();
    Node.Attempt again = first.a().node().dial(server.address(), new byte[0]);
    cluster.linger();
    again.op().stillPending();
    server.resume();
    again.op().done();
    MemorySegment room = Payload.blank(8);
    new Link(again.side(), server.accept()).transfer(Payload.blank(8), room, 1);
  }
}
