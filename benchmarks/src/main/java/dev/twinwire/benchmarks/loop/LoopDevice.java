package dev.twinwire.benchmarks.loop;

import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.Access;
import dev.twinwire.spi.Capability;
import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.ConnectRequest;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.Limits;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.Region;
import dev.twinwire.spi.SharedReceiveQueue;
import dev.twinwire.spi.Trait;
import dev.twinwire.spi.Waiter;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A device with one domain, one completion queue, one shared receive queue and one port. */
final class LoopDevice implements Device {
  private static final Limits LIMITS =
      Limits.builder()
          .maxQueueDepth(1 << 14)
          .maxSharedQueueDepth(1 << 14)
          .maxCompletionEntries(1 << 20)
          .maxQueuePairs(1 << 14)
          .maxScatter(2)
          .capability(Capability.SHARED_RECEIVE_QUEUES, true)
          .build();

  private final Host host;
  private final Thread owner = Thread.currentThread();
  private final Queue<Event> events = new ArrayDeque<>();
  private @Nullable Port port;
  private int queuePairs;

  LoopDevice(Host host) {
    this.host = host;
  }

  @Override
  public String name() {
    return "loop0";
  }

  @Override
  public InetAddress address() {
    return InetAddress.getLoopbackAddress();
  }

  @Override
  public Limits limits() {
    return LIMITS;
  }

  @Override
  public Set<Trait> traits() {
    return Set.of(Trait.ANSWERS_WITHOUT_HOST);
  }

  @Override
  public Domain createDomain() {
    return new OpenDomain();
  }

  @Override
  public CompletionQueue createCompletionQueue(int entries) {
    return new LoopCompletions(entries);
  }

  @Override
  public Acceptor listen(int number) {
    port = new Port(new InetSocketAddress(address(), Math.max(1, number)));
    return port;
  }

  @Override
  public @Nullable Event pollEvent(long nowNanos) {
    return events.poll();
  }

  @Override
  public void await(long timeoutNanos, Waiter waiter) {
    // Completions come only from the owner's own posts, so none can appear while it sleeps.
    if (events.isEmpty()) {
      host.park(timeoutNanos, waiter);
    }
  }

  @Override
  public void wake() {
    host.unpark(owner);
  }

  @Override
  public void close() {}

  void report(Event event) {
    events.add(event);
  }

  void connect(LoopQueuePair caller, byte[] privateData) {
    Port target = Objects.requireNonNull(port, "listen before connecting");
    report(new Event.ConnectRequested(target, new Knock(caller, target.address(), privateData)));
  }

  private record Port(InetSocketAddress address) implements Acceptor {
    @Override
    public void close() {}
  }

  private record Range(long address, long length, int localKey, int remoteKey) implements Region {
    @Override
    public void close() {}
  }

  private final class OpenDomain implements Domain {
    @Override
    public Region register(MemorySegment memory, Set<Access> access) {
      return new Range(memory.address(), memory.byteSize(), 1, 1);
    }

    @Override
    public QueuePair createQueuePair(QueuePairSpec spec) {
      return new LoopQueuePair(LoopDevice.this, ++queuePairs, spec);
    }

    @Override
    public SharedReceiveQueue createSharedReceiveQueue(int depth, int maxScatter) {
      return new LoopReceives(depth);
    }

    @Override
    public void close() {}
  }

  private final class Knock implements ConnectRequest {
    private final LoopQueuePair caller;
    private final InetSocketAddress from;
    private final byte[] greeting;

    Knock(LoopQueuePair caller, InetSocketAddress from, byte[] greeting) {
      this.caller = caller;
      this.from = from;
      this.greeting = greeting.clone();
    }

    @Override
    public InetSocketAddress remoteAddress() {
      return from;
    }

    @Override
    public byte[] privateData() {
      return greeting.clone();
    }

    @Override
    public void accept(QueuePair queuePair, byte[] privateData) {
      caller.join((LoopQueuePair) queuePair);
      report(new Event.Established(queuePair.number(), new byte[0]));
      report(new Event.Established(caller.number(), privateData.clone()));
    }

    @Override
    public void reject(byte[] privateData) {
      report(new Event.Rejected(caller.number(), false, privateData.clone()));
    }
  }
}
