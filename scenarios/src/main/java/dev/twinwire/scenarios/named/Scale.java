package dev.twinwire.scenarios.named;

import static dev.twinwire.scenarios.named.Units.KIB;
import static dev.twinwire.scenarios.named.Units.LARGE;
import static dev.twinwire.scenarios.named.Units.MIB;
import static dev.twinwire.scenarios.named.Units.SMALL;

import com.sun.management.ThreadMXBean;
import dev.twinwire.Completion;
import dev.twinwire.Inbox;
import dev.twinwire.Result;
import dev.twinwire.Worker;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Link;
import dev.twinwire.scenarios.harness.Need;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.Op;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.harness.Scenario;
import dev.twinwire.scenarios.harness.Side;
import dev.twinwire.scenarios.suite.Skip;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Many endpoints, deep queues and long runs. */
final class Scale {
  private static final int ENDPOINTS = 1_000;
  private static final int CONNECTS_AT_ONCE = 50;

  private Scale() {}

  static List<Scenario> all() {
    return List.of(
        Scenario.of(
            "thousand-endpoints",
            "1,000 endpoints of one worker burst at once, within 32 MiB and with no loss",
            Scale::endpoints,
            Need.queuePairs(2 * ENDPOINTS),
            Need.SHARED_RECEIVES,
            Need.pinnedMib(128)),
        Scenario.of(
            "deep-queues",
            "100,000 posted receives, or as many unexpected messages, match in any order",
            Scale::deepQueues),
        Scenario.of(
            "zero-allocation",
            "small, fragmented and large messages, and lent calls, allocate no heap in the steady state",
            Scale::zeroAllocation,
            Need.REAL_HOST));
  }

  private static void endpoints(Cluster cluster) {
    Node hub = cluster.node("hub");
    Node spokes = cluster.node("spokes");
    int burst = cluster.count("messages from each", 12, 3);
    List<Side> sides = connectMany(spokes, hub, ENDPOINTS);
    MemorySegment text = spokes.payload(1, (long) ENDPOINTS * burst + 8 * KIB);
    List<Op> sends = new ArrayList<>();
    for (int tag = 0; tag < ENDPOINTS * burst; tag++) {
      sends.add(
          sides.get(tag % ENDPOINTS).send(tag, text.asSlice(tag, burstLength(tag / ENDPOINTS))));
    }
    // Nothing is received until every endpoint has piled up what it may.
    cluster.until(
        "all messages to arrive", () -> hub.statistics().unexpectedMessages() == sends.size());
    long peak = Math.max(hub.statistics().bufferBytes(), spokes.statistics().bufferBytes());

    MemorySegment room = hub.allocate(64 * 8L * KIB);
    for (int first = 0; first < sends.size(); first += 64) {
      List<Op> receives = new ArrayList<>();
      for (int tag = first; tag < Math.min(first + 64, sends.size()); tag++) {
        MemorySegment into = room.asSlice(tag % 64 * 8L * KIB, burstLength(tag / ENDPOINTS));
        receives.add(
            hub.receive(tag, Inbox.EXACT, into).then(r -> Payload.verify(into, 1, r.tag())));
      }
      receives.forEach(Op::done);
    }
    sends.forEach(Op::done);
    peak =
        Math.max(peak, Math.max(hub.faults().peakMappedBytes(), spokes.faults().peakMappedBytes()));
    Check.atMost(32 * MIB, peak, "bytes of buffers in one worker");
    cluster.note(peak / KIB + " KiB of buffers at most");
  }

  private static int burstLength(int turn) {
    return new int[] {SMALL, 4 * KIB, 7 * KIB}[turn % 3];
  }

  private static List<Side> connectMany(Node from, Node to, int count) {
    List<Side> sides = new ArrayList<>();
    while (sides.size() < count) {
      List<Node.Attempt> attempts = new ArrayList<>();
      while (attempts.size() < Math.min(CONNECTS_AT_ONCE, count - sides.size())) {
        attempts.add(from.dial(to.address(), new byte[0]));
      }
      for (Node.Attempt attempt : attempts) {
        attempt.op().done();
        sides.add(attempt.side());
      }
    }
    Check.equal(count, to.statistics().endpoints(), "endpoints");
    return sides;
  }

