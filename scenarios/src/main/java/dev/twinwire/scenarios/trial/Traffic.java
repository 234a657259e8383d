package dev.twinwire.scenarios.trial;

import dev.twinwire.scenarios.conformance.Check;
import dev.twinwire.scenarios.trial.Nic.Done;
import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.QueuePair;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** Two devices that make every kind of request of each other, with a fault on one connection. */
final class Traffic {
  private static final int KIB = 1024;
  private static final int MIB = 1024 * KIB;
  private static final Duration ANSWER_TIMEOUT = Duration.ofMillis(400);
  private static final List<Opcode> OPCODES =
      Stream.concat(
              Stream.of(Opcode.values()).filter(opcode -> opcode != Opcode.RECEIVE),
              Stream.of(Opcode.SEND, Opcode.SEND, Opcode.WRITE, Opcode.READ, Opcode.READ))
          .toList();

  private final Bench bench;
  private final Nic a;
  private final Nic b;

  /** Each connection's two flows, side by side. */
  private final List<Flow> flows = new ArrayList<>();

  /** Receives are posted late, so that requests are turned away and sent again. */
  private final boolean late;

  private final int[] largeSizes;
  private long largeBytesLeft;
  private boolean struck;

  private Traffic(Bench bench, int connections, long largeBytes, int... largeSizes) {
    this.bench = bench;
    this.largeSizes = largeSizes;
    largeBytesLeft = largeBytes;
    late = bench.oneIn(3);
    a = bench.nic();
    b = bench.nic();
    a.onDone = done -> route(a, done);
    b.onDone = done -> route(b, done);
    Acceptor acceptor = b.listen();
    for (int i = 0; i < connections; i++) {
      connect(acceptor);
    }
  }

  /** Many small requests, on up to twice as many connections as are read at every poll. */
  static void small(Bench bench) {
    new Traffic(bench, bench.oneOf(1, 1, 2, 8), 0).run(40, bench.oneIn(2));
  }

  /** Sizes around those at which the backend stops copying, or fills its buffers. */
  static void medium(Bench bench) {
    new Traffic(bench, bench.oneOf(1, 2), MIB, 16 * KIB, 20 * KIB, 60 * KIB, 128 * KIB, 256 * KIB)
        .run(10, !bench.oneIn(4));
  }

  /** Sizes past one frame of read data, and past one turn of a socket. */
  static void large(Bench bench) {
    new Traffic(bench, 1, 2 * MIB, MIB, 2 * MIB, 4 * MIB + 200 * KIB).run(3, bench.oneIn(2));
  }

  /** More connections are stuck in a write than the device has large buffers. */
  static void stalled(Bench bench) {
    bench.network.limitBuffers(1, 2 * KIB);
    Traffic traffic = new Traffic(bench, 24, MIB, 8 * KIB);
    for (int i = 0; i < traffic.flows.size(); i += 2) {
      traffic.flows.get(i).post(List.of(Opcode.WRITE, Opcode.SEND, Opcode.SEND), false);
    }
    traffic.run(10, false);
  }

  private void connect(Acceptor acceptor) {
    QueuePair near = queuePair(a);
    QueuePair far = queuePair(b);
    near.connect(acceptor.address(), new byte[0]);
    b.take(Event.ConnectRequested.class).request().accept(far, new byte[0]);
    a.take(Event.Established.class);
    b.take(Event.Established.class);
    flows.add(new Flow(bench, a, near, b, far, this::size));
    flows.add(new Flow(bench, b, far, a, near, this::size));
  }

  private QueuePair queuePair(Nic nic) {
    Duration rnrDelay = Duration.ofNanos(bench.oneOf(0, 30, 400) * Bench.MICROSECOND);
    return nic.queuePair(spec -> spec.answerTimeout(ANSWER_TIMEOUT).rnrDelay(rnrDelay));
  }

  private int size() {
    if (largeBytesLeft > 0 && !bench.oneIn(3)) {
      int size = bench.oneOf(largeSizes) + bench.oneOf(0, 0, 1, -1, -32, -300, 1000);
      largeBytesLeft -= size;
      return size;
    }
    return bench.oneIn(8)
        ? bench.oneOf(0, 1, 256, 257)
        : bench.random.nextInt(bench.oneOf(40, 2000));
  }

  private void route(Nic nic, Done done) {
    boolean receive = (done.id() & Flow.RECEIVE) != 0;
    for (Flow flow : flows) {
      if (receive && flow.to.equals(nic) && flow.receiver.number() == done.queuePair()) {
        flow.received(done);
        return;
      }
      if (!receive && flow.from.equals(nic) && flow.sender.number() == done.queuePair()) {
        flow.sent(done);
        return;
      }
    }
    throw new AssertionError("a completion names no queue pair: " + done);
  }

  private void run(int batches, boolean faulty) {
    int faultAt = faulty ? bench.random.nextInt(batches) : -1;
    for (int i = 0; i < batches; i++) {
      Flow flow = i == faultAt ? flows.get(bench.random.nextInt(2)) : bench.oneOf(flows);
      List<Opcode> batch = batch();
      if (flow.hasRoomFor(batch.size() + 1)) {
        flow.post(batch, late);
      }
      if (!bench.oneIn(3)) {
        bench.pass(bench.random.nextInt(bench.oneOf(10, 100, 1000)) * Bench.MICROSECOND);
      }
      if (i == faultAt) {
        strike(flow);
      }
      bench.oneOf(flows).postReceives(bench.random.nextInt(4));
    }
    finish();
  }

  private List<Opcode> batch() {
    if (largeSizes.length == 0 && bench.oneIn(80)) {
      // More than may be on the wire at once.
      return Collections.nCopies(70, bench.oneOf(List.of(Opcode.READ, Opcode.FETCH_AND_ADD)));
    }
    return Stream.generate(() -> bench.oneOf(OPCODES)).limit(bench.oneOf(1, 1, 2, 5)).toList();
  }

  /** Strikes a flow of the first connection. */
  private void strike(Flow flow) {
    struck = true;
    flows.get(1 - flows.indexOf(flow)).doom();
    int kind = bench.random.nextInt(7);
    switch (kind) {
      case 0 -> flow.sender.fail();
      case 1 -> flow.receiver.fail();
      case 2 -> bench.oneOf(List.of(flow.sender, flow.receiver)).disconnect();
      case 3 -> bench.network.breakOpenConnection(a.node);
      default -> {
        // A request that is torn leaves no way to send earlier ones again.
        if (flow.loseMemory() && late) {
          flow.doom();
        }
        return;
      }
    }
    flow.doom();
    a.rouse();
    b.rouse();
  }

  private void finish() {
    for (Flow flow : flows) {
      flow.postReceives(Nic.DEPTH);
      flow.conclude();
    }
    bench.takeLongestLull();
    bench.until("all requests to end", () -> flows.stream().allMatch(Flow::isIdle));
    Check.that(
        late || struck || bench.takeLongestLull() < Bench.MILLISECOND,
        "both devices slept although requests were pending, and a timer woke them");
    Check.that(
        struck || (a.events.isEmpty() && b.events.isEmpty()),
        "with no fault, the devices report " + a.events + b.events);
    if (flows.stream().anyMatch(Flow::hasFailed)) {
      for (Flow flow : flows.subList(0, 2)) {
        flow.doom();
        flow.sender.fail();
        flow.from.rouse();
      }
    }
    bench.until("all receives to end", () -> flows.stream().noneMatch(Flow::hasReceives));
    bench.pass(Bench.MILLISECOND);
    flows.forEach(Flow::audit);
    flows.forEach(flow -> flow.sender.close());
  }
}
