package dev.twinwire.scenarios.named;

import static dev.twinwire.scenarios.named.Units.KIB;
import static dev.twinwire.scenarios.named.Units.LARGE;
import static dev.twinwire.scenarios.named.Units.SMALL;

import dev.twinwire.Effect;
import dev.twinwire.Exposure;
import dev.twinwire.Inbox;
import dev.twinwire.RemoteRegion;
import dev.twinwire.Right;
import dev.twinwire.Settings;
import dev.twinwire.Status;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Link;
import dev.twinwire.scenarios.harness.Need;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.Op;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.harness.Peer;
import dev.twinwire.scenarios.harness.Scenario;
import dev.twinwire.scenarios.harness.Side;
import dev.twinwire.spi.TransportException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Peers that die or pause, and devices that fail. */
final class Failures {
  private Failures() {}

  static List<Scenario> all() {
    return List.of(
        Scenario.of(
            "peer-killed",
            "a peer that is killed in mid-transfer fails its requests in time, and no others",
            Failures::peerKilled,
            Need.pinnedMib(8)),
        Scenario.of(
            "reconnect-after-restart",
            "a restarted peer can be reached again, and its old descriptors are refused",
            Failures::restart,
            Need.pinnedMib(8)),
        Scenario.of(
            "silent-host-death",
            "keepalives find a host that died without a word, within the stated time",
            Failures::silentDeath),
        Scenario.of(
            "pause-survived",
            "a pause shorter than the peer time-out costs nothing, at either end",
            Failures::pause),
        Scenario.of(
            "device-removal",
            "a device that is removed fails its endpoints, and its worker still closes cleanly",
            Failures::deviceRemoval),
        Scenario.of(
            "queue-pair-error",
            "an error on one queue pair fails that connection at both ends, and no other",
            Failures::queuePairError,
            Need.pinnedMib(2)),
        Scenario.of(
            "refused-posts",
            "whichever post the device refuses, every kind of transfer still ends well",
            Failures::refusedPosts));
  }

  private static Duration peerTimeout(Cluster cluster) {
    return cluster.beat().multipliedBy(16);
  }

  /** The documented bound: the peer time-out plus twice the keepalive interval. */
  private static Duration detectionTime(Settings settings) {
    return settings.peerTimeout().plus(settings.keepaliveInterval().multipliedBy(2));
  }

  private static UnaryOperator<Settings.Builder> watchful(Cluster cluster) {
    return settings -> settings.keepaliveInterval(cluster.beat()).peerTimeout(peerTimeout(cluster));
  }

  private static void peerKilled(Cluster cluster) {
    Peer peer = cluster.launch(Responder.class, "0");
    Node survivor = cluster.node("survivor");
    Side side = survivor.connect(Responder.addressOf(peer));
    Link bystander = survivor.connect(cluster.node("bystander"));
    List<Status> told = side.watchFailures();
    RemoteRegion region = LinkChecks.scratch(side);
    MemorySegment source = survivor.allocate(256 * KIB);
    MemorySegment sink = survivor.allocate(256 * KIB);
    LinkChecks.mirror(side, source, sink, 1);

    Op fromAnyone = survivor.receive(9, Inbox.EXACT, Payload.blank(SMALL));
    List<Op> doomed =
        List.of(
            side.call(Responder.IGNORE, Responder.numbers()),
            side.receive(2, Payload.blank(SMALL)),
            side.send(3, source));
    List<Op> transfers = new ArrayList<>();
    for (int i = 0; i < 1_000; i++) {
      transfers.add(i % 2 == 0 ? side.write(source, region, 0) : side.read(sink, region, 0));
    }
    transfers.get(1).done();
    peer.kill();

    long killed = cluster.nanoTime();
    for (Op op : doomed) {
      op.endsBetween(killed, Duration.ZERO, detectionTime(survivor.context().settings()));
      op.ends(Status.PEER_FAILED);
    }
    transfers.forEach(op -> op.ends(Status.DONE, Status.PEER_FAILED));
    transfers.getLast().ends(Status.PEER_FAILED);
    Payload.guard(sink);
    side.awaitClosed();
    cluster.linger();
    Check.equal(List.of(Status.PEER_FAILED), told, "what the failure handler is told");
    Payload.verifyUntouched(sink);
    fromAnyone.stillPending();
    bystander.verifyUsable();
  }

  private static void restart(Cluster cluster) {
    Peer first = cluster.launch(Responder.class, "0");
    InetSocketAddress address = Responder.addressOf(first);
    Node client = cluster.node("client");
    Side before = client.connect(address);
    RemoteRegion old = LinkChecks.scratch(before);
    first.kill();
    before.awaitClosed();
    client.dial(address, new byte[0]).op().ends(Status.UNREACHABLE);

    cluster.launch(Responder.class, Integer.toString(address.getPort()));
    Side after = client.connect(address);
    after.write(Payload.of(1, SMALL), old, 0).ends(Status.REFUSED, Effect.NONE);
    after.write(Payload.of(1, SMALL), LinkChecks.scratch(after), 0).done();
    LinkChecks.mirror(after, Payload.blank(LARGE), Payload.blank(LARGE), 2);
    before.send(1, Payload.of(1, SMALL)).ends(Status.PEER_FAILED, Effect.NONE);
  }