  private static void deepQueues(Cluster cluster) {
    int depth = Math.min(cluster.iterations("messages deep", 100_000, 5_000), 250_000);
    Link link =
        cluster.link(s -> s.maxUnexpectedMessages(depth).endpointUnexpectedBytes(8 * depth));
    Node b = link.b().node();
    MemorySegment from = cluster.arena().allocate(8L * depth);
    MemorySegment into = cluster.arena().allocate(8L * depth);
    for (boolean receivesFirst : new boolean[] {true, false}) {
      Payload.fill(from, receivesFirst ? 1 : 2);
      int[] done = {0};
      Completion count = result -> done[0] += result.isDone() ? 1 : 0;
      Runnable receiveBackwards =
          () -> {
            for (long tag = depth - 1L; tag >= 0; tag--) {
              b.worker().receive(tag, Inbox.EXACT, into, 8 * tag, 8, count);
            }
          };
      if (receivesFirst) {
        receiveBackwards.run();
      }
      for (long tag = 0; tag < depth; tag++) {
        while (link.a().endpoint().send(tag, from, 8 * tag, 8, count) == Worker.BUSY) {
          cluster.step();
        }
      }
      if (!receivesFirst) {
        cluster.until("all to arrive", () -> b.statistics().unexpectedMessages() == depth);
        receiveBackwards.run();
      }
      cluster.until("all to be done", () -> done[0] == 2 * depth);
      Payload.verify(into, receivesFirst ? 1 : 2);
    }
  }

  /**
   * The steady state comes when the code is compiled, so this waits for a batch with no garbage.
   */
  private static void zeroAllocation(Cluster cluster) {
    Link link = cluster.link();
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    Skip.unless(threads.isThreadAllocatedMemoryEnabled(), "this JVM does not count allocation");
    Exchange exchange = new Exchange(link);
    int batch = cluster.count("messages of each size in a batch", 500, 50);
    long allocated = Long.MAX_VALUE;
    int batches = 0;
    for (; allocated > 0 && batches < 60; batches++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < batch; i++) {
        exchange.run(8, i);
        exchange.run(20_000, i);
        exchange.run(LARGE, i);
        exchange.call(exchange.shortBody);
        exchange.call(exchange.longBody);
      }
      allocated = Math.min(allocated, threads.getCurrentThreadAllocatedBytes() - before);
    }
    Check.equal(0, allocated, "heap bytes in the best of " + batches + " batches");
    Payload.verify(exchange.into, 1);
    Payload.verify(exchange.reply, 2);
    cluster.note("none in batch " + batches);
  }

  /** One message or call after another, with nothing of the harness's that allocates. */
  private static final class Exchange implements Completion, BooleanSupplier {
    private static final int ECHO = 1;
    private static final int LONG_BODY = 1 << 20;

    private final Link link;
    private final MemorySegment from;
    private final MemorySegment into;
    private final MemorySegment shortBody;
    private final MemorySegment longBody;
    private final MemorySegment reply;
    private int open;

    Exchange(Link link) {
      this.link = link;
      from = link.a().node().payload(1, LARGE);
      into = Payload.guard(link.b().node().allocate(LARGE));
      longBody = link.a().node().payload(2, LONG_BODY);
      shortBody = longBody.asSlice(0, 8);
      reply = Payload.guard(link.a().node().allocate(LONG_BODY));
      link.b().node().worker().handleLent(ECHO, call -> call.reply(call.body(), this));
    }

    void call(MemorySegment body) {
      open = 2;
      link.a().endpoint().call(ECHO, body, reply, this);
      link.a().node().cluster().until("a call and its reply to be done", this);
    }

    void run(int length, long tag) {
      open = 2;
      link.b().endpoint().receive(tag, Inbox.EXACT, into, 0, length, this);
      link.a().endpoint().send(tag, from, 0, length, this);
      link.a().node().cluster().until("a send and a receive to be done", this);
    }

    @Override
    public void onComplete(Result result) {
      result.orThrow();
      open--;
    }

    @Override
    public boolean getAsBoolean() {
      return open == 0;
    }
  }
}
