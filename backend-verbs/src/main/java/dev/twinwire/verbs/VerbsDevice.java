package dev.twinwire.verbs;

import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.Capability;
import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.ConnectRequest;
import dev.twinwire.spi.DetachedRequest;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.Limits;
import dev.twinwire.spi.PortInfo;
import dev.twinwire.spi.Trait;
import dev.twinwire.spi.Waiter;
import dev.twinwire.spi.internal.Watcher;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A verbs context of its own. The one that librdmacm opens is shared by the whole process, and its
 * users would take each other's asynchronous events.
 */
final class VerbsDevice extends Resource implements Device, Watcher {
  private final PortInfo port;
  private final List<InetAddress> addresses;

  /** Undoes the constructor, last step first. */
  private final Deque<Runnable> teardown;

  final long context;
  final Attributes attributes;
  final Operations operations;
  final Yielding yielding;
  final ConnectionManager connections;
  final CompletionChannel completionChannel;
  final EventQueue events = new EventQueue();
  final QueuePairTable<VerbsQueuePair> queuePairs = new QueuePairTable<>();
  final Map<Long, VerbsCompletionQueue> completionQueues = new HashMap<>();

  // One thread uses the device at a time, so all its queues share these arrays.
  final SendEncoder sends;
  final ReceiveEncoder receives;
  final CompletionDecoder completions;

  private final Wakeup wakeup;
  private final EventLoop loop;

  static VerbsDevice open(PortInfo port, List<InetAddress> addresses) {
    Deque<Runnable> teardown = new ArrayDeque<>();
    try {
      return new VerbsDevice(port, addresses, teardown);
    } catch (RuntimeException | Error e) {
      teardown.forEach(Runnable::run);
      throw e;
    }
  }

  @SuppressWarnings("MustBeClosedChecker") // The teardown closes the arena.
  private VerbsDevice(PortInfo port, List<InetAddress> addresses, Deque<Runnable> teardown) {
    super("device " + port.device());
    this.port = port;
    this.addresses = addresses;
    this.teardown = teardown;
    Arena arena = Arena.ofShared();
    teardown.push(arena::close);
    long opened;
    try (DeviceList devices = new DeviceList()) {
      opened = devices.open(port.device());
    }
    teardown.push(() -> CFunction.IBV_CLOSE_DEVICE.call(opened));
    context = opened;
    attributes = Attributes.query(context, port.port());
    operations = Operations.of(context);
    // Not Thread.yield, which on a virtual thread tells the kernel nothing.
    yielding =
        new Yielding(
            attributes.driver() == Driver.RXE, () -> CFunction.SCHED_YIELD.invoke(0, 0, 0, 0));
    completionChannel = new CompletionChannel(arena, context);
    teardown.push(completionChannel::close);
    connections = new ConnectionManager();
    teardown.push(connections::close);
    wakeup = new Wakeup(arena);
    teardown.push(wakeup::close);
    sends = new SendEncoder(arena);
    receives = new ReceiveEncoder(arena);
    completions = new CompletionDecoder(arena);
    AsyncEvents async =
        new AsyncEvents(arena, context, port.port(), events, queuePairs, completionQueues);
    loop = new EventLoop(arena, events, connections, async, completionChannel, wakeup);
  }

  @Override
  public String name() {
    return port.device();
  }

  @Override
  public InetAddress address() {
    return addresses.getFirst();
  }

  /** Returns all that it listens on, which are several if it was opened on the wildcard. */
  List<InetAddress> addresses() {
    return addresses;
  }

  /** Returns the address to connect from. */
  InetAddress addressFor(InetAddress peer) {
    return addresses.stream()
        .filter(own -> own.getClass().equals(peer.getClass()))
        .findFirst()
        .orElse(address());
  }

  @Override
  public boolean isReadable(int descriptor) {
    return loop.isReadable(descriptor);
  }

  @Override
  public void watch(int descriptor) {
    loop.watchForeign(descriptor);
  }

  @Override
  public Limits limits() {
    return attributes.limits();
  }

  @Override
  public Set<Trait> traits() {
    return attributes.driver().traits();
  }

  int portNumber() {
    return port.port();
  }

  @Override
  public Domain createDomain() {
    requireOpen();
    return new VerbsDomain(this);
  }

  @Override
  public CompletionQueue createCompletionQueue(int entries) {
    requireOpen();
    return new VerbsCompletionQueue(this, entries);
  }

  @Override
  public Acceptor listen(int port) {
    requireOpen();
    return new VerbsAcceptor(this, address(), port);
  }

  @Override
  public Acceptor listen(InetSocketAddress local) {
    requireOpen();
    return addresses.contains(local.getAddress())
        ? new VerbsAcceptor(this, local.getAddress(), local.getPort())
        : Device.super.listen(local);
  }

  @Override
  public ConnectRequest adopt(DetachedRequest request) {
    requireOpen();
    return ((DetachedId) request).moveTo(this);
  }

  @Override
  public @Nullable Event pollEvent(long nowNanos) {
    requireOpen();
    return loop.poll(nowNanos);
  }

  @Override
  public void await(long timeoutNanos, Waiter waiter) {
    requireOpen();
    loop.await(timeoutNanos);
  }

  @Override
  public void wake() {
    wakeup.signal();
  }

  void require(Capability capability) {
    if (!limits().has(capability)) {
      throw new UnsupportedOperationException(name() + " lacks " + capability);
    }
  }

  @Override
  VerbsDevice device() {
    return this;
  }

  @Override
  void destroy() {
    teardown.forEach(Runnable::run);
  }
}
