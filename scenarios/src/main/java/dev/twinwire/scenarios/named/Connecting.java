package dev.twinwire.scenarios.named;

import static dev.twinwire.scenarios.named.Units.KIB;
import static dev.twinwire.scenarios.named.Units.SMALL;

import dev.twinwire.AcceptHandler;
import dev.twinwire.Effect;
import dev.twinwire.Incoming;
import dev.twinwire.LimitException;
import dev.twinwire.Listener;
import dev.twinwire.Status;
import dev.twinwire.core.inspect.Inspection;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Link;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.Op;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.harness.Scenario;
import dev.twinwire.scenarios.harness.Side;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.TransportException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Making connections, and failing to. */
final class Connecting {
  private static final byte[] NO_TOKEN = {};

  private Connecting() {}

  static List<Scenario> all() {
    return List.of(
        Scenario.of(
            "accept-hook",
            "the hook sees the peer's address and token, and its refusal reaches the peer",
            Connecting::acceptHook),
        Scenario.of(
            "connect-fails",
            "a closed port, a mute listener and a full worker each give a clear answer",
            Connecting::fails),
        Scenario.of(
            "simultaneous-connects",
            "two workers that connect to each other at once get two working connections",
            Connecting::simultaneous),
        Scenario.of(
            "data-before-established",
            "what arrives before the established event is kept",
            Connecting::dataBeforeEstablished),
        Scenario.of(
            "connection-churn",
            "connections that come and go leave nothing behind",
            Connecting::churn));
  }

  private static void acceptHook(Cluster cluster) {
    Node client = cluster.node("client");
    Node server = cluster.node("server");
    byte[] secret = Payload.of(1, 4_096).toArray(ValueLayout.JAVA_BYTE);
    List<Side> accepted = new ArrayList<>();
    List<InetAddress> callers = new ArrayList<>();
    AcceptHandler hook =
        incoming -> {
          callers.add(incoming.remoteAddress().getAddress());
          if (Arrays.equals(secret, incoming.token())) {
            accepted.add(server.adopt(incoming.accept()));
          } else if (incoming.token().length == 1) {
            incoming.reject("wrong token");
          } else if (incoming.token().length == 2) {
            throw new IllegalStateException("the hook is broken");
          }
        };
    InetSocketAddress address = server.worker().listen(0, hook).address();

    Node.Attempt wrong = client.dial(address, new byte[1]);
    Op queued = wrong.side().send(1, Payload.of(1, SMALL));
    Check.mentions("wrong token", wrong.op().ends(Status.REFUSED).detail(), "the refusal");
    queued.ends(Status.REFUSED, Effect.NONE);
    client.dial(address, new byte[2]).op().ends(Status.REFUSED);
    client.dial(address, NO_TOKEN).op().ends(Status.REFUSED);
    Check.throwing(
        IllegalArgumentException.class,
        "a token that is too long",
        () -> client.dial(address, new byte[4_097]));

    Node.Attempt right = client.dial(address, secret);
    right.op().done();
    Check.equal(Collections.nCopies(4, client.worker().address()), callers, "the callers");
    new Link(right.side(), accepted.getFirst()).verifyUsable();
  }

  private static void fails(Cluster cluster) {
    Duration timeout = cluster.beat().multipliedBy(6);
    Node client = cluster.node("client");
    Node server = cluster.node("server", settings -> settings.maxEndpoints(1));

    Listener closed = server.worker().listen(0, Incoming::accept);
    InetSocketAddress vacated = closed.address();
    InetSocketAddress address = server.address();
    closed.close();
    client.dial(vacated, NO_TOKEN).op().ends(Status.UNREACHABLE, Effect.NONE);
    Check.throwing(
        TransportException.class,
        "listening on a port that is taken",
        () -> server.worker().listen(address.getPort(), Incoming::accept));

    Link only = client.connect(server);
    client.dial(address, NO_TOKEN).op().ends(Status.REFUSED);
    Check.throwing(
        LimitException.class,
        "one endpoint too many",
        () -> server.dial(client.address(), NO_TOKEN));
    only.verifyUsable();

    server.pause();
    Node hasty = cluster.node("hasty", settings -> settings.connectTimeout(timeout));
    long start = cluster.nanoTime();
    Op mute = hasty.dial(address, NO_TOKEN).op();
    mute.endsBetween(start, Duration.ZERO, timeout);
    mute.ends(Status.TIMED_OUT, Status.UNREACHABLE);
  }

  private static void simultaneous(Cluster cluster) {
    Node a = cluster.node("a");
    Node b = cluster.node("b");
    InetSocketAddress addressOfA = a.address();
    Node.Attempt fromA = a.dial(b.address(), NO_TOKEN);
    Node.Attempt fromB = b.dial(addressOfA, NO_TOKEN);
    fromA.side().send(1, Payload.of(1, SMALL));
    fromB.side().send(1, Payload.of(2, SMALL));
    List<Link> links =
        List.of(new Link(fromA.side(), b.accept()), new Link(fromB.side(), a.accept()));

    MemorySegment into = Payload.blank(SMALL);
    for (int i = 0; i < 2; i++) {
      links.get(i).b().receive(1, into).done();
      Payload.verify(into, i + 1);
    }
    Check.equal(2, a.statistics().endpoints(), "a's endpoints");
    Check.equal(2, b.statistics().endpoints(), "b's endpoints");
    links.getFirst().a().close().done();
    links.getLast().verifyUsable();
  }

  private static void dataBeforeEstablished(Cluster cluster) {
    Node client = cluster.node("client");
    Node server = cluster.node("server");
    server.faults().holdEvents(event -> event instanceof Event.Established);
    Node.Attempt attempt = client.dial(server.address(), NO_TOKEN);
    Op send = attempt.side().send(1, Payload.of(1, SMALL));
    Inspection inside = (Inspection) server.worker();
    cluster.until(
        "data to overtake the event", () -> inside.hits(Probe.DATA_BEFORE_ESTABLISHED) > 0);
    cluster.linger();
    server.faults().releaseEvents();

    Link link = new Link(attempt.side(), server.accept());
    MemorySegment into = Payload.blank(SMALL);
    link.b().receive(1, into).done();
    send.done();
    Payload.verify(into, 1);
    link.verifyUsable();
  }

  private static void churn(Cluster cluster) {
    Node client = cluster.node("client", settings -> settings.maxEndpoints(2));
    Node server = cluster.node("server", settings -> settings.maxEndpoints(2));
    int rounds = cluster.iterations("connections", 100, 8);
    long pinned = 0;
    for (int round = 0; round < rounds; round++) {
      Link link = client.connect(server);
      link.transfer(Payload.blank(SMALL), Payload.blank(SMALL), round);
      Side closer = round % 2 == 0 ? link.a() : link.b();
      (round % 4 < 2 ? closer.close() : closer.abort()).done();
      link.a().awaitClosed();
      link.b().awaitClosed();
      cluster.until(
          "both endpoints to give up their place",
          () -> client.statistics().endpoints() + server.statistics().endpoints() == 0);
      // A few more packets may be in flight at once than in the first round, but no more than that.
      pinned = round == 0 ? server.faults().pinnedBytes() + 32 * KIB : pinned;
      Check.atMost(pinned, server.faults().pinnedBytes(), "pinned bytes after round " + round);
    }
  }
}
