package dev.twinwire.scenarios.named;

import static dev.twinwire.scenarios.named.Units.KIB;
import static dev.twinwire.scenarios.named.Units.LARGE;
import static dev.twinwire.scenarios.named.Units.SMALL;

import dev.twinwire.Call;
import dev.twinwire.Effect;
import dev.twinwire.Inbox;
import dev.twinwire.RemoteRegion;
import dev.twinwire.Result;
import dev.twinwire.Right;
import dev.twinwire.Status;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Link;
import dev.twinwire.scenarios.harness.Need;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.Op;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.harness.Scenario;
import dev.twinwire.scenarios.harness.Side;
import dev.twinwire.spi.Capability;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Giving up on a request, by hand or by deadline. */
final class Cancellation {
  private static final int HOLD = 1;

  /** Whose request a race cancels. */
  private enum Whom {
    SEND,
    RECEIVE,
    BOTH
  }

  private Cancellation() {}

  static List<Scenario> all() {
    return List.of(
        Scenario.of(
            "cancel-everything",
            "every kind of operation can be cancelled, and the connection stays usable",
            cluster -> everyOperation(cluster, op -> op.cancel().ends(Status.CANCELLED))),
        Scenario.of(
            "deadline-everything",
            "every kind of operation ends at its deadline, and not before",
            cluster -> everyOperation(cluster, op -> expire(cluster, op))),
        Scenario.of(
            "cancel-race",
            "a cancel at any moment of a transfer leaves both ends agreeing, and the memory alone",
            Cancellation::race),
        Scenario.of(
            "cancel-one-sided",
            "a read, write or atomic that is given up either happened or did not, as its effect says",
            Cancellation::oneSided,
            Need.of(Capability.ATOMICS),
            Need.pinnedMib(4)),
        Scenario.of(
            "cancel-after-match",
            "a receive that is given up in mid-transfer ends once its sender has let go",
            Cancellation::afterMatch,
            Need.pinnedMib(4)),
        Scenario.of(
            "grace-expiry",
            "a deadline that the peer leaves unanswered fails the endpoint after the grace period",
            Cancellation::grace));
  }

  private static void expire(Cluster cluster, Op op) {
    long start = cluster.nanoTime();
    op.timeout(Duration.ofHours(1)).timeout(cluster.beat());
    op.endsBetween(start, cluster.beat(), cluster.beat());
    op.ends(Status.TIMED_OUT);
  }

  private static void everyOperation(Cluster cluster, Consumer<Op> giveUp) {
    Link link = cluster.link();
    Side a = link.a();
    List<Call> held = new ArrayList<>();
    link.b().node().worker().handle(HOLD, held::add);
    MemorySegment memory = Payload.guard(a.node().allocate(LARGE));
    Consumer<Op> withoutEffect =
        giveUp.andThen(op -> Check.equal(Effect.NONE, op.await().effect(), "the effect of " + op));

    withoutEffect.accept(a.receive(1, memory));
    withoutEffect.accept(a.node().receive(0, Inbox.ANY_TAG, memory));
    withoutEffect.accept(a.claim(1));
    withoutEffect.accept(a.discard(1));
    link.b().send(1, Payload.of(1, SMALL)).done();
    Check.equal(SMALL, a.discard(1).done().length(), "the message that none of them took");

    Op send = a.send(2, memory);
    link.b().awaitMessage(2);
    giveUp.accept(a.flush());
    withoutEffect.accept(send);
    cluster.until("the send to vanish", () -> link.b().endpoint().peek(2, Inbox.EXACT) == null);

    Op call = a.call(HOLD, Payload.of(3, SMALL));
    cluster.until("the call to arrive", () -> !held.isEmpty());
    giveUp.accept(call);
    Check.equal(Effect.UNKNOWN, call.await().effect(), "the effect of a call being served");
    held.getFirst().fail("too late");
    Payload.verifyUntouched(memory);
    link.verifyUsable();

    // A peer that stands still answers no handshake, so all that is queued behind it waits.
    Node stuck = cluster.node("stuck");
    InetSocketAddress address = stuck.address();
    RemoteRegion region =
        RemoteRegion.of(
            stuck
                .worker()
                .expose(stuck.allocate(LARGE), Set.of(Right.READ, Right.WRITE))
                .descriptor());
    stuck.pause();
    Node.Attempt attempt = a.node().dial(address, new byte[0]);
    withoutEffect.accept(attempt.side().send(1, Payload.of(1, SMALL)));
    withoutEffect.accept(attempt.side().read(memory, region, 0));
    withoutEffect.accept(attempt.side().write(memory, region, 0));
    giveUp.accept(attempt.op());
    attempt.side().awaitClosed();

    Op unreceived = a.send(4, memory);
    link.b().node().pause();
    giveUp.accept(a.close());
    unreceived.ends(Status.CLOSED);
  }

