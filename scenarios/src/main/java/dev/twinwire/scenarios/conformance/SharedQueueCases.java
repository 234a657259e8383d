package dev.twinwire.scenarios.conformance;

import dev.twinwire.spi.Capability;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.SharedReceiveQueue;
import dev.twinwire.spi.Trait;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import java.util.ArrayList;
import java.util.List;

/** Shared receive queues. */
final class SharedQueueCases {
  private static final int SEVERAL_PACKETS = 9_000;
  private static final String LOST = "lost";

  private SharedQueueCases() {}

  @Rule("Several queue pairs use up a shared queue's receives in order, each under its own number.")
  static void sharedServesSeveral(Rig rig) {
    Shared shared = new Shared(rig);
    List<Link> links = List.of(shared.link(), shared.link());
    Buffer target = rig.b().zeros(16);
    Buffer source = rig.a().data(16);
    shared.post(Requests.numbered(2, i -> target.slice(8 * i, 8).receive(i)));
    for (int i = 0; i < 2; i++) {
      Link link = links.get(1 - i);
      link.a().complete(source.slice(8 * i, 8).send(i));
      link.b().received(i, 8);
    }
    target.expectCopyOf(source);
  }

  @Rule("A send waits while the shared queue is empty.")
  static void sharedEmptyMeansRetry(Rig rig) {
    Shared shared = new Shared(rig);
    Link link = shared.link();
    link.a().post(Requests.emptySend(1));
    link.a().expectNoCompletion();
    shared.post(Requests.emptyReceive(2));
    link.a().sent(1);
    link.b().received(2, 0);
  }

  @Rule(
      "A failed queue pair flushes no shared receive, reports its last one, and leaves them to others.")
  static void sharedSurvivesFailure(Rig rig) {
    Shared shared = new Shared(rig);
    Link failing = shared.link();
    Link other = shared.link();
    shared.post(Requests.emptyReceive(1));
    failing.b().queuePair().fail();
    failing.awaitLastReceive();
    failing.b().expectNoCompletion();
    other.a().complete(Requests.emptySend(2));
    other.b().received(1, 0);
  }

  @Rule("A message that is too long costs one shared receive, and the last-receive event follows.")
  static void sharedLosesOnlyOne(Rig rig) {
    Shared shared = new Shared(rig);
    Link link = shared.link();
    shared.post(rig.b().zeros(8).receive(1), Requests.emptyReceive(2));
    Check.that(
        link.a().attempt(rig.a().data(9).send(3)) != WorkStatus.SUCCESS, "the send succeeded");
    Check.oneOf(
        link.b().receives().next(1).status(),
        WorkStatus.LOCAL_LENGTH_ERROR,
        WorkStatus.LOCAL_OPERATION_ERROR);
    link.awaitLastReceive();
    link.b().expectNoCompletion();
  }

  @Rule("A shared queue takes at least its depth, and then refuses.")
  static void sharedDepth(Rig rig) {
    Shared shared = new Shared(rig);
    int taken = shared.queue.postReceives(Requests.numbered(1024, Requests::emptyReceive), 1024);
    Check.that(
        taken >= shared.depth && taken < 1024,
        "a queue of depth " + shared.depth + " took " + taken);
  }

  @Rule("A queue pair on a shared queue takes no receives of its own.")
  static void sharedReplacesOwnQueue(Rig rig) {
    End b = new Shared(rig).link().b();
    Check.misuse("a receive of its own", () -> b.offerReceives(Requests.emptyReceive(1)));
  }

  @Rule(
      "A shared queue is BUSY while in use, keeps its domain BUSY, and its receives vanish with it.")
  static void sharedCloseOrder(Rig rig) throws Exception {
    Shared shared = new Shared(rig);
    End b = shared.link().b();
    shared.post(Requests.emptyReceive(1));
    Check.busy("a shared queue in use", shared.queue);
    b.queuePair().close();
    Check.busy("a domain with a shared queue", rig.b().domain());
    shared.queue.close();
    b.expectNoCompletion();
    Check.fails(
        "a post after close",
        IllegalStateException.class,
        () -> shared.post(Requests.emptyReceive(2)));
  }

  @Rule("A refused write with an immediate, short or long, ends the receive or leaves it posted.")
  static String sharedMeetsRefusedImmediate(Rig rig) {
    List<String> fates = new ArrayList<>();
    for (int bytes : List.of(8, SEVERAL_PACKETS)) {
      Shared shared = new Shared(rig);
      Link link = shared.link();
      shared.post(Requests.emptyReceive(1));
      Buffer target = rig.b().zeros(bytes).withWrongKeys();
      link.a().post(rig.a().data(bytes).writeTo(2, target).withImmediate(7));
      link.a().sent(2, WorkStatus.REMOTE_ACCESS_ERROR);
      fates.add(shared.fateOfReceive(link));
    }
    String both = String.join(", ", fates);
    return fates.contains(LOST) ? Deviations.defect(both) : both;
  }

  @Rule("A receive that a message has begun to fill is not lost when its queue pair fails.")
  static String sharedHalfFilled(Rig rig) {
    Shared shared = new Shared(rig);
    Link link = shared.link();
    shared.post(rig.b().zeros(SEVERAL_PACKETS + 8).receive(1));
    // The sender finds the wrong key only when the first packets have left.
    link.a().post(rig.a().data(8).withWrongKeys().addTo(rig.a().data(SEVERAL_PACKETS).send(2)));
    link.a().sends().next(2);
    String fate = shared.fateOfReceive(link);
    Check.that(
        !fate.equals(LOST) || rig.b().has(Trait.LOSES_SHARED_RECEIVES),
        "the receive is lost, and the device does not declare that");
    return fate.equals(LOST) ? Deviations.defect(LOST) : fate;
  }

  private record Link(End a, End b) {
    void awaitLastReceive() {
      if (b.side().has(Trait.OMITS_LAST_RECEIVE_EVENT)) {
        b.rig().settle();
      } else {
        Check.equal(
            "queue pair",
            b.queuePair().number(),
            b.side().next(Event.LastReceiveReached.class).queuePair());
      }
    }
  }

  /** A shared receive queue at B. */
  private static final class Shared {
    private final Rig rig;
    private final int depth;
    private final SharedReceiveQueue queue;

    Shared(Rig rig) {
      this.rig = rig;
      Side side = rig.b();
      side.require(Capability.SHARED_RECEIVE_QUEUES);
      depth = Math.min(8, side.limits().maxSharedQueueDepth());
      queue = rig.own(side.domain().createSharedReceiveQueue(depth, 1));
    }

    Link link() {
      Link link = new Link(rig.a().end(), rig.b().end(spec -> spec.sharedReceiveQueue(queue)));
      rig.connect(link.a(), link.b());
      return link;
    }

    /** Fails the link, and says what became of the one receive that the queue had. */
    String fateOfReceive(Link link) {
      rig.settle();
      link.b().queuePair().fail();
      link.awaitLastReceive();
      rig.settle();
      if (link.b().receives().available() > 0) {
        WorkStatus status = link.b().receives().next().status();
        return Check.oneOf(status, WorkStatus.FLUSHED, WorkStatus.REMOTE_ACCESS_ERROR);
      }
      Link other = link();
      other.a().post(Requests.emptySend(0));
      return rig.happens(() -> other.b().receives().available() > 0) ? "stays posted" : LOST;
    }

    void post(WorkRequest... batch) {
      Check.equal("receives accepted", batch.length, queue.postReceives(batch, batch.length));
    }
  }
}
