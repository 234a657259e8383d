package dev.twinwire.sim;

import dev.twinwire.spi.Host;
import dev.twinwire.spi.Mapping;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.Waiter;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/** The clock, pages and threads of one simulated process. */
final class SimHost implements Host {
  private static final Instant START = Instant.parse("2000-01-01T00:00:00Z");

  private final SimProcess process;
  private final World world;
  private int mappings;

  SimHost(SimProcess process) {
    this.process = process;
    this.world = process.world;
  }

  @Override
  public long nanoTime() {
    synchronized (world) {
      world.scheduler.identify();
      return world.nanoTime();
    }
  }

  @Override
  public InstantSource clock() {
    return () -> START.plusNanos(nanoTime() - world.settings.clockOrigin());
  }

  @Override
  public int pageBytes() {
    return process.memory.pageBytes;
  }

  @Override
  public long pinLimitBytes() {
    synchronized (world) {
      return process.node.pinLimitBytes();
    }
  }

  @Override
  public Mapping map(long bytes) {
    if (bytes < 0) {
      throw new IllegalArgumentException("cannot map " + bytes + " bytes");
    }
    synchronized (world) {
      world.enter();
      if (process.node.faults.mappings.strikes()) {
        process.node.trace(TraceEvent.Kind.FAULT, 0, 0, bytes, "mapping refused");
        throw new TransportException(
            TransportException.Reason.NO_RESOURCES,
            "cannot map " + bytes + " bytes: injected fault");
      }
      Pages pages = process.memory.map(bytes);
      mappings++;
      return new SimMapping(pages, pages.segment());
    }
  }

  @Override
  public Thread startThread(String name, Runnable body) {
    Objects.requireNonNull(body, "body");
    synchronized (world) {
      world.enter();
      return world.scheduler.start(process, name, body, () -> {}).thread;
    }
  }

  @Override
  public void park(long timeoutNanos, Waiter waiter) {
    Signal permit;
    synchronized (world) {
      permit = world.scheduler.permitOf(Thread.currentThread());
    }
    world.scheduler.sleep(SimThread.Sleep.PARK, Math.max(1, timeoutNanos), waiter, permit);
  }

  @Override
  public void unpark(Thread thread) {
    Scheduler scheduler = world.scheduler;
    scheduler.fromAnyThread(() -> scheduler.raise(scheduler.permitOf(thread)));
  }

  @Override
  public void onHandOver() {
    world.scheduler.checkIn();
  }

  @Override
  public void onRequest(Supplier<String> subject, CompletionStage<?> outcome) {
    world.scheduler.checkIn();
    world.observers.onRequest(process, subject, outcome);
  }

  /** Knows the nodes, by name and by address, and asks no real name service. */
  @Override
  public List<InetAddress> resolve(String name) throws UnknownHostException {
    synchronized (world) {
      world.enter();
      List<InetAddress> found =
          process.fabric.nodes.stream()
              .filter(n -> name.equals(n.name()) || name.equals(n.address().getHostAddress()))
              .map(SimNode::address)
              .toList();
      if (found.isEmpty()) {
        throw new UnknownHostException(name + " is no node of this simulation");
      }
      return found;
    }
  }

  @Override
  public long spinNanos() {
    return 0;
  }

  @Override
  public long newIncarnation() {
    synchronized (world) {
      return world.dice.next() | 1;
    }
  }

  int mappings() {
    return mappings;
  }

  private final class SimMapping implements Mapping {
    private final Pages pages;
    private final MemorySegment segment;

    SimMapping(Pages pages, MemorySegment segment) {
      this.pages = pages;
      this.segment = segment;
    }

    @Override
    public MemorySegment segment() {
      return segment;
    }

    @Override
    public void close() {
      synchronized (world) {
        world.scheduler.enter();
        if (segment.scope().isAlive()) {
          process.memory.unmap(pages);
          mappings--;
        }
      }
    }
  }
}