  private static void race(Cluster cluster) {
    Link link = cluster.link(s -> s.packetBytes(2 * KIB).packetWindow(4).chunkBytes(4 * KIB));
    MemorySegment from = link.a().node().allocate(LARGE);
    List<MemorySegment> sinks = List.of(link.b().node().allocate(LARGE), Payload.blank(LARGE));
    int rounds = cluster.iterations("races", 400, 40);
    SplittableRandom random = new SplittableRandom(1);
    Map<String, Integer> outcomes = new TreeMap<>();
    for (int tag = 0; tag < rounds; tag++) {
      int length = new int[] {SMALL, 7_000, 40_000, LARGE}[random.nextInt(4)];
      MemorySegment into = Payload.guard(sinks.get(random.nextInt(2))).asSlice(0, length);
      int steps = random.nextInt(1 << random.nextInt(9));
      Whom whom = Whom.values()[random.nextInt(3)];
      String outcome = raceOnce(link, from.asSlice(0, length), into, tag, steps, whom);
      outcomes.merge(outcome, 1, Integer::sum);
    }
    cluster.note("send/receive " + outcomes);
    int lost = outcomes.getOrDefault(Status.DONE + "/" + Status.DONE, 0);
    Check.atLeast(rounds / 20, rounds - lost, "races that a cancel won");
    link.verifyUsable();
  }

  /** Cancels after some steps, and scribbles on what is handed back. */
  private static String raceOnce(
      Link link, MemorySegment from, MemorySegment into, int tag, int steps, Whom whom) {
    Cluster cluster = link.a().node().cluster();
    Op receive =
        link.b()
            .receive(tag, into)
            .then(result -> {
              Payload.verify(into.asSlice(0, result.isDone() ? into.byteSize() : 0), tag);
              Payload.guard(into);
            });
    Op send = link.a().send(tag, Payload.fill(from, tag)).then(_ -> from.fill((byte) 0));
    for (int i = 0; i < steps && !(send.hasEnded() && receive.hasEnded()); i++) {
      cluster.step();
    }
    if (whom != Whom.RECEIVE) {
      link.a().node().worker().cancel(send.id());
    }
    if (whom != Whom.SEND) {
      link.b().node().worker().cancel(receive.id());
      Result received = receive.ends(Status.DONE, Status.CANCELLED, Status.WITHDRAWN);
      if (whom == Whom.RECEIVE && received.effect() == Effect.NONE) {
        // It consumed nothing, so the message must still be there for another.
        link.b().discard(tag).done();
      }
    }
    Result sent = send.ends(Status.DONE, Status.CANCELLED, Status.WITHDRAWN);
    // A later message has passed whatever the sender has to say about this one.
    link.transfer(Payload.blank(1), Payload.blank(1), tag);
    if (!sent.isDone()) {
      link.b().node().worker().cancel(receive.id());
    }
    Result received = receive.await();
    Check.that(
        !received.isDone() || sent.effect() != Effect.NONE,
        "a send with no effect is not received");
    Check.that(
        whom != Whom.SEND || !sent.isDone() || received.isDone(),
        "a send that is done is received");
    if (link.b().endpoint().peek(tag, Inbox.EXACT) != null) {
      Check.that(sent.effect() != Effect.NONE, "a send with no effect leaves no message");
      link.b().discard(tag).done();
    }
    Payload.verifyUntouched(into);
    return sent.status() + "/" + received.status();
  }

