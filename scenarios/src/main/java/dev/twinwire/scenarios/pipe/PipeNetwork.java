package dev.twinwire.scenarios.pipe;

import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Simulation;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.PortInfo;
import dev.twinwire.spi.internal.SoftwareBackend;
import dev.twinwire.spi.internal.SoftwareDevice;
import dev.twinwire.tcp.TcpBackend;
import dev.twinwire.tcp.pipe.Switchboard;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A TCP network between the nodes of a simulation, which lends it time, pages and its seed. The
 * nodes' simulated NICs stay unused. As TCP does, it delivers late what a fault has held up.
 */
public final class PipeNetwork {
  /** A longer wait needs no timer. */
  static final long FOR_EVER = 1L << 58;

  private static final int HANDSHAKE_NANOS = 20_000;

  /** The faults between two hosts. */
  static final class Path {
    boolean partitioned;
    long delayNanos;
  }

  private final Simulation simulation;
  private final long originNanos;
  private final SplittableRandom random;
  private final int wholeWriteBytes;
  private final Map<InetAddress, Station> stations = new HashMap<>();
  private final Map<Integer, Path> paths = new HashMap<>();
  private final IdentityHashMap<Device, Sleep> sleeps = new IdentityHashMap<>();
  private final List<Runnable> held = new ArrayList<>();
  private int leastBufferBytes;
  private int mostBufferBytes = Integer.MAX_VALUE;
  private long digest;

  /** Creates a network that may cut any write. */
  public PipeNetwork(Simulation simulation) {
    this(simulation, 0);
  }

  /**
   * Creates a network for code that polls a device once and expects a small write to have left.
   *
   * @param wholeWriteBytes up to this size, a write into an empty buffer is never short
   */
  public PipeNetwork(Simulation simulation, int wholeWriteBytes) {
    this.simulation = simulation;
    this.originNanos = simulation.nanoTime();
    this.random = new SplittableRandom(simulation.seed()).split();
    this.wholeWriteBytes = wholeWriteBytes;
  }

  /** Returns the TCP backend of a node's current process, whose host has power from now on. */
  public Backend backend(SimNode node) {
    boot(node);
    Station station = station(node);
    return new Tracked(new TcpBackend(node.backend().host(), station), station);
  }

  /** Gives a node's host power and no planned faults. It refuses connections until one listens. */
  public void boot(SimNode node) {
    station(node).poweredOff = false;
    clearPlannedFaults(node);
    retryHeld();
  }

  public boolean has(Device device) {
    return sleeps.containsKey(device);
  }

  /** Begins a wait of a device, for a caller that steps the simulation by hand. */
  public void lieDown(Device device) {
    Objects.requireNonNull(sleeps.get(device)).lieDown();
  }

  /** Lets a device that waits serve its sockets, and returns whether its wait has ended. */
  public boolean tryAwait(Device device) {
    return Objects.requireNonNull(sleeps.get(device)).tryAwait(device);
  }

  /** Ends a node's process. Each of its streams stops at any byte, with a FIN or a reset. */
  public void kill(SimNode node) {
    station(node).die(false);
  }

  /** Ends a node's host. Its peers hear nothing until it has a new process. */
  public void powerOff(SimNode node) {
    station(node).die(true);
  }

  /** Starts or ends a time in which nothing reaches or leaves a node. */
  public void stall(SimNode node, boolean stalled) {
    station(node).stalled = stalled;
    retryHeld();
  }

  /** Notes that a node's process is busy for this long, whether or not its sockets want it. */
  public void busy(SimNode node, long nanos) {
    station(node).stayedAway(nanos);
  }

  /** Starts or ends a time in which nothing passes between two nodes. */
  public void partition(SimNode one, SimNode other, boolean partitioned) {
    path(station(one), station(other)).partitioned = partitioned;
    retryHeld();
  }

  /** Adds this latency to what two nodes send each other from now on. */
  public void delay(SimNode one, SimNode other, Duration latency) {
    path(station(one), station(other)).delayNanos = latency.toNanos();
  }

  /** Makes a node's kernel refuse the next connection that reaches it. */
  public void refuseConnection(SimNode node) {
    station(node).refusals++;
  }

  /** Breaks a node's next connection at a byte that the seed picks, often in its handshake. */
  public void breakConnection(SimNode node) {
    station(node).breaks++;
  }

  /** Breaks the oldest connection of a node's newest device, at a byte that the seed picks. */
  public void breakOpenConnection(SimNode node) {
    station(node).newestBoard().breakOldest();
  }

