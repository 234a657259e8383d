package dev.twinwire.sim.faults;

import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.Capability;
import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.ConnectRequest;
import dev.twinwire.spi.DetachedRequest;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.Limits;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.Trait;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.Waiter;
import dev.twinwire.spi.WorkCompletion;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A device whose events can be added to, held back, or ended by its failure. */
final class FaultyDevice implements Device {
  private static final String CAUSE = "injected fault";

  private enum State {
    WORKING,
    SILENT,
    FAILED
  }

  private final FaultyBackend faults;
  private final Device device;
  private final Limits limits;
  private final Queue<Runnable> submitted = new ConcurrentLinkedQueue<>();
  private final Deque<Event> ready = new ArrayDeque<>();
  private final Deque<Event> held = new ArrayDeque<>();
  private final List<QueuePair> queuePairs = new ArrayList<>();
  private final IdentityHashMap<Acceptor, Port> ports = new IdentityHashMap<>();
  private State state = State.WORKING;

  FaultyDevice(FaultyBackend faults, Device device, List<Capability> missing) {
    this.faults = faults;
    this.device = device;
    Limits.Builder builder = device.limits().toBuilder();
    missing.forEach(capability -> builder.capability(capability, false));
    this.limits = builder.build();
  }

  /** Has the device's own thread run this when it next polls. Any thread. */
  void submit(Runnable fault) {
    submitted.add(fault);
    device.wake();
  }

  private void runSubmitted() {
    for (Runnable fault = submitted.poll(); fault != null; fault = submitted.poll()) {
      fault.run();
    }
  }

  void failQueuePair(int index) {
    if (!queuePairs.isEmpty() && !isBroken()) {
      QueuePair victim = queuePairs.get(Math.floorMod(index, queuePairs.size()));
      victim.fail();
      ready.add(new Event.QueuePairFailed(victim.number(), CAUSE));
    }
  }

  void silence() {
    if (state == State.WORKING) {
      state = State.SILENT;
      queuePairs.forEach(QueuePair::fail);
      forget(_ -> true);
    }
  }

  void fail() {
    silence();
    if (state == State.SILENT) {
      state = State.FAILED;
      ready.add(new Event.DeviceFailed(CAUSE));
    }
  }

  private boolean isBroken() {
    return state != State.WORKING;
  }

  void releaseEvents() {
    ready.addAll(held);
    held.clear();
  }

  void require(Capability capability) {
    if (!limits.has(capability)) {
      throw new UnsupportedOperationException("this device lacks " + capability);
    }
  }

  void requireWorking() {
    if (isBroken()) {
      throw new TransportException(TransportException.Reason.OTHER, "the device has failed");
    }
  }

  void opened(QueuePair queuePair) {
    queuePairs.add(queuePair);
  }

  /** Forgets a queue pair and its events, none of which may outlive it. */
  void closed(QueuePair queuePair, int number) {
    if (queuePairs.remove(queuePair)) {
      forget(event -> concerns(event, number));
    }
  }

  private void forget(Predicate<Event> which) {
    ready.removeIf(which);
    held.removeIf(which);
  }

  private static boolean concerns(Event event, int queuePair) {
    return switch (event) {
      case Event.Established e -> e.queuePair() == queuePair;
      case Event.Rejected e -> e.queuePair() == queuePair;
      case Event.Unreachable e -> e.queuePair() == queuePair;
      case Event.Disconnected e -> e.queuePair() == queuePair;
      case Event.QueuePairFailed e -> e.queuePair() == queuePair;
      case Event.LastReceiveReached e -> e.queuePair() == queuePair;
      default -> false;
    };
  }

  @Override
  public @Nullable Event pollEvent(long nowNanos) {
    runSubmitted();
    if (!ready.isEmpty()) {
      return ready.poll();
    }
    for (Event e = device.pollEvent(nowNanos); e != null; e = device.pollEvent(nowNanos)) {
      if (isBroken()) {
        continue;
      }
      Event event = e instanceof Event.ConnectRequested request ? wrap(request) : e;
      if (!faults.holds(event)) {
        return event;
      }
      held.add(event);
    }
    return null;
  }

  private Event wrap(Event.ConnectRequested event) {
    return new Event.ConnectRequested(
        Objects.requireNonNull(ports.get(event.acceptor())), new Request(event.request()));
  }

  @Override
  public void await(long timeoutNanos, Waiter waiter) {
    if (ready.isEmpty() && submitted.isEmpty()) {
      device.await(timeoutNanos, waiter);
    }
  }

  @Override
  public Set<Trait> traits() {
    return device.traits();
  }

  @Override
  public Domain createDomain() {
    return new FaultyDomain(faults, this, device.createDomain());
  }

  @Override
  public CompletionQueue createCompletionQueue(int entries) {
    return new Completions(device.createCompletionQueue(entries));
  }

  @Override
  public Acceptor listen(int port) {
    requireWorking();
    return watch(device.listen(port));
  }

  @Override
  public Acceptor listen(InetSocketAddress local) {
    requireWorking();
    return watch(device.listen(local));
  }

  @Override
  public ConnectRequest adopt(DetachedRequest request) {
    return new Request(device.adopt(request));
  }

  private Acceptor watch(Acceptor acceptor) {
    Port wrapped = new Port(acceptor);
    ports.put(acceptor, wrapped);
    return wrapped;
  }

  @Override
  public String name() {
    return device.name();
  }

  @Override
  public InetAddress address() {
    return device.address();
  }

  @Override
  public Limits limits() {
    return limits;
  }

  @Override
  public void wake() {
    device.wake();
  }

  @Override
  public void close() {
    device.close();
    faults.closed(this);
  }

  /** A completion queue that yields nothing once the device has failed. */
  final class Completions implements CompletionQueue {
    final CompletionQueue queue;

    private Completions(CompletionQueue queue) {
      this.queue = queue;
    }

    @Override
    public int poll(WorkCompletion[] into) {
      runSubmitted();
      int count = queue.poll(into);
      while (isBroken() && count > 0) {
        count = queue.poll(into);
      }
      return count;
    }

    @Override
    public void arm() {
      queue.arm();
    }

    @Override
    public void close() {
      queue.close();
    }
  }

  private final class Port implements Acceptor {
    private final Acceptor acceptor;

    Port(Acceptor acceptor) {
      this.acceptor = acceptor;
    }

    @Override
    public InetSocketAddress address() {
      return acceptor.address();
    }

    @Override
    public void close() {
      acceptor.close();
      ports.remove(acceptor);
      forget(event -> event instanceof Event.ConnectRequested e && equals(e.acceptor()));
    }
  }

  private record Request(ConnectRequest request) implements ConnectRequest {
    @Override
    public InetSocketAddress remoteAddress() {
      return request.remoteAddress();
    }

    @Override
    public byte[] privateData() {
      return request.privateData();
    }

    @Override
    public void accept(QueuePair queuePair, byte[] privateData) {
      request.accept(((FaultyQueuePair) queuePair).unwrap(), privateData);
    }

    @Override
    public DetachedRequest detach() {
      return request.detach();
    }

    @Override
    public void reject(byte[] privateData) {
      request.reject(privateData);
    }
  }
}
