package dev.twinwire.scenarios.pipe;

import dev.twinwire.sim.SimNode;
import dev.twinwire.spi.PortInfo;
import dev.twinwire.spi.TransportException;
import dev.twinwire.tcp.pipe.Medium;
import java.net.BindException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The kernel of one host: its ports, and the switchboards of its process. */
final class Station implements Medium {
  static final String DEVICE_NAME = "pipe0";

  /** A process that leaves a socket waiting for longer than this is slow. */
  static final long SLOW_NANOS = 200_000;

  private static final int FIRST_FREE_PORT = 32_768;
  private static final int FREE_PORTS = 28_000;
  private static final int MTU = 1500;

  /** A process that has been slow once counts as slow for this many times as long. */
  private static final int SLOW_FOR_TIMES = 8;

  boolean stalled;
  boolean poweredOff;
  boolean selectionsFail;
  Consumer<ByteBuffer> observer = _ -> {};

  /** Its latest write was short. */
  boolean writeCut;

  /** How many of its next connections are to be refused, and how many to break early. */
  int refusals;

  int breaks;

  /** With this many sockets, it can neither dial nor accept. */
  int mostSockets = Integer.MAX_VALUE;

  private final PipeNetwork network;
  private final SimNode node;
  private final List<MemorySwitchboard> boards = new ArrayList<>();
  private final Map<Integer, MemoryListener> listeners = new HashMap<>();
  private int portsTaken;
  private long stirredNanos = Long.MAX_VALUE;
  private long slowUntilNanos;

  Station(PipeNetwork network, SimNode node) {
    this.network = network;
    this.node = node;
  }

  @Override
  public String name() {
    return "tcp";
  }

  @Override
  public List<PortInfo> ports() {
    return List.of(new PortInfo(DEVICE_NAME, 1, "TCP", true, MTU, List.of(address())));
  }

  @Override
  public MemorySwitchboard open(@Nullable InetAddress address) {
    if (address != null && !address.equals(address())) {
      throw new TransportException(
          TransportException.Reason.UNAVAILABLE,
          node + " does not have the address " + address.getHostAddress());
    }
    boards.add(new MemorySwitchboard(this, node.backend().host()));
    return boards.getLast();
  }

  MemorySwitchboard newestBoard() {
    return boards.getLast();
  }

  void closed(MemorySwitchboard board) {
    boards.remove(board);
  }

  PipeNetwork network() {
    return network;
  }

  int index() {
    return node.index();
  }

  InetAddress address() {
    return node.address();
  }

  boolean isCutOff() {
    return stalled || poweredOff;
  }

  /** Notes that something has happened on one of its sockets. */
  void stirred() {
    stirredNanos = Math.min(stirredNanos, network.nowNanos());
  }

  boolean isStirred() {
    return stirredNanos != Long.MAX_VALUE;
  }

  /** Notes that its process uses a socket, and how long it has taken to get round to that. */
  void attended() {
    if (isStirred()) {
      long now = network.nowNanos();
      stayedAway(now - stirredNanos);
      stirredNanos = Long.MAX_VALUE;
    }
  }

  void stayedAway(long nanos) {
    if (nanos > SLOW_NANOS) {
      slowUntilNanos = Math.max(slowUntilNanos, network.nowNanos() + SLOW_FOR_TIMES * nanos);
    }
  }

  /** Returns whether its process has lately been much slower than the network. */
  boolean isSlow() {
    long now = network.nowNanos();
    return now < slowUntilNanos || (isStirred() && now - stirredNanos > SLOW_NANOS);
  }

  boolean refusesNext() {
    boolean refuses = refusals > 0;
    refusals -= refuses ? 1 : 0;
    return refuses;
  }

  boolean breaksNext() {
    boolean doomed = breaks > 0;
    breaks -= doomed ? 1 : 0;
    return doomed;
  }

  /** Returns how many sockets it has, listeners and their backlogs included. */
  int sockets() {
    return boards.stream().mapToInt(MemorySwitchboard::sockets).sum();
  }

  boolean isOutOfDescriptors() {
    return sockets() >= mostSockets;
  }

  MemoryListener bind(int port, IntFunction<MemoryListener> listener) throws BindException {
    if (listeners.containsKey(port)) {
      throw new BindException("Address already in use");
    }
    return listeners.computeIfAbsent(port == 0 ? freePort() : port, listener::apply);
  }

  int freePort() {
    int port = FIRST_FREE_PORT + portsTaken++ % FREE_PORTS;
    return listeners.containsKey(port) ? freePort() : port;
  }

  void release(int port) {
    listeners.remove(port);
  }

  @Nullable MemoryListener listenerAt(int port) {
    return listeners.get(port);
  }

  /** Ends all the sockets of its process. */
  void die(boolean silently) {
    poweredOff |= silently;
    boards.forEach(board -> board.die(silently));
    boards.clear();
  }

  /** Adds a line to the simulation's trace. */
  void note(String text) {
    network.simulation().note(node, text);
  }
}
