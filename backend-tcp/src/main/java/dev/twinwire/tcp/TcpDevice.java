package dev.twinwire.tcp;

import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.Capability;
import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.ConnectRequest;
import dev.twinwire.spi.DetachedRequest;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.Limits;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.Waiter;
import dev.twinwire.spi.internal.AtomicUnit;
import dev.twinwire.spi.internal.Mirror;
import dev.twinwire.spi.internal.SoftwareDevice;
import dev.twinwire.spi.internal.Watcher;
import dev.twinwire.tcp.pipe.Pipe;
import dev.twinwire.tcp.pipe.Switchboard;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** One switchboard with its pipes, and the events and pools that its queue pairs share. */
final class TcpDevice implements SoftwareDevice {
  static final int MAX_INLINE_BYTES = 256;
  static final Limits LIMITS =
      Limits.builder()
          .maxQueueDepth(1 << 14)
          .maxSharedQueueDepth(1 << 16)
          .maxCompletionEntries(1 << 22)
          .maxScatter(16)
          .maxQueuePairs(1 << 16)
          .maxPrivateDataBytes(Frame.MAX_PRIVATE_BYTES)
          .maxRegionBytes(Frame.MAX_MESSAGE_BYTES)
          .maxMessageBytes(Frame.MAX_MESSAGE_BYTES)
          .capability(Capability.ATOMICS, true)
          .capability(Capability.SHARED_RECEIVE_QUEUES, true)
          .capability(Capability.MEMORY_WINDOWS, true)
          .build();

  private final Host host;
  private final String backend;
  private final Switchboard switchboard;
  private final Reactor reactor;
  private final Events events = new Events();
  private final WorkPool workPool = new WorkPool();
  private final Dependents dependents = new Dependents();
  private int lastQueuePair;
  private int queuePairs;
  private boolean leads;
  private boolean notified;
  private boolean polled;
  private boolean closed;

  TcpDevice(Host host, String backend, Switchboard switchboard) {
    this.host = host;
    this.backend = backend;
    this.switchboard = switchboard;
    this.reactor = new Reactor(host, events, switchboard);
  }

  @Override
  public String name() {
    return switchboard.name();
  }

  @Override
  public InetAddress address() {
    return switchboard.address();
  }

  @Override
  public Limits limits() {
    return LIMITS;
  }

  @Override
  public Domain createDomain() {
    return createMirror(null);
  }

  @Override
  public Mirror createMirror(@Nullable AtomicUnit atomics) {
    Checks.open(closed, this);
    return dependents.add(new TcpDomain(this, new KeyTable(host.newIncarnation()), atomics));
  }

  @Override
  public CompletionQueue createCompletionQueue(int entries) {
    Checks.open(closed, this);
    Checks.range("a completion queue's entries", entries, 1, LIMITS.maxCompletionEntries());
    return dependents.add(new TcpCompletionQueue(this, entries));
  }

  @Override
  public Acceptor listen(int port) {
    Checks.open(closed, this);
    Checks.range("the port", port, 0, 0xffff);
    return listen(new InetSocketAddress(address(), port));
  }

  @Override
  public Acceptor listen(InetSocketAddress local) {
    Checks.open(closed, this);
    return dependents.add(TcpAcceptor.open(this, switchboard, local));
  }

  @Override
  public ConnectRequest adopt(DetachedRequest request) {
    Checks.open(closed, this);
    return ((DetachedApplicant) request).moveTo(this, switchboard);
  }

  @Override
  public boolean reaches(InetAddress peer) {
    return switchboard.reaches(peer);
  }

  @Override
  public boolean borrowsPorts() {
    return switchboard.borrowsPorts();
  }

  @Override
  public boolean follow(Device leader) {
    Object wait = leader;
    if (leader instanceof TcpDevice software) {
      software.leads = true;
      wait = software.switchboard;
    }
    try {
      return switchboard.follow(wait instanceof Watcher watcher ? watcher : null, leader::wake);
    } catch (IOException e) {
      throw new TransportException(
          TransportException.Reason.NO_RESOURCES,
          "cannot watch " + this + ": " + e.getMessage(),
          e);
    }
  }

  @Override
  public long lieDown(long timeoutNanos) {
    Checks.open(closed, this);
    long nanos = notified || !events.isEmpty() ? 0 : reactor.lieDown(timeoutNanos);
    notified = false;
    polled = false;
    return nanos;
  }

  @Override
  public @Nullable Event pollEvent(long nowNanos) {
    Checks.open(closed, this);
    // A loop that also polls completions drives the sockets from there. A pass here would send
    // alone the acknowledgement that the caller's reply is about to carry.
    if (events.isEmpty() && (!polled || reactor.isNeglected(nowNanos))) {
      reactor.pass();
    }
    polled = false;
    return events.poll();
  }

  @Override
  public void await(long timeoutNanos, Waiter waiter) {
    Checks.open(closed, this);
    long start = host.nanoTime();
    long left = timeoutNanos;
    while (!notified && events.isEmpty() && reactor.sleep(left)) {
      left = timeoutNanos - (host.nanoTime() - start);
      // The sleep may have ended for a device that follows this one.
      if (left <= 0 || leads) {
        break;
      }
    }
    notified = false;
    polled = false;
  }

  @Override
  public void wake() {
    reactor.wake();
  }

  @Override
  public void close() {
    if (!closed) {
      dependents.requireNone(this);
      closed = true;
      reactor.close();
    }
  }

  Pipe dial(InetSocketAddress remote) throws IOException {
    return switchboard.dial(remote);
  }

  Reactor reactor() {
    return reactor;
  }

  Events events() {
    return events;
  }

  WorkPool workPool() {
    return workPool;
  }

  Dependents dependents() {
    return dependents;
  }

  /** Notes that a completion queue was polled. */
  void polled() {
    polled = true;
  }

  /** Ends the current or next {@link #await}, because an armed queue fired. */
  void completionArrived() {
    notified = true;
  }

  /** Counts a new queue pair and numbers it. A closed one's number is not given out again. */
  int admitQueuePair() {
    if (queuePairs == LIMITS.maxQueuePairs()) {
      throw new TransportException(
          TransportException.Reason.NO_RESOURCES,
          this + " already has " + queuePairs + " queue pairs");
    }
    queuePairs++;
    return ++lastQueuePair;
  }

  void queuePairClosed() {
    queuePairs--;
  }

  @Override
  public String toString() {
    return "the " + backend + " device on " + address().getHostAddress();
  }
}
