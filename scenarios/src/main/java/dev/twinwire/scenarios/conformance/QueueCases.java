package dev.twinwire.scenarios.conformance;

import dev.twinwire.scenarios.suite.Skip;
import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.WorkCompletion;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The depths of work queues, and completion queues. */
final class QueueCases {
  /** More than any device rounds a small queue up to. */
  private static final int PLENTY = 1024;

  private static final int SMALL = 4;

  private QueueCases() {}

  @Rule("A send queue takes at least its depth, then refuses without harm until work completes.")
  static String queueSendDepth(End a, End b) {
    // With no receive posted, none of these can complete.
    int taken = a.offer(Requests.numbered(PLENTY, Requests::emptySend));
    Check.equal("accepted by a full queue", 0, a.offer(Requests.probe(-1)));
    String outcome = capacity(a.side().depth(), taken);
    for (int i = 0; i < taken; i++) {
      b.postReceives(Requests.emptyReceive(i));
      b.received(i, 0);
      a.sent(i);
    }
    a.expectReaches(b);
    return outcome;
  }

  @Rule("A receive queue takes at least its depth, then refuses without harm until work completes.")
  static String queueReceiveDepth(End a, End b) {
    int taken = b.offerReceives(Requests.numbered(PLENTY, Requests::emptyReceive));
    Check.equal("accepted by a full queue", 0, b.offerReceives(Requests.emptyReceive(-1)));
    String outcome = capacity(b.side().depth(), taken);
    for (int i = 0; i < taken; i++) {
      a.complete(Requests.emptySend(i));
      b.received(i, 0);
    }
    a.expectReaches(b);
    return outcome;
  }

  @Rule("Queues of depth 1 carry message after message.")
  static void queueOfOne(Rig rig) {
    End a =
        rig.a()
            .end(
                rig.a().completions(1),
                rig.a().completions(1),
                spec -> spec.sendDepth(1).receiveDepth(1));
    End b =
        rig.b()
            .end(
                rig.b().completions(1),
                rig.b().completions(1),
                spec -> spec.sendDepth(1).receiveDepth(1));
    rig.connect(a, b);
    for (int i = 0; i < 10; i++) {
      b.postReceives(Requests.emptyReceive(i));
      a.complete(Requests.emptySend(i));
      b.received(i, 0);
    }
  }

  @Rule("Unsignaled requests may keep their places, but never fewer than the depth are taken.")
  static String queueOnlyUnsignaled(End a, End b) {
    Buffer source = a.data(100);
    Buffer target = b.zeros(100);
    for (int i = 0; i < 100; i++) {
      Buffer written = target.slice(i, 1);
      WorkRequest write = source.slice(i, 1).writeTo(i, written).unsignaled();
      if (!offerPatiently(a, write)) {
        Check.that(i >= a.side().depth(), "only " + i + " requests were accepted");
        return "the queue fills";
      }
      a.rig().until("write " + i + " to land", () -> written.bytes()[0] != 0);
    }
    a.expectNoCompletion();
    return "all accepted";
  }

  /** Gives acknowledgements that are on their way time to free a place. */
  private static boolean offerPatiently(End end, WorkRequest request) {
    for (int tries = 0; tries < 10; tries++) {
      if (end.offer(request) == 1) {
        return true;
      }
      end.rig().settle();
    }
    return false;
  }

  @Rule("Polling a signaled completion frees the places of the unsignaled requests before it.")
  static void queueFreedBySignaled(End a, End b) {
    int depth = a.side().depth();
    Buffer source = a.data(8);
    Buffer target = b.zeros(8);
    for (int lap = 0; lap < 6; lap++) {
      a.post(
          Requests.numbered(
              depth,
              i -> i < depth - 1 ? source.writeTo(i, target).unsignaled() : Requests.probe(i)));
      a.sent(depth - 1);
    }
    target.expectCopyOf(source);
  }