  private static void oneSided(Cluster cluster) {
    int lanes = 60;
    int block = 16 * KIB;
    Link link = cluster.link(settings -> settings.chunkBytes(KIB));
    Node a = link.a().node();
    MemorySegment shared = Payload.guard(link.b().node().allocate((long) lanes * block));
    MemorySegment local = Payload.guard(a.allocate((long) lanes * block));
    RemoteRegion region =
        link.share(link.b().node().worker().expose(shared, Set.of(Right.values())));
    MemorySegment source = a.payload(1, block);

    List<Op> ops = new ArrayList<>();
    for (int i = 0; i < lanes; i++) {
      long at = (long) i * block;
      ops.add(
          switch (i % 3) {
            case 0 -> link.a().write(source, region, at);
            case 1 -> link.a().read(local.asSlice(at, block), region, 0);
            default -> link.a().fetchAndAdd(region, at, 1);
          });
    }
    // One of each kind ends first, so that each is also seen to have happened.
    ops.subList(0, 3).forEach(Op::done);
    for (int i = lanes - 1; i >= 3; i--) {
      if (i % 2 == 0) {
        a.worker().cancel(ops.get(i).id());
      } else {
        a.worker().setTimeout(ops.get(i).id(), 1);
      }
    }
    ops.forEach(op -> op.ends(Status.DONE, Status.CANCELLED, Status.TIMED_OUT));
    link.a().flush().done();
    int withoutEffect = 0;
    for (int i = 0; i < lanes; i++) {
      long at = (long) i * block;
      Result result = ops.get(i).await();
      if (result.effect() == Effect.NONE) {
        withoutEffect++;
        Payload.verifyUntouched(shared, at, at + block);
        Payload.verifyUntouched(local, at, at + block);
      } else if (result.isDone()) {
        switch (i % 3) {
          case 0 -> Payload.verify(shared.asSlice(at, block), 1);
          case 1 -> Payload.verify(local.asSlice(at, block), 1);
          default ->
              Check.equal(result.value() + 1, shared.get(ValueLayout.JAVA_LONG, at), "a sum");
        }
      }
    }
    Check.atLeast(1, withoutEffect, "operations that were stopped in time");
    link.verifyUsable();
  }

  private static void afterMatch(Cluster cluster) {
    Duration grace = cluster.beat().multipliedBy(24);
    Link link = cluster.link(settings -> settings.cancelGrace(grace).packetWindow(2));
    Op send = link.a().send(1, Payload.of(1, 10 * LARGE));
    link.b().awaitMessage(1);
    link.a().node().pause();
    MemorySegment into = link.b().node().allocate(10L * LARGE);
    Op receive = link.b().receive(1, into).cancel().then(_ -> Payload.guard(into));
    cluster.runFor(grace.dividedBy(2).plus(cluster.beat()));
    receive.stillPending();

    link.a().node().resume();
    receive.ends(Status.CANCELLED, Effect.UNKNOWN);
    send.ends(Status.WITHDRAWN);
    link.verifyUsable();
    Payload.verifyUntouched(into);
  }

  private static void grace(Cluster cluster) {
    Duration grace = cluster.beat().multipliedBy(4);
    Link link = cluster.link(settings -> settings.cancelGrace(grace));
    Node b = link.b().node();
    Link bystander = cluster.node("bystander").connect(b);
    List<Status> told = link.b().watchFailures();
    Op send = link.a().send(1, link.a().node().payload(1, LARGE));
    link.b().awaitMessage(1);
    link.a().node().pause();

    // The receive hands the sender a key, so it cannot simply walk away.
    MemorySegment into = b.allocate(LARGE);
    long start = cluster.nanoTime();
    Op receive = link.b().receive(1, into).timeout(cluster.beat()).then(_ -> Payload.guard(into));
    receive.endsBetween(start, cluster.beat().plus(grace), cluster.beat().plus(grace));
    receive.ends(Status.TIMED_OUT);
    b.verifyReached(Probe.GRACE_EXPIRED);
    cluster.until("the failure to be reported", () -> !told.isEmpty());
    Check.equal(List.of(Status.PEER_FAILED), told, "what the failure handler is told");

    link.a().node().resume();
    send.ends(Status.PEER_FAILED, Status.WITHDRAWN);
    link.a().awaitClosed();
    Payload.verifyUntouched(into);
    bystander.verifyUsable();
  }
}
