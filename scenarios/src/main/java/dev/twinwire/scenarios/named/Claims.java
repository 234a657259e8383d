package dev.twinwire.scenarios.named;

import static dev.twinwire.scenarios.named.Units.KIB;
import static dev.twinwire.scenarios.named.Units.LARGE;
import static dev.twinwire.scenarios.named.Units.SMALL;

import dev.twinwire.Claim;
import dev.twinwire.Completion;
import dev.twinwire.Effect;
import dev.twinwire.Endpoint;
import dev.twinwire.Inbox;
import dev.twinwire.Message;
import dev.twinwire.Result;
import dev.twinwire.Status;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Link;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.Op;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.harness.Scenario;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Looking at a message, reserving it and dropping it, at every stage of its arrival. */
final class Claims {
  private static final int FRAGMENTED = 30_000;

  /** How far the message has come when the receiver acts. */
  private enum Moment {
    BEFORE,
    DURING,
    AFTER
  }

  private enum Action {
    RECEIVE,
    DISCARD,
    CLAIM_AND_RECEIVE,
    CLAIM_AND_DISCARD
  }

  private final Link link;
  private final Node receiver;
  private final MemorySegment from;
  private final MemorySegment into;
  private long tag;

  /**
   * With small packets and two credits, most of a message is still to come when it is first seen.
   */
  private Claims(Cluster cluster) {
    link = cluster.link(s -> s.packetBytes(KIB).packetWindow(2).endpointUnexpectedBytes(128 * KIB));
    receiver = link.b().node();
    from = link.a().node().allocate(LARGE);
    into = receiver.allocate(LARGE);
  }

  static List<Scenario> all() {
    return List.of(
        Scenario.of(
            "peek-claim-discard",
            "peek, claim and discard work before, during and after arrival, and free everything",
            cluster -> new Claims(cluster).everyCombination()),
        Scenario.of(
            "claim-is-exclusive",
            "a claimed message is hidden from other receives, and is taken only once",
            Claims::exclusive),
        Scenario.of(
            "claim-withdrawn",
            "a send that is cancelled fails its claim, and vanishes if unclaimed",
            Claims::withdrawn));
  }

  private void everyCombination() {
    for (int bytes : new int[] {0, SMALL, FRAGMENTED, LARGE}) {
      for (Moment moment : Moment.values()) {
        for (Action action : Action.values()) {
          exchange(bytes, moment, action);
        }
      }
    }
    receiver.verifyReached(Probe.DISCARD_IN_MID_ARRIVAL);
    receiver.verifyReached(Probe.RECEIVE_IN_MID_ARRIVAL);
  }

  private void exchange(int bytes, Moment moment, Action action) {
    String what = "%s %s the arrival of %d bytes".formatted(action, moment, bytes);
    Endpoint inbox = link.b().endpoint();
    Payload.guard(into);
    tag++;
    Check.that(inbox.peek(tag, Inbox.EXACT) == null, "nothing can be seen before it is sent");
    Check.that(inbox.tryClaim(tag, Inbox.EXACT) == null, "nothing can be claimed either");

    Op early = moment == Moment.BEFORE ? post(action) : null;
    Op send = link.a().send(tag, Payload.fill(from.asSlice(0, bytes), tag));
    Op take = early != null ? finish(action, early) : takeWaiting(bytes, moment, action, send);
    Result result = take.done();
    send.done();

    Check.equal(bytes, result.length(), what + ": the length");
    Check.equal(tag, result.tag(), what + ": the tag");
    boolean kept = action == Action.RECEIVE || action == Action.CLAIM_AND_RECEIVE;
    Payload.verify(into.asSlice(0, kept ? bytes : 0), tag);
    Payload.verifyUntouched(into, kept ? bytes : 0, LARGE);
    Check.equal(0, receiver.statistics().unexpectedMessages(), what + ": messages left");
    Check.equal(0, receiver.statistics().unexpectedBytes(), what + ": bytes left");
  }

  private Op post(Action action) {
    return switch (action) {
      case RECEIVE -> link.b().receive(tag, into);
      case DISCARD -> link.b().discard(tag);
      case CLAIM_AND_RECEIVE, CLAIM_AND_DISCARD -> link.b().claim(tag);
    };
  }

  private Op finish(Action action, Op posted) {
    return action == Action.RECEIVE || action == Action.DISCARD
        ? posted
        : use(posted.done().claim(), action);
  }

  private Op takeWaiting(int bytes, Moment moment, Action action, Op send) {
    link.b().awaitMessage(tag);
    if (moment == Moment.AFTER && bytes != LARGE) {
      send.done();
      link.a().flush().done();
      receiver.cluster().until("the rest", () -> receiver.statistics().unexpectedBytes() >= bytes);
    }
    Message seen = link.b().awaitMessage(tag);
    Check.equal(bytes, seen.length(), "the length that a peek reports");
    Check.equal(link.b().endpoint(), seen.endpoint(), "the source that a peek reports");
    if (action == Action.RECEIVE || action == Action.DISCARD) {
      return post(action);
    }
    return use(Check.present(receiver.worker().tryClaim(tag, Inbox.EXACT), "a claim"), action);
  }

  private Op use(Claim claim, Action action) {
    Check.that(receiver.worker().peek(tag, Inbox.EXACT) == null, "a claimed message is hidden");
    return action == Action.CLAIM_AND_DISCARD
        ? receiver.start("discard of a claim", claim::discard)
        : receiver.start("receive of a claim", done -> claim.receive(into, 0, LARGE, done));
  }

  private static void exclusive(Cluster cluster) {
    Link link = cluster.link();
    Op first = link.a().send(1, Payload.of(1, LARGE));
    Op second = link.a().send(1, Payload.of(2, SMALL));
    Claim claim = link.b().claim(1).done().claim();

    MemorySegment small = Payload.blank(SMALL);
    link.b().receive(1, small).done();
    Payload.verify(small, 2);
    second.done();
    first.stillPending();

    MemorySegment large = Payload.blank(LARGE);
    link.b().node().start("claim", done -> claim.receive(large, 0, LARGE, done)).done();
    Payload.verify(large, 1);
    first.done();
    Check.throwing(
        IllegalStateException.class, "using a claim twice", () -> claim.discard(Completion.IGNORE));
  }

  private static void withdrawn(Cluster cluster) {
    Link link = cluster.link();
    Node b = link.b().node();
    Op claimed = link.a().send(1, Payload.of(1, LARGE));
    Op unclaimed = link.a().send(2, Payload.of(2, LARGE));
    Claim claim = link.b().claim(1).done().claim();
    link.b().awaitMessage(2);

    claimed.cancel().ends(Status.CANCELLED, Effect.NONE);
    unclaimed.cancel().ends(Status.CANCELLED, Effect.NONE);
    MemorySegment into = Payload.guard(b.allocate(LARGE));
    b.start("claim", done -> claim.receive(into, 0, LARGE, done)).ends(Status.WITHDRAWN);
    Payload.verifyUntouched(into);
    cluster.until("the other to vanish", () -> b.worker().peek(2, Inbox.EXACT) == null);
    Check.equal(0, b.statistics().unexpectedMessages(), "messages left");
    link.verifyUsable();
  }
}
