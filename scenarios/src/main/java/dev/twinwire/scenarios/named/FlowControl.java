package dev.twinwire.scenarios.named;

import static dev.twinwire.scenarios.named.Units.KIB;
import static dev.twinwire.scenarios.named.Units.LARGE;
import static dev.twinwire.scenarios.named.Units.SMALL;

import dev.twinwire.Completion;
import dev.twinwire.Effect;
import dev.twinwire.Endpoint;
import dev.twinwire.Inbox;
import dev.twinwire.Result;
import dev.twinwire.Settings;
import dev.twinwire.Statistics;
import dev.twinwire.Status;
import dev.twinwire.Worker;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Link;
import dev.twinwire.scenarios.harness.Need;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.Op;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.harness.Scenario;
import dev.twinwire.sim.faults.FaultyBackend;
import dev.twinwire.spi.Capability;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** What happens at the limits on credits, unexpected messages and queued requests. */
final class FlowControl {
  private static final int ECHO = 1;

  private FlowControl() {}

  static List<Scenario> all() {
    return List.of(
        Scenario.of(
            "smallest-window",
            "both directions flow at once with the fewest credits, with a shared receive queue",
            cluster -> smallestWindow(cluster, _ -> {}),
            Need.SHARED_RECEIVES),
        Scenario.of(
            "smallest-window-own-queues",
            "the same on a device where each connection has its own receive queue",
            cluster ->
                smallestWindow(cluster, faults -> faults.remove(Capability.SHARED_RECEIVE_QUEUES))),
        Scenario.of(
            "flood",
            "a sender that floods a receiver which posts nothing is held back, and nothing is lost",
            FlowControl::flood),
        Scenario.of(
            "later-tag-matches",
            "with the eager budget spent, a later tag still matches and replies still pass",
            FlowControl::laterTag),
        Scenario.of(
            "back-pressure",
            "a full worker or endpoint answers busy, starts nothing, and can still be closed",
            FlowControl::backPressure),
        Scenario.of(
            "coalescing",
            "a lone send is posted at once, and those that queue up share work requests",
            FlowControl::coalescing),
        Scenario.of(
            "flush",
            "a flush waits for every earlier send, and confirms its delivery",
            FlowControl::flush));
  }

  private static Settings.Builder smallest(Settings.Builder settings) {
    return settings
        .packetBytes(256)
        .packetWindow(2)
        .sharedReceiveBuffers(1)
        .maxUnexpectedMessages(1)
        .endpointUnexpectedBytes(256)
        .sharedUnexpectedBytes(0)
        .maxOpenCalls(1)
        .eagerBytes(KIB)
        .chunkBytes(KIB);
  }

  private static void smallestWindow(Cluster cluster, Consumer<FaultyBackend> device) {
    Node a = cluster.node("a", FlowControl::smallest, device);
    Link link = a.connect(cluster.node("b", FlowControl::smallest, device));
    int[] lengths = {0, 8, 200, 256, 700, 3_000};
    int messages = cluster.iterations("messages each way", 240, 24);
    List<Op> ops = new ArrayList<>();
    for (Link way : List.of(link, link.reversed())) {
      way.b().node().worker().handle(ECHO, call -> call.reply(call.body()));

      for (int i = 0; i < messages; i++) {
        int key = i;
        int length = lengths[i % lengths.length];
        MemorySegment into =
            (i / lengths.length) % 2 == 0 ? way.b().node().allocate(length) : Payload.blank(length);
        ops.add(way.b().receive(1, into).then(_ -> Payload.verify(into, key)));
        ops.add(way.a().send(1, Payload.of(key, length)));
        if (i % 5 == 0) {
          ops.add(
              way.a().call(ECHO, Payload.of(key, length)).then(r -> Payload.verify(r.body(), key)));
        }
      }
    }
    ops.forEach(Op::done);
    Check.atLeast(1, a.statistics().creditStalls(), "credit stalls");
  }

  private static void flood(Cluster cluster) {
    int maxMessages = 128;
    int maxQueued = 256;
    Node a = cluster.node("a", s -> s.maxQueuedSends(maxQueued));
    Node b =
        cluster.node(
            "b", s -> s.maxUnexpectedMessages(maxMessages).sharedUnexpectedBytes(56 * KIB));
    Link link = a.connect(b);
    int messages = Math.max(4 * maxQueued, cluster.iterations("messages", 20_000, 1_024));
    MemorySegment text = a.payload(1, messages + 2L * KIB);
    int[] started = {0};
    int[] done = {0};
    Completion count = result -> done[0] += result.isDone() ? 1 : 0;
    Runnable sendUntilBusy =
        () -> {
          Endpoint out = link.a().endpoint();
          for (int i = started[0]; i < messages; i = ++started[0]) {
            if (out.send(i, text, i, i % (2 * KIB), count) == Worker.BUSY) {
              break;
            }
          }
          Statistics held = b.statistics();
          Check.atMost(maxMessages, held.unexpectedMessages(), "unexpected messages");
          Check.atMost(64 * KIB, held.unexpectedBytes(), "unexpected bytes");
        };
    for (int before = -1; started[0] != before; cluster.linger()) {
      before = started[0];
      sendUntilBusy.run();
    }
    Check.atMost(maxMessages + maxQueued, started[0], "sends accepted with nothing received");
    Check.atLeast(1, a.statistics().creditStalls(), "credit stalls");

    MemorySegment into = b.allocate(2 * KIB);
    for (int i = 0; i < messages; i++) {
      Result result = b.receive(0, Inbox.ANY_TAG, into).done();
      Check.equal(i, result.tag(), "the next tag");
      Check.equal(i % (2 * KIB), result.length(), "its length");
      Payload.verify(into.asSlice(0, result.length()), 1, i);
      sendUntilBusy.run();
    }
    cluster.until("every send to be done", () -> done[0] == messages);
  }

