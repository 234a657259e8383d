package dev.twinwire.scenarios.named;

import static dev.twinwire.scenarios.named.Units.KIB;
import static dev.twinwire.scenarios.named.Units.LARGE;
import static dev.twinwire.scenarios.named.Units.SMALL;

import dev.twinwire.Call;
import dev.twinwire.Effect;
import dev.twinwire.Result;
import dev.twinwire.Status;
import dev.twinwire.Worker;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Link;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.Op;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.harness.Scenario;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** One id for each request, released on every path, and of no use to anyone afterwards. */
final class RequestIds {
  private static final int MAX_REQUESTS = 48;
  private static final int BATCH = 64;
  private static final int ECHO = 1;

  private RequestIds() {}

  static List<Scenario> all() {
    return List.of(
        Scenario.of(
            "request-id-leak",
            "requests retried under back-pressure and refused posts leave no id behind",
            RequestIds::leak),
        Scenario.of(
            "late-reply",
            "a late reply, cancel or deadline cannot reach a newer request in the same slot",
            RequestIds::lateReply));
  }

  private static void leak(Cluster cluster) {
    Node a = cluster.node("a", s -> s.maxRequests(MAX_REQUESTS).packetWindow(2).eagerBytes(KIB));
    Node b = cluster.node("b", s -> s.packetWindow(2).maxUnexpectedMessages(8));
    Link link = a.connect(b);
    b.worker().handle(ECHO, call -> call.reply(call.body()));
    a.faults().posts().every(3);
    b.faults().posts().every(5);

    int batches = Math.ceilDiv(cluster.iterations("requests", 40_960, 2_048), BATCH);
    MemorySegment from = a.allocate(BATCH * 2L * KIB);
    MemorySegment into = b.allocate(BATCH * 2L * KIB);
    Set<Long> ids = new HashSet<>();
    for (int batch = 0; batch < batches; batch++) {
      List<Op> ops = new ArrayList<>();
      for (int i = 0; i < BATCH; i++) {
        long key = (long) batch * BATCH + i;
        long bytes = i % 4 == 0 ? 2 * KIB : SMALL;
        MemorySegment source = Payload.fill(from.asSlice(i * 2L * KIB, bytes), key);
        Op op = startOne(link, key, source, into.asSlice(i * 2L * KIB, bytes), ops);
        Check.that(ids.add(op.id()), "no two requests have the same id");
      }
      ops.forEach(Op::await);
      Check.equal(0, a.statistics().liveRequests(), "a's live requests after batch " + batch);
    }
    cluster.until("b's replies to end", () -> b.statistics().liveRequests() == 0);
    a.verifyReached(Probe.BACK_PRESSURE);
    a.verifyReached(Probe.POST_REFUSED);
    cluster.note(a.faults().posts().fired() + b.faults().posts().fired() + " posts refused");
  }

  /** Takes one of the paths by which a request ends, and adds all that it starts to the list. */
  private static Op startOne(
      Link link, long key, MemorySegment from, MemorySegment into, List<Op> ops) {
    Op op;
    if (key % 7 == 0) {
      op = link.a().call(ECHO, from).then(reply -> Payload.verify(reply.orThrow().body(), key));
    } else if (key % 11 == 0) {
      op = link.a().receive(key, from).cancel();
      op.then(result -> Check.equal(Status.CANCELLED, result.status(), "a cancelled receive"));
    } else {
      ops.add(
          link.b().receive(key, into).then(Result::orThrow).then(_ -> Payload.verify(into, key)));
      op = link.a().send(key, from).then(Result::orThrow);
    }
    ops.add(op);
    return op;
  }

  private static void lateReply(Cluster cluster) {
    Link link = cluster.node("a", s -> s.maxRequests(1)).connect(cluster.node("b"));
    Worker worker = link.a().node().worker();
    List<Call> open = new ArrayList<>();
    link.b().node().worker().handle(ECHO, open::add);

    for (int bytes : new int[] {SMALL, LARGE}) {
      open.clear();
      Op old = link.a().call(ECHO, Payload.of(1, SMALL));
      cluster.until("the first call to arrive", () -> open.size() == 1);
      old.cancel().ends(Status.CANCELLED, Effect.UNKNOWN);
      Op young = link.a().call(ECHO, Payload.of(2, SMALL));
      cluster.until("the second call to arrive", () -> open.size() == 2);

      Check.that(!worker.cancel(old.id()), "a stale id cancels nothing");
      Check.that(!worker.setTimeout(old.id(), 1), "a stale id gets no deadline");
      link.b()
          .node()
          .start("late reply", done -> open.get(0).reply(Payload.of(3, bytes), done))
          .await();
      cluster.linger();
      young.stillPending();

      open.get(1).reply(Payload.of(4, bytes));
      MemorySegment reply = young.done().body();
      Check.equal(bytes, reply.byteSize(), "the length of the reply");
      Payload.verify(reply, 4);
    }
  }
}
