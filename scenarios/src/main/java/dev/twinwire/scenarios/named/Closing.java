package dev.twinwire.scenarios.named;

import static dev.twinwire.scenarios.named.Units.KIB;
import static dev.twinwire.scenarios.named.Units.LARGE;
import static dev.twinwire.scenarios.named.Units.SMALL;

import dev.twinwire.Effect;
import dev.twinwire.Inbox;
import dev.twinwire.RemoteRegion;
import dev.twinwire.Right;
import dev.twinwire.Status;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Link;
import dev.twinwire.scenarios.harness.Need;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.Op;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.harness.Scenario;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Ending connections and workers. */
final class Closing {
  private Closing() {}

  static List<Scenario> all() {
    return List.of(
        Scenario.of(
            "graceful-close",
            "a graceful close lets transfers finish, and tells the peer once",
            Closing::graceful),
        Scenario.of(
            "forced-close",
            "an abort ends every request, and nothing touches their memory afterwards",
            Closing::forced,
            Need.pinnedMib(4)),
        Scenario.of(
            "simultaneous-close",
            "both ends close at once, with traffic under way, and both are done",
            Closing::simultaneous),
        Scenario.of(
            "close-always-ends",
            "a close that the peer does not answer is forced after the time-out",
            Closing::timeout),
        Scenario.of(
            "message-survives-close",
            "a message that arrived whole can be received after its sender has gone",
            Closing::survives),
        Scenario.of(
            "worker-close",
            "closing a worker ends its requests, revokes its keys and tells its peers",
            Closing::worker));
  }

  private static void graceful(Cluster cluster) {
    Link link = cluster.link();
    List<Status> toldA = link.a().watchFailures();
    List<Status> toldB = link.b().watchFailures();
    List<Op> transfers = new ArrayList<>();
    for (int length : new int[] {LARGE, SMALL, 20_000}) {
      MemorySegment into = Payload.blank(length);
      transfers.add(link.b().receive(1, into).then(_ -> Payload.verify(into, length)));
      transfers.add(link.a().send(1, Payload.of(length, length)));
    }
    Op unmatchedA = link.a().receive(2, Payload.blank(SMALL));
    Op unmatchedB = link.b().receive(2, Payload.blank(SMALL));
    Op fromAnyone = link.b().node().receive(2, Inbox.EXACT, Payload.blank(SMALL));

    Op close = link.a().close();
    link.a().send(1, Payload.of(0, SMALL)).ends(Status.CLOSED, Effect.NONE);
    close.done();
    transfers.forEach(Op::done);
    unmatchedA.ends(Status.CLOSED, Effect.NONE);
    unmatchedB.ends(Status.PEER_CLOSED, Effect.NONE);
    link.b().awaitClosed();
    link.b().send(1, Payload.of(0, SMALL)).ends(Status.PEER_CLOSED, Effect.NONE);
    cluster.linger();
    fromAnyone.stillPending();
    Check.equal(List.of(), toldA, "what the closer's failure handler is told");
    Check.equal(List.of(Status.PEER_CLOSED), toldB, "what the peer's failure handler is told");
  }

  private static void forced(Cluster cluster) {
    int bytes = 512 * KIB;
    Link link = cluster.link(settings -> settings.chunkBytes(KIB));
    List<Status> told = link.b().watchFailures();
    List<MemorySegment> sinks = new ArrayList<>();
    List<Op> ofA = new ArrayList<>();
    List<Op> ofB = new ArrayList<>();
    for (Link way : List.of(link, link.reversed())) {
      MemorySegment into = Payload.guard(way.b().node().allocate(bytes));
      sinks.add(into);
      (way.equals(link) ? ofB : ofA).add(way.b().receive(1, into).then(_ -> Payload.guard(into)));
      (way.equals(link) ? ofA : ofB).add(way.a().send(1, way.a().node().payload(1, bytes)));
    }
    byte untouched = sinks.getLast().get(ValueLayout.JAVA_BYTE, 0);
    cluster.until("data to flow", () -> sinks.getLast().get(ValueLayout.JAVA_BYTE, 0) != untouched);
    Op unmatched = link.a().discard(2);

    link.a().abort().done();
    unmatched.ends(Status.CLOSED, Effect.NONE);
    ofA.forEach(op -> op.ends(Status.CLOSED, Status.DONE));
    ofB.forEach(op -> op.ends(Status.PEER_FAILED, Status.DONE));
    link.b().awaitClosed();
    cluster.linger();
    sinks.forEach(Payload::verifyUntouched);
    Check.equal(List.of(Status.PEER_FAILED), told, "what the peer's failure handler is told");
  }