  private static void laterTag(Cluster cluster) {
    int headers = 16;
    Link link = cluster.link(s -> s.sharedUnexpectedBytes(0).maxUnexpectedMessages(headers));
    List<Op> sends = new ArrayList<>();
    for (int tag = 0; tag < headers; tag++) {
      sends.add(link.a().send(tag, Payload.of(tag, 4 * KIB)));
    }
    MemorySegment into = Payload.blank(4 * KIB);
    link.b().receive(headers - 1, into).done();
    Payload.verify(into, headers - 1);
    Check.atMost(8 * KIB, link.b().node().statistics().unexpectedBytes(), "unexpected bytes");

    // Now no header can travel either, but replies and cancels have credits of their own.
    sends.add(link.a().send(headers - 1, Payload.of(headers - 1, 4 * KIB)));
    link.b().awaitMessage(headers - 1);
    Op waiting = link.a().send(headers, Payload.of(0, SMALL));
    link.a().node().worker().handle(ECHO, call -> call.reply(call.body()));
    Payload.verify(link.b().call(ECHO, Payload.of(7, LARGE)).done().body(), 7);
    waiting.cancel().ends(Status.CANCELLED, Effect.NONE);
    sends.removeLast().cancel().ends(Status.CANCELLED, Effect.NONE);

    for (int tag = headers - 2; tag >= 0; tag--) {
      link.b().receive(tag, into).done();
      Payload.verify(into, tag);
    }
    sends.forEach(Op::done);
  }

  private static void backPressure(Cluster cluster) {
    Node a = cluster.node("a", s -> s.maxRequests(6).maxQueuedSends(4));
    Link link = a.connect(cluster.node("b"));
    Endpoint endpoint = link.a().endpoint();
    MemorySegment large = a.payload(1, LARGE);
    Completion never = _ -> cluster.guarded(() -> Check.that(false, "a busy call has no callback"));

    List<Op> ops = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      ops.add(link.a().send(1, large));
    }
    Check.equal(Worker.BUSY, endpoint.send(1, large, never), "a fifth send");
    Check.equal(Worker.BUSY, endpoint.flush(never), "a flush behind four sends");
    ops.add(link.a().discard(2));
    ops.add(link.a().discard(2));
    Check.equal(Worker.BUSY, endpoint.discard(2, Inbox.EXACT, never), "a seventh request");
    Check.equal(6, a.statistics().liveRequests(), "live requests");

    link.b().discard(1).done();
    ops.removeFirst().done();
    long again = endpoint.send(1, large, Completion.IGNORE);
    Check.that(again != Worker.BUSY, "there is room once a send has ended");
    Check.that(endpoint.abort(Completion.IGNORE) != Worker.BUSY, "a full worker can abort");
    ops.forEach(op -> op.ends(Status.CLOSED));
  }

  private static void coalescing(Cluster cluster) {
    int messages = 500;
    Link link = cluster.link();
    Node a = link.a().node();
    link.verifyUsable();
    cluster.linger();

    long before = a.statistics().workRequests();
    List<Op> ops = new ArrayList<>(List.of(link.a().send(0, Payload.of(0, 8))));
    Check.equal(
        before + 1, a.statistics().workRequests(), "work requests when a lone send returns");
    for (int i = 1; i < messages; i++) {
      ops.add(link.a().send(0, Payload.of(i, 8)));
    }
    MemorySegment into = Payload.blank(8);
    for (int i = 0; i < messages; i++) {
      link.b().receive(0, into).done();
      Payload.verify(into, i);
    }
    ops.forEach(Op::done);
    long posted = a.statistics().workRequests() - before;
    Check.atMost(messages / 4, posted, "work requests for " + messages + " messages");
    cluster.note(messages + " messages in " + posted + " work requests");
  }

  private static void flush(Cluster cluster) {
    Link link = cluster.link();
    link.a().flush().done();
    Op large = link.a().send(1, Payload.of(1, LARGE));
    link.a().send(2, Payload.of(2, SMALL));
    Op flush = link.a().flush().then(_ -> Check.that(large.hasEnded(), "the send ended first"));
    link.b().awaitMessage(2);
    cluster.linger();
    flush.stillPending();
    link.b().discard(1).done();
    flush.done();

    // What a flush has confirmed no longer depends on its sender.
    link.a().send(3, Payload.of(3, SMALL));
    link.a().flush().done();
    link.a().node().dieSilently();
    MemorySegment into = Payload.blank(SMALL);
    for (int tag = 2; tag <= 3; tag++) {
      link.b().receive(tag, into).done();
      Payload.verify(into, tag);
    }
    link.b().abort().await();
  }
}