  @Rule("A poll fills the array from its start, and returns fewer only when none is left.")
  static void completionsPolledInBatches(End a, End b) {
    CompletionQueue queue = b.receives().hold();
    WorkCompletion[] batch = WorkCompletion.array(2);
    Check.equal("completions of an idle queue", 0, queue.poll(batch));
    for (int i = 1; i <= 3; i++) {
      b.postReceives(Requests.emptyReceive(i));
      a.complete(Requests.emptySend(i));
    }
    a.rig().settle();
    Check.equal("completions in the first poll", 2, queue.poll(batch));
    Check.equal("ids", List.of(1L, 2L), List.of(batch[0].id(), batch[1].id()));
    Check.equal("completions in the second poll", 1, queue.poll(batch));
    Check.equal("id", 3, batch[0].id());
    Check.equal("completions left", 0, queue.poll(batch));
  }

  @Rule("Sends and receives of several queue pairs can share a completion queue.")
  static void completionsShared(Rig rig) {
    Completions shared = rig.a().completions();
    End first = rig.a().end(shared, shared, spec -> spec);
    End second = rig.a().end(shared, shared, spec -> spec);
    rig.connect(first, second);
    first.postReceives(Requests.emptyReceive(0));
    second.postReceives(Requests.emptyReceive(1));
    first.post(Requests.emptySend(2));
    second.post(Requests.emptySend(3));
    Set<Long> open = new HashSet<>(Set.of(0L, 1L, 2L, 3L));
    while (!open.isEmpty()) {
      Completions.Done done = shared.next();
      Check.that(
          open.remove(done.id()) && done.status() == WorkStatus.SUCCESS, "unexpected " + done);
      Check.equal(
          "queue pair",
          (done.id() % 2 == 0 ? first : second).queuePair().number(),
          done.queuePair());
    }
  }

  @Rule("A queue of send completions holds what was asked for, and says so if it loses any.")
  static String completionsOverrunBySends(Rig rig) {
    Completions small = rig.a().completions(SMALL);
    End a = rig.a().end(small, rig.a().completions(), spec -> spec);
    return overrun(a, rig.b().end(), small, a);
  }

  @Rule("A queue of receive completions holds what was asked for, and says so if it loses any.")
  static String completionsOverrunByReceives(Rig rig) {
    Completions small = rig.b().completions(SMALL);
    End b = rig.b().end(rig.b().completions(), small, spec -> spec);
    return overrun(rig.a().end(), b, small, b);
  }

  /** Sends a queue's depth of messages while nobody polls the owner's small completion queue. */
  private static String overrun(End a, End b, Completions small, End owner) {
    Rig rig = a.rig();
    int count = a.side().depth();
    Skip.unless(count > SMALL, "the device's queues are too shallow");
    rig.testbed().allowViolations();
    rig.connect(a, b);
    small.hold();
    Completions other = owner.equals(a) ? b.receives() : a.sends();
    b.postReceives(Requests.numbered(count, Requests::emptyReceive));
    a.post(Requests.numbered(SMALL, Requests::emptySend));
    rig.until("the first messages", () -> other.available() == SMALL);
    owner.side().expectNoEvent();
    a.post(Requests.numbered(count - SMALL, Requests::emptySend));
    rig.until(
        "an overrun or the rest",
        () -> other.available() == count || owner.side().saw(Event.CompletionQueueOverrun.class));
    rig.pass(Duration.ofMillis(100));
    small.release();
    rig.settle();
    if (small.available() == count) {
      return "holds them all";
    }
    owner.side().next(Event.CompletionQueueOverrun.class);
    int held = small.available();
    return "holds " + held + (answersProbe(owner.equals(a) ? b : a) ? ", stays up" : ", fails");
  }

  private static boolean answersProbe(End peer) {
    peer.rig().until("room for a probe", () -> peer.offer(Requests.probe(-1)) == 1);
    Completions.Done done = peer.sends().next();
    while (done.id() != -1) {
      done = peer.sends().next();
    }
    return done.status() == WorkStatus.SUCCESS;
  }

  private static String capacity(int asked, int taken) {
    Check.that(taken >= asked && taken < PLENTY, "a queue of depth " + asked + " took " + taken);
    return taken == asked ? "as asked" : taken + " for " + asked;
  }
}
