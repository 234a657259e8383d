package dev.twinwire.scenarios.trial;

import static dev.twinwire.scenarios.harness.Check.throwing;

import dev.twinwire.scenarios.conformance.Check;
import dev.twinwire.spi.Access;
import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.ConnectRequest;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.Mapping;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.Region;
import dev.twinwire.spi.SharedReceiveQueue;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.TransportException.Reason;
import dev.twinwire.spi.Window;
import dev.twinwire.spi.WorkCompletion;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The refusals and limits that the TCP backend promises beyond what every backend must. */
final class Misuse {
  private static final int GIB = 1 << 30;
  private static final byte[] NO_DATA = {};

  private final Bench bench;
  private final Nic nic;

  Misuse(Bench bench) {
    this.bench = bench;
    nic = bench.nic();
  }

  void run() {
    requests();
    regions();
    keysAndAddresses();
    foreignObjects();
    connections();
    windows();
    completionRing();
    bench.network.failSelections(nic.node);
    nic.rouse();
    nic.take(Event.DeviceFailed.class);
    nic.poll();
    Check.that(nic.events.isEmpty(), "a failed selector is reported again");
  }

  private static void invalid(String what, Runnable call) {
    refused(what, call, Reason.INVALID);
  }

  private static void refused(String what, Runnable call, Reason reason) {
    Check.equal(what, reason, throwing(TransportException.class, what, call).reason());
  }

  private QueuePair connected() {
    QueuePair queuePair = nic.queuePair();
    Puppet.connectedTo(bench, nic, queuePair);
    return queuePair;
  }

  private void requests() {
    QueuePair queuePair = connected();
    Memory gone = nic.memory(8);
    gone.takeAway(true);
    for (WorkRequest request :
        List.of(
            Nic.request().send(1).add(0, GIB, 0).add(0, 1, 0),
            Nic.request().read(1, 0, 0).add(0, Integer.MAX_VALUE, 0).add(0, Integer.MAX_VALUE, 0),
            Nic.request().send(1).add(0, 2, 0).add(0, -1, 0),
            Nic.request().send(1).inline(gone.segment(), 0, 8))) {
      invalid("a malformed " + request.opcode(), () -> nic.post(queuePair, request));
    }
    WorkRequest inline = Nic.request().receive(1).inline(MemorySegment.ofArray(new byte[1]), 0, 1);
    invalid("an inline receive", () -> nic.receive(queuePair, inline));
    WorkRequest[] receives = {Nic.request().receive(1), inline};
    Check.equal("receives taken before a bad one", 1, queuePair.postReceives(receives, 2));
    // The longest request is taken, and fails only for its key.
    nic.post(queuePair, Nic.request().send(2).add(0, GIB, 0));
    nic.expect(2, WorkStatus.LOCAL_PROTECTION_ERROR);
    nic.expect(1, WorkStatus.FLUSHED);
  }

  @SuppressWarnings("restricted") // Registering touches no byte.
  private void regions() {
    try (Mapping page = nic.node.backend().host().map(1)) {
      MemorySegment huge = page.segment().reinterpret(GIB + 1L);
      refused("a region over 1 GiB", () -> register(huge, Set.of()), Reason.NO_RESOURCES);
      register(huge.asSlice(1), Set.of());
      MemorySegment readOnly = page.segment().asReadOnly();
      register(readOnly, Set.of(Access.REMOTE_READ));
      refused(
          "writing to read-only memory",
          () -> register(readOnly, Set.of(Access.LOCAL_WRITE)),
          Reason.BAD_MEMORY);
    }
  }

