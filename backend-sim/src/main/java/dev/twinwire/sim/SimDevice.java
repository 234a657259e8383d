package dev.twinwire.sim;

import dev.twinwire.sim.SimThread.Sleep;
import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.Capability;
import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.ConnectRequest;
import dev.twinwire.spi.DetachedRequest;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.Limits;
import dev.twinwire.spi.Trait;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.TransportException.Reason;
import dev.twinwire.spi.Waiter;
import java.net.InetAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An open context: its events, and the sleeping and polling that drive an automatic simulation. */
final class SimDevice extends Resource implements Device {

  private record Pending(Event event, Resource about) {}

  final List<SimDomain> domains = new ArrayList<>();
  final List<SimAcceptor> acceptors = new ArrayList<>();
  final Set<SimQueuePair> queuePairs = new LinkedHashSet<>();
  final Signal signal = new Signal();
  int completionQueues;

  private final ArrayDeque<Pending> events = new ArrayDeque<>();
  private final Mailbox asynchronous;
  private final Runnable raise;
  private @Nullable String failure;

  SimDevice(SimProcess process) {
    super(process, "device");
    asynchronous = new Mailbox(world, () -> false);
    raise = () -> world.scheduler.raise(signal);
  }

  @Override
  public String name() {
    return SimProcess.DEVICE_NAME;
  }

  @Override
  public InetAddress address() {
    return process.node.address();
  }

  @Override
  public Limits limits() {
    return process.node.profile().limits();
  }

  @Override
  public Set<Trait> traits() {
    return process.temper().traits();
  }

  @Override
  public Domain createDomain() {
    synchronized (world) {
      enter();
      requireWorking();
      SimDomain domain = new SimDomain(this);
      domains.add(domain);
      return domain;
    }
  }

  @Override
  public CompletionQueue createCompletionQueue(int entries) {
    synchronized (world) {
      enter();
      requireWorking();
      requireWithin("entries", entries, 1, limits().maxCompletionEntries());
      return new SimCompletionQueue(this, entries);
    }
  }

  @Override
  public Acceptor listen(int port) {
    synchronized (world) {
      enter();
      requireWorking();
      requireWithin("port", port, 0, 65_535);
      if (process.acceptors.containsKey(port)) {
        throw new TransportException(
            Reason.ADDRESS_IN_USE, "port " + port + " of " + process.node + " is taken");
      }
      return new SimAcceptor(this, port == 0 ? process.freePort() : port);
    }
  }

  @Override
  public ConnectRequest adopt(DetachedRequest request) {
    synchronized (world) {
      enter();
      return SimRequest.adopt(this, request);
    }
  }

  @Override
  public @Nullable Event pollEvent(long nowNanos) {
    long pause;
    synchronized (world) {
      enter();
      if (hasEvent() || !advancesOnPoll()) {
        return takeEvent();
      }
      pause = world.pollNanos();
    }
    spin(pause);
    synchronized (world) {
      return takeEvent();
    }
  }

  private boolean hasEvent() {
    while (!events.isEmpty() && events.element().about().isClosed()) {
      events.remove();
    }
    return !events.isEmpty();
  }

  private @Nullable Event takeEvent() {
    if (!hasEvent()) {
      return null;
    }
    world.stir();
    return events.remove().event();
  }

  boolean advancesOnPoll() {
    return !world.settings.manual() && !world.isStepping();
  }

  void spin(long nanos) {
    world.scheduler.sleep(Sleep.SPIN, nanos, SimThread.TIME, null);
  }

  @Override
  public void await(long timeoutNanos, Waiter waiter) {
    synchronized (world) {
      enter();
      signal.raised |= hasEvent();
    }
    world.scheduler.sleep(Sleep.AWAIT, Math.max(1, timeoutNanos), waiter, signal);
  }

  boolean tryAwait() {
    synchronized (world) {
      enter();
      return signal.consume() || hasEvent();
    }
  }

  @Override
  public void wake() {
    world.scheduler.fromAnyThread(raise);
  }

  /** Reports an asynchronous event of the device itself, a little later. */
  void report(Event event) {
    report(event, this);
  }

  void report(Event event, Resource about) {
    asynchronous.send(0, () -> deliver(event, about, 0));
  }

  /** Reports a connection event in the order of its mailbox, unless a fault loses or delays it. */
  void announce(Mailbox mailbox, Event event, Resource about, int queuePair) {
    long delay = process.node.faults.connectionEvents.next();
    if (delay != Faults.Countdown.SPARED) {
      String fate = delay == World.FOR_EVER ? " lost" : " delayed";
      process.node.trace(
          TraceEvent.Kind.FAULT, queuePair, 0, 0, event.getClass().getSimpleName() + fate);
    }
    if (delay != World.FOR_EVER) {
      mailbox.send(Math.max(0, delay), () -> deliver(event, about, queuePair));
    }
  }

  private void deliver(Event event, Resource about, int queuePair) {
    if (!about.isClosed() && (failure == null || event instanceof Event.DeviceFailed)) {
      process.node.trace(
          TraceEvent.Kind.CONNECTION, queuePair, 0, 0, event.getClass().getSimpleName());
      events.add(new Pending(event, about));
      world.scheduler.nudge(signal);
    }
  }

  void breakDown(String cause) {
    if (failure == null) {
      failure = cause;
      acceptors.forEach(SimAcceptor::stopListening);
      queuePairs.forEach(SimQueuePair::silence);
      report(new Event.DeviceFailed(cause));
    }
  }

  void requireWorking() {
    if (failure != null) {
      throw new TransportException(Reason.UNAVAILABLE, "the device has failed: " + failure);
    }
  }

  void require(Capability capability) {
    if (!limits().has(capability)) {
      throw new UnsupportedOperationException("this device lacks " + capability);
    }
  }

  @Override
  void destroy() {
    requireUnused(acceptors.size(), "acceptor");
    requireUnused(queuePairs.size(), "queue pair");
    requireUnused(domains.size(), "domain");
    requireUnused(completionQueues, "completion queue");
    process.devices.remove(this);
  }
}
