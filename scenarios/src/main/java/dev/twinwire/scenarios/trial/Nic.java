package dev.twinwire.scenarios.trial;

import dev.twinwire.scenarios.conformance.Check;
import dev.twinwire.sim.Resources;
import dev.twinwire.sim.SimNode;
import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.Access;
import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.ReceiveQueue;
import dev.twinwire.spi.Window;
import dev.twinwire.spi.WorkCompletion;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * A device of the backend, with an owner who keeps the rules: poll, arm, poll again, and sleep
 * until the device says otherwise. So a wake-up that it loses is never made up for.
 */
final class Nic {
  static final int DEPTH = 256;
  static final int MAX_SCATTER = 16;
  static final int INLINE_BYTES = 256;

  private static final int COMPLETION_ENTRIES = 1024;
  private static final int MOST_EVENTS = 10_000;

  /** A copy of one completion. */
  record Done(long id, WorkStatus status, int queuePair, int length, OptionalInt immediate) {}

  final SimNode node;
  final Device device;
  final Domain domain;
  final CompletionQueue completions;
  final Deque<Done> done = new ArrayDeque<>();
  final List<Event> events = new ArrayList<>();

  /** Takes each completion as soon as it has been polled. */
  Consumer<Done> onDone = done::add;

  private final Bench bench;
  private final Host host;
  private final WorkCompletion[] polled;
  private final Deque<Runnable> closers = new ArrayDeque<>();

  /** For how many empty polls it stays awake. */
  private final int patience;

  private int emptyPolls;
  private boolean asleep;
  private boolean closed;

  Nic(Bench bench, SimNode node) {
    this.bench = bench;
    this.node = node;
    host = node.backend().host();
    device = bench.network.backend(node).open(null);
    domain = device.createDomain();
    completions = device.createCompletionQueue(COMPLETION_ENTRIES);
    polled = WorkCompletion.array(bench.oneOf(1, 3, 32));
    patience = bench.oneOf(0, 0, 3, 40);
  }

  static WorkRequest request() {
    return new WorkRequest(MAX_SCATTER);
  }

  Memory memory(int bytes) {
    return memory(bytes, EnumSet.allOf(Access.class));
  }

  Memory memory(int bytes, Set<Access> rights) {
    Memory memory = new Memory(domain, host.map(bytes + 2L * Memory.GUARD_BYTES), bytes, rights);
    closers.push(memory::close);
    return memory;
  }

  Window window(Memory memory, int offset, int length, Set<Access> rights) {
    Window window = domain.createWindow(memory.region, memory.address() + offset, length, rights);
    closers.push(window::close);
    return window;
  }

  QueuePair queuePair() {
    return queuePair(spec -> spec);
  }

  QueuePair queuePair(UnaryOperator<QueuePairSpec.Builder> choices) {
    QueuePairSpec.Builder spec =
        QueuePairSpec.builder(completions)
            .sendDepth(DEPTH)
            .receiveDepth(DEPTH)
            .maxScatter(MAX_SCATTER)
            .inlineBytes(INLINE_BYTES)
            .rnrRetries(QueuePairSpec.RETRY_FOR_EVER)
            .answerTimeout(Duration.ofMinutes(1));
    QueuePair queuePair = domain.createQueuePair(choices.apply(spec).build());
    closers.push(queuePair::close);
    rouse();
    return queuePair;
  }

  Acceptor listen() {
    Acceptor acceptor = device.listen(0);
    closers.push(acceptor::close);
    return acceptor;
  }

  void closeWith(Runnable closer) {
    closers.push(closer);
  }

  void post(QueuePair queuePair, WorkRequest... batch) {
    Check.equal("requests accepted", batch.length, queuePair.post(batch, batch.length));
    rouse();
  }

  void receive(ReceiveQueue queue, WorkRequest request) {
    Check.equal("receives accepted", 1, queue.postReceives(new WorkRequest[] {request}, 1));
    rouse();
  }

  /** Waits for the next completion, which must be this one. */
  Done expect(long id, WorkStatus status) {
    bench.until("completion " + id, () -> !done.isEmpty());
    Done next = done.remove();
    Check.equal("the next completion", id + " " + status, next.id() + " " + next.status());
    return next;
  }

  boolean saw(Class<? extends Event> kind) {
    return events.stream().anyMatch(kind::isInstance);
  }

  /** Waits for an event of this kind, and takes the first. */
  <T extends Event> T take(Class<T> kind) {
    bench.until(kind.getSimpleName(), () -> saw(kind));
    T event = events.stream().filter(kind::isInstance).map(kind::cast).findFirst().orElseThrow();
    events.remove(event);
    rouse();
    return event;
  }

  /** Expects that it has nothing more to report, now or in a moment. */
  void expectNothing() {
    bench.pass(Bench.MOMENT);
    Check.that(done.isEmpty() && events.isEmpty(), "the device also reports " + done + events);
  }

  /** Notes that its owner has called the device, and so is awake. */
  void rouse() {
    asleep = false;
    emptyPolls = 0;
  }

  boolean isPolling() {
    return !asleep && !closed;
  }

  /** Takes its owner's turn, and returns whether another should follow at once. */
  boolean step() {
    if (closed || (asleep && !bench.network.tryAwait(device))) {
      return false;
    }
    boolean woken = asleep;
    asleep = false;
    if (poll() || woken) {
      emptyPolls = 0;
      return true;
    }
    if (emptyPolls++ < patience) {
      return false;
    }
    completions.arm();
    if (!poll()) {
      bench.network.lieDown(device);
      asleep = true;
    }
    return true;
  }

  /** Polls once, and returns whether there was anything. */
  boolean poll() {
    int count = completions.poll(polled);
    for (int i = 0; i < count; i++) {
      WorkCompletion each = polled[i];
      OptionalInt immediate =
          each.hasImmediate() ? OptionalInt.of(each.immediate()) : OptionalInt.empty();
      onDone.accept(new Done(each.id(), each.status(), each.queuePair(), each.length(), immediate));
    }
    int before = events.size();
    for (Event event; (event = device.pollEvent(host.nanoTime())) != null; ) {
      events.add(event);
      Check.that(events.size() < MOST_EVENTS, "the device reports events without end");
    }
    return count > 0 || events.size() > before;
  }

  int sockets() {
    return bench.network.sockets(node);
  }

  /** Closes all that it has made, newest first, and fails if its host keeps anything. */
  void close() {
    if (!closed) {
      closed = true;
      closers.forEach(Runnable::run);
      completions.close();
      domain.close();
      device.close();
      Check.equal("what the closed device's host holds", Resources.NONE, node.resources());
    }
  }
}