  /** Returns sockets of a node that no device drives, for a peer that is played by hand. */
  public Switchboard bareSockets(SimNode node) {
    return station(node).open(null);
  }

  /** Returns how much memory a node's newest device has taken for its own buffers. */
  public long deviceBytes(SimNode node) {
    return station(node).newestBoard().allocatedBytes();
  }

  /** Returns how many sockets a node has, its listeners and their backlogs included. */
  public int sockets(SimNode node) {
    return station(node).sockets();
  }

  /** Keeps the buffer of every stream between these sizes from now on. */
  public void limitBuffers(int leastBytes, int mostBytes) {
    leastBufferBytes = leastBytes;
    mostBufferBytes = mostBytes;
  }

  /** Shows an observer the buffer of each of a node's reads and writes, before the call uses it. */
  public void observeCalls(SimNode node, Consumer<ByteBuffer> observer) {
    station(node).observer = observer;
  }

  /** Makes every selection of a node fail from now on. */
  public void failSelections(SimNode node) {
    station(node).selectionsFail = true;
  }

  /** Returns whether the latest write of a node was short. */
  public boolean isWriteCut(SimNode node) {
    return station(node).writeCut;
  }

  /** Lets a node neither dial nor accept while it has this many sockets. */
  public void limitSockets(SimNode node, int most) {
    station(node).mostSockets = most;
  }

  /** Forgets the refusals and breaks for which no connection has come yet. */
  public void clearPlannedFaults(SimNode node) {
    station(node).refusals = 0;
    station(node).breaks = 0;
  }

  /** Returns a hash of how many bytes each call has moved, and when. */
  public long digest() {
    return digest;
  }

  void digest(int count) {
    digest = (Long.rotateLeft(digest, 23) ^ (nowNanos() << 24) ^ count) * 0x9E3779B97F4A7C15L;
  }

  Simulation simulation() {
    return simulation;
  }

  SplittableRandom random() {
    return random;
  }

  int wholeWriteBytes() {
    return wholeWriteBytes;
  }

  int withinLimits(int bufferBytes) {
    return Math.clamp(bufferBytes, leastBufferBytes, mostBufferBytes);
  }

  long nowNanos() {
    return simulation.nanoTime() - originNanos;
  }

  Station station(SimNode node) {
    return stations.computeIfAbsent(node.address(), _ -> new Station(this, node));
  }

  @Nullable Station stationAt(InetAddress address) {
    return stations.get(address);
  }

  Path path(Station one, Station other) {
    int key = Math.min(one.index(), other.index()) << 16 | Math.max(one.index(), other.index());
    return paths.computeIfAbsent(key, _ -> new Path());
  }

  boolean isClear(Station one, Station other) {
    return !isBlocked(one, other) && path(one, other).delayNanos == 0;
  }

  private boolean isBlocked(Station one, Station other) {
    return one.isCutOff() || other.isCutOff() || path(one, other).partitioned;
  }

  void after(long nanos, Runnable action) {
    simulation.after(Duration.ofNanos(nanos), action);
  }

  /** Sends a segment of the handshake. */
  void send(Station from, Station to, Runnable arrival) {
    send(from, to, random.nextInt(HANDSHAKE_NANOS), arrival);
  }

  void send(Station from, Station to, long latencyNanos, Runnable arrival) {
    after(
        latencyNanos + path(from, to).delayNanos,
        () -> {
          if (isBlocked(from, to)) {
            held.add(() -> send(from, to, arrival));
          } else {
            arrival.run();
          }
        });
  }

  private void retryHeld() {
    held.forEach(Runnable::run);
    held.clear();
  }

  /** Remembers which switchboard each device has. */
  private final class Tracked implements SoftwareBackend {
    private final SoftwareBackend backend;
    private final Station station;

    Tracked(SoftwareBackend backend, Station station) {
      this.backend = backend;
      this.station = station;
    }

    @Override
    public String name() {
      return backend.name();
    }

    @Override
    public Host host() {
      return backend.host();
    }

    @Override
    public boolean canLead() {
      return false;
    }

    @Override
    public List<PortInfo> ports() {
      return backend.ports();
    }

    @Override
    public SoftwareDevice open(@Nullable InetAddress address) {
      SoftwareDevice device = backend.open(address);
      sleeps.put(device, station.newestBoard().sleep());
      return device;
    }
  }
}