  private static void silentDeath(Cluster cluster) {
    Link link = cluster.link(watchful(cluster));
    Node survivor = link.a().node();
    Link bystander = survivor.connect(cluster.node("bystander"));
    link.verifyUsable();
    Op receive = link.a().receive(1, Payload.blank(SMALL));
    Op send = link.a().send(2, Payload.of(2, LARGE));
    cluster.linger();

    link.b().node().dieSilently();
    long died = cluster.nanoTime();
    for (Op op : List.of(receive, send)) {
      op.endsBetween(died, Duration.ZERO, detectionTime(survivor.context().settings()));
      op.ends(Status.PEER_FAILED);
    }
    link.a().awaitClosed();
    List<Status> told = link.a().watchFailures();
    cluster.until("a handler that is set late to be told", () -> !told.isEmpty());
    bystander.verifyUsable();
  }

  private static void pause(Cluster cluster) {
    Duration pause = peerTimeout(cluster).dividedBy(2);
    Link link = cluster.link(watchful(cluster));
    List<Status> told = link.a().watchFailures();
    for (boolean both : new boolean[] {false, true}) {
      MemorySegment into = Payload.blank(LARGE);
      Op receive = link.b().receive(1, into);
      link.b().node().pause();
      Op send = link.a().send(1, Payload.of(1, LARGE));
      if (both) {
        cluster.runFor(cluster.beat().multipliedBy(2));
        link.a().node().pause();
      }
      cluster.runFor(pause);
      link.a().node().resume();
      link.b().node().resume();
      send.done();
      receive.done();
      Payload.verify(into, 1);
    }
    link.verifyUsable();
    Check.equal(List.of(), told, "failures");
  }

  private static void deviceRemoval(Cluster cluster) {
    Link link = cluster.link(watchful(cluster));
    Node a = link.a().node();
    List<Status> told = link.a().watchFailures();
    MemorySegment into = a.allocate(LARGE);
    Op incoming = link.b().send(1, link.b().node().payload(1, LARGE));
    Op ofPeer = link.b().discard(3);
    link.a().awaitMessage(1);
    List<Op> ops =
        List.of(
            link.a().receive(1, into).then(_ -> Payload.guard(into)),
            link.a().send(2, Payload.of(2, LARGE)),
            link.a().flush());

    a.faults().failDevices();
    ops.forEach(op -> op.ends(Status.DEVICE_FAILED));
    incoming.ends(Status.PEER_FAILED);
    ofPeer.ends(Status.PEER_FAILED);
    Check.equal(List.of(Status.DEVICE_FAILED), told, "what the failure handler is told");
    Payload.verifyUntouched(into);
    InetSocketAddress peer = link.b().node().address();
    Check.throwing(TransportException.class, "a new connection", () -> a.dial(peer, new byte[0]));
  }

  private static void queuePairError(Cluster cluster) {
    Link broken = cluster.link(watchful(cluster));
    Node a = broken.a().node();
    Link spared = a.connect(broken.b().node());
    List<Op> doomed = new ArrayList<>();
    List<Op> fine = new ArrayList<>();
    for (Link link : List.of(broken, broken.reversed(), spared, spared.reversed())) {
      List<Op> ops = link.equals(broken) || link.equals(broken.reversed()) ? doomed : fine;
      MemorySegment into = link.b().node().allocate(LARGE);
      ops.add(
          link.b()
              .receive(1, into)
              .then(r -> Payload.verify(into.asSlice(0, r.isDone() ? LARGE : 0), 1)));
      ops.add(link.a().send(1, Payload.of(1, LARGE)));
    }
    a.faults().failQueuePair(0);
    doomed.forEach(op -> op.ends(Status.PEER_FAILED));
    fine.forEach(Op::done);
    spared.verifyUsable();
    a.connect(broken.b().node()).verifyUsable();
  }

  private static void refusedPosts(Cluster cluster) {
    Node a = cluster.node("a");
    Node b = cluster.node("b");
    b.worker().handle(1, call -> call.reply(call.body()));
    MemorySegment shared = b.allocate(LARGE);
    Exposure exposure = b.worker().expose(shared, Set.of(Right.READ, Right.WRITE));
    MemorySegment local = a.allocate(LARGE);
    int rounds = cluster.iterations("rounds", 40, 6);
    for (int k = 1; k <= rounds; k++) {
      for (Node node : List.of(a, b)) {
        node.faults().posts().once(k);
      }
      Link link = a.connect(b);
      for (Node node : List.of(a, b)) {
        node.faults().receivePosts().once(k);
      }
      link.transfer(local, shared, k);
      link.verifyUsable();
      RemoteRegion region = link.share(exposure);
      link.a().write(Payload.of(-k - 1, LARGE), region, 0).done();
      link.a().read(local, region, 0).done();
      Payload.verify(link.a().call(1, local).done().body(), -k - 1);
      link.a().close().done();
      for (Node node : List.of(a, b)) {
        node.faults().receivePosts().off();
      }
    }
    Check.atLeast(rounds / 2, a.faults().posts().fired(), "posts refused");
    Check.atLeast(1, a.faults().receivePosts().fired(), "receives refused");
  }
}