  private static void simultaneous(Cluster cluster) {
    Node a = cluster.node("a");
    Node b = cluster.node("b");
    int rounds = cluster.iterations("rounds", 12, 3);
    for (int round = 0; round < rounds; round++) {
      Link link = a.connect(b);
      List<Op> ops = new ArrayList<>();
      for (Link way : List.of(link, link.reversed())) {
        MemorySegment into = Payload.blank(LARGE);
        Op send = way.a().send(1, Payload.of(1, LARGE));
        way.b().awaitMessage(1);
        ops.addAll(List.of(send, way.b().receive(1, into).then(_ -> Payload.verify(into, 1))));
      }
      ops.add(link.a().close());
      for (int i = 0; i < round; i++) {
        cluster.step();
      }
      ops.add(link.b().close());
      ops.forEach(Op::done);
    }
  }

  private static void timeout(Cluster cluster) {
    Duration timeout = cluster.beat().multipliedBy(4);
    Link link = cluster.link(settings -> settings.closeTimeout(timeout));
    Op send = link.a().send(1, Payload.of(1, LARGE));
    link.b().awaitMessage(1);
    link.b().node().pause();

    long start = cluster.nanoTime();
    Op close = link.a().close();
    close.endsBetween(start, timeout, timeout);
    close.ends(Status.TIMED_OUT);
    send.ends(Status.CLOSED);
    link.b().node().resume();
    link.b().awaitClosed();
    Check.that(link.b().endpoint().peek(1, Inbox.EXACT) == null, "half a message does not survive");
  }

  private static void survives(Cluster cluster) {
    Node receiver = cluster.node("receiver", s -> s.endpointUnexpectedBytes(32 * KIB));
    int[] lengths = {0, SMALL, 20_000};
    for (boolean graceful : new boolean[] {true, false}) {
      Link link = cluster.node(graceful ? "polite" : "abrupt").connect(receiver);
      for (int length : lengths) {
        link.a().send(1, Payload.of(length, length));
      }
      if (!graceful) {
        link.a().flush().done();
        link.a().abort().done();
      }
      link.a().node().close();
      link.b().awaitClosed();

      for (int length : lengths) {
        MemorySegment into = Payload.blank(length);
        Op receive =
            length == SMALL ? link.b().receive(1, into) : receiver.receive(1, Inbox.EXACT, into);
        Check.equal(length, receive.done().length(), "the length received");
        Payload.verify(into, length);
      }
      link.b().discard(1).ends(graceful ? Status.PEER_CLOSED : Status.PEER_FAILED, Effect.NONE);
    }
    cluster.until("the endpoints to go", () -> receiver.statistics().endpoints() == 0);
  }

  /** The worker's close drives no other node, so its peer is as good as paused meanwhile. */
  private static void worker(Cluster cluster) {
    Link link = cluster.link(settings -> settings.closeTimeout(cluster.beat()));
    Node a = link.a().node();
    MemorySegment shared = Payload.guard(cluster.arena().allocate(LARGE));
    RemoteRegion region = link.reversed().share(a.worker().expose(shared, Set.of(Right.WRITE)));
    List<Op> pending =
        List.of(
            link.a().send(1, Payload.of(1, LARGE)),
            link.a().receive(2, Payload.blank(SMALL)),
            a.receive(3, Inbox.EXACT, Payload.blank(SMALL)));
    link.b().send(4, Payload.of(4, SMALL)).done();
    Check.present(link.a().claim(4).done().claim(), "a claim that is never used");

    a.worker().close();
    a.mark(Node.State.CLOSED);
    for (Op op : pending) {
      Check.that(op.hasEnded(), op + " has ended when the close returns");
      op.ends(Status.CLOSED);
    }
    a.worker().close();
    Check.throwing(IllegalStateException.class, "using a closed worker", () -> a.allocate(1));
    link.b().write(Payload.of(5, LARGE), region, 0).ends(Status.PEER_FAILED, Status.PEER_CLOSED);
    Payload.verifyUntouched(shared);
  }
}