  /** Keys stay good while many come and go, and no address is used twice. */
  private void keysAndAddresses() {
    long end = 0;
    List<Memory> kept = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      Memory memory = nic.memory(bench.oneOf(1, 4096, 5000));
      Check.that(memory.address() >= end, "two regions share an address");
      end = memory.address() + memory.length;
      if (i % 3 == 0) {
        kept.add(memory);
      } else {
        memory.region.close();
      }
    }
    QueuePair queuePair = nic.queuePair();
    Puppet peer = Puppet.connectedTo(bench, nic, queuePair);
    for (int i = 0; i < kept.size(); i++) {
      peer.send(kept.get(i).read(i).length(1));
    }
    peer.expectAcknowledged(kept.size());
    // A suspended region must let go of its memory, which shows in that work finds none.
    kept.getFirst().region.suspend();
    nic.post(queuePair, kept.getFirst().addTo(Nic.request().send(1)));
    nic.expect(1, WorkStatus.LOCAL_PROTECTION_ERROR);
  }

  private void register(MemorySegment memory, Set<Access> rights) {
    nic.domain.register(memory, rights).close();
  }

  private void foreignObjects() {
    Nic other = bench.nic();
    SharedReceiveQueue shared = other.domain.createSharedReceiveQueue(1, 1);
    other.closeWith(shared::close);
    invalid(
        "another device's shared queue",
        () -> nic.queuePair(spec -> spec.sharedReceiveQueue(shared)));
    try (Domain second = nic.device.createDomain()) {
      Memory memory = nic.memory(8);
      invalid(
          "a window on another domain's region",
          () -> second.createWindow(memory.region, memory.address(), 8, Set.of()));
    }
    Puppet.dial(bench, nic.listen()).greet(WireFrame.CONNECT, NO_DATA);
    ConnectRequest request = nic.take(Event.ConnectRequested.class).request();
    invalid("another device's queue pair", () -> request.accept(other.queuePair(), NO_DATA));
    request.reject(NO_DATA);
    throwing(IllegalStateException.class, "a second rejection", () -> request.reject(NO_DATA));
  }

  private void connections() {
    invalid("no time-out", () -> nic.queuePair(spec -> spec.answerTimeout(Duration.ZERO)));
    invalid("a delay below 0", () -> nic.queuePair(spec -> spec.rnrDelay(Duration.ofNanos(-1))));
    QueuePair queuePair = nic.queuePair();
    invalid(
        "an unresolved name",
        () -> queuePair.connect(InetSocketAddress.createUnresolved("nowhere", 1), NO_DATA));
    queuePair.fail();
    invalid(
        "connecting a failed queue pair", () -> queuePair.connect(nic.listen().address(), NO_DATA));
  }

  private void windows() {
    Set<Access> write = Set.of(Access.REMOTE_WRITE);
    expectBindFails(nic.window(nic.memory(8, Set.of(Access.BIND_WINDOW)), 0, 8, write));
    Memory closed = nic.memory(8);
    Window orphan = nic.window(closed, 0, 8, write);
    closed.region.close();
    expectBindFails(orphan);
    try (Domain second = nic.device.createDomain();
        Region region =
            second.register(
                nic.memory(8).segment(), Set.of(Access.LOCAL_WRITE, Access.BIND_WINDOW));
        Window foreign = second.createWindow(region, region.address(), 8, write)) {
      expectBindFails(foreign);
    }
    QueuePair queuePair = connected();
    Memory memory = nic.memory(8);
    Window window = nic.window(memory, 0, 8, Set.of(Access.values()));
    nic.post(queuePair, Nic.request().bind(1, window));
    nic.expect(1, WorkStatus.SUCCESS);
    // A window's key is for peers only.
    nic.post(queuePair, Nic.request().send(2).add(memory.address(), 8, window.remoteKey()));
    nic.expect(2, WorkStatus.LOCAL_PROTECTION_ERROR);
  }

  private void expectBindFails(Window window) {
    nic.post(connected(), Nic.request().bind(1, window));
    nic.expect(1, WorkStatus.BIND_ERROR);
  }

  /** A completion queue that is never empty goes round and round, and holds all that it should. */
  private void completionRing() {
    int entries = bench.random.nextInt(2, 8);
    try (CompletionQueue queue = nic.device.createCompletionQueue(entries);
        QueuePair flushing =
            nic.domain.createQueuePair(QueuePairSpec.builder(queue).receiveDepth(1).build())) {
      flushing.fail();
      WorkCompletion[] one = WorkCompletion.array(1);
      for (int posted = 0, polled = 0; polled < 3 * entries; polled++) {
        while (posted < polled + entries) {
          nic.receive(flushing, Nic.request().receive(posted++));
        }
        Check.equal("completions polled", 1, queue.poll(one));
        Check.equal("the next completion", polled, one[0].id());
      }
      nic.expectNothing();
    }
  }

  /** The limit counts the queue pairs that are open, and no number is given out twice. */
  void tooManyQueuePairs() {
    QueuePairSpec spec = QueuePairSpec.builder(nic.completions).build();
    List<QueuePair> open = new ArrayList<>();
    while (open.size() < nic.device.limits().maxQueuePairs()) {
      open.add(nic.domain.createQueuePair(spec));
    }
    refused("one more queue pair", () -> nic.domain.createQueuePair(spec), Reason.NO_RESOURCES);
    int highest = open.getLast().number();
    open.forEach(QueuePair::close);
    Check.that(nic.queuePair().number() > highest, "a queue pair's number is given out again");
  }
}
