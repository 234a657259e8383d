package dev.twinwire.scenarios.conformance;

import com.sun.management.ThreadMXBean;
import dev.twinwire.scenarios.suite.Skip;
import dev.twinwire.spi.Capability;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.WorkCompletion;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import java.lang.management.ManagementFactory;

/** Batches, invalid requests, and the cost of posting. */
final class PostCases {
  private PostCases() {}

  @Rule("A post takes only as many requests as its count says.")
  static void postHonoursCount(End a, End b) {
    WorkRequest[] batch = Requests.numbered(3, Requests::probe);
    Check.equal("accepted of none", 0, a.queuePair().post(batch, 0));
    Check.equal("accepted of two", 2, a.queuePair().post(batch, 2));
    a.sent(0);
    a.sent(1);
    a.expectNoCompletion();
    Check.equal(
        "receives accepted",
        1,
        b.queuePair().postReceives(Requests.numbered(2, Requests::emptyReceive), 1));
    b.queuePair().fail();
    b.receiveFlushed(0);
    b.expectNoCompletion();
  }

  @Rule("A request object can be changed as soon as the post returns.")
  static void postCopiesRequests(End a, End b) {
    Buffer source = a.data(8);
    Buffer target = b.zeros(8);
    WorkRequest send = source.send(1);
    a.post(send);
    send.read(7, 0, 0).add(0, 1, 0);
    a.expectNoCompletion();
    WorkRequest receive = target.receive(2);
    b.postReceives(receive);
    receive.receive(8).add(0, 1, 0);
    a.sent(1);
    b.received(2, 8);
    target.expectCopyOf(source);
  }

  @Rule("All 64 bits of an id come back, and ids need not differ.")
  static void postKeepsIds(End a, End b) {
    for (long id : new long[] {0, -1, Long.MIN_VALUE, 0x0123_4567_89AB_CDEFL}) {
      b.postReceives(Requests.emptyReceive(id));
      a.post(Requests.emptySend(id), Requests.probe(id));
      a.sent(id);
      a.sent(id);
      b.received(id, 0);
    }
  }

  @Rule("A batch stops before an invalid request, which throws only when it comes first.")
  static void postStopsAtInvalid(End a, End b) {
    int bytes = a.queuePair().maxInlineBytes() + 1;
    WorkRequest invalid = Requests.emptySend(2).inline(a.side().map(bytes), 0, bytes);
    Check.equal("accepted", 1, a.offer(Requests.probe(1), invalid, Requests.probe(3)));
    Check.invalid("a batch with an invalid start", () -> a.offer(invalid, Requests.probe(3)));
    a.sent(1);
    a.expectNoCompletion();
    a.expectReaches(b);
  }

  @Rule("A request on the wrong kind of queue is INVALID.")
  static void postToWrongQueue(End a, End b) {
    Check.invalid("a receive on the send queue", () -> a.offer(Requests.emptyReceive(1)));
    Check.invalid("a send on the receive queue", () -> b.offerReceives(Requests.emptySend(2)));
    a.expectReaches(b);
  }

  @Rule("An immediate or a scatter list that the opcode does not take is INVALID.")
  static void postMalformed(End a, End b) {
    Buffer local = a.zeros(8);
    Buffer remote = b.data(8);
    Check.invalid(
        "a read with an immediate", () -> a.offer(local.readFrom(1, remote).withImmediate(1)));
    Check.invalid("a probe with a scatter list", () -> a.offer(local.addTo(Requests.probe(2))));
    if (a.side().limits().has(Capability.ATOMICS)) {
      WorkRequest split = local.slice(4, 4).addTo(local.slice(0, 4).fetchAndAdd(3, remote, 1));
      Check.invalid("an atomic in two pieces", () -> a.offer(split));
    }
    a.expectReaches(b);
  }

  @Rule("A scatter list longer than the device's limit is INVALID.")
  static void postTooManyEntries(End a, End b) {
    int entries = 4 * a.side().limits().maxScatter() + 1;
    Buffer memory = a.data(1);
    WorkRequest send = new WorkRequest(entries).send(1);
    WorkRequest receive = new WorkRequest(entries).receive(2);
    for (int i = 0; i < entries; i++) {
      memory.addTo(send);
      memory.addTo(receive);
    }
    Check.invalid("a long gather list", () -> a.offer(send));
    Check.invalid("a long scatter list", () -> a.offerReceives(receive));
    b.expectReaches(a);
  }

  @Rule("Work other than receives is refused before the queue pair is connected.")
  static void postBeforeConnect(Rig rig) {
    End a = rig.a().end();
    Check.misuse("a post before connecting", () -> a.offer(Requests.probe(1)));
    End b = rig.b().end();
    rig.connect(a, b);
    a.expectReaches(b);
  }

  @Rule("Once warm, posting and polling allocate nothing on the heap.")
  static void postAllocatesNothing(End a, End b) {
    Skip.unless(!a.rig().testbed().isSimulated(), "a simulator allocates its events");
    ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
    Skip.unless(threads.isThreadAllocatedMemoryEnabled(), "this JVM does not count allocation");
    Exchange exchange = new Exchange(a, b);
    Host host = a.rig().host();
    long deadline = host.nanoTime() + 3 * Rig.DEADLINE.toNanos();
    long least = Long.MAX_VALUE;
    while (least > 0) {
      Check.that(
          host.nanoTime() - deadline < 0,
          "the best round of 200 messages allocated " + least + " bytes");
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < 200; i++) {
        exchange.run(host);
      }
      least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
    }
  }

  /** One message, sent and received with objects that are made once. */
  private static final class Exchange {
    private final End from;
    private final End to;
    private final WorkRequest[] send;
    private final WorkRequest[] receive;
    private final WorkCompletion[] done = WorkCompletion.array(1);

    Exchange(End from, End to) {
      this.from = from;
      this.to = to;
      send = new WorkRequest[] {from.data(8).send(1)};
      receive = new WorkRequest[] {to.zeros(8).receive(2)};
    }

    void run(Host host) {
      int open = to.queuePair().postReceives(receive, 1) + from.queuePair().post(send, 1);
      Check.that(open == 2, "a post was refused");
      long start = host.nanoTime();
      while (open > 0) {
        long now = host.nanoTime();
        Check.that(now - start < Rig.DEADLINE.toNanos(), "a message did not complete");
        open -= poll(to, to.receives(), now) + poll(from, from.sends(), now);
      }
    }

    private int poll(End end, Completions completions, long now) {
      Check.that(end.side().device().pollEvent(now) == null, "an event came");
      int count = completions.queue().poll(done);
      Check.that(count == 0 || done[0].status() == WorkStatus.SUCCESS, "a message failed");
      return count;
    }
  }
}
