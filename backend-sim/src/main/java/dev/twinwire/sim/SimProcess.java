package dev.twinwire.sim;

import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.PortInfo;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.TransportException.Reason;
import java.net.InetAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One life of a node's process: its devices, memory, keys, ports and pinned bytes. */
final class SimProcess implements Backend {
  static final String DEVICE_NAME = "sim0";

  private static final int FIRST_FREE_PORT = 32_768;
  private static final int FREE_PORTS = 28_000;

  final Fabric fabric;
  final World world;
  final SimNode node;
  final AddressSpace memory;
  final KeyTable keys;
  final QueueMemory queueMemory;
  final List<SimDevice> devices = new ArrayList<>();
  final Map<Integer, SimAcceptor> acceptors = new HashMap<>();

  /** Whether its threads are kept from running. */
  boolean paused;

  private final SimHost host;
  private final ArrayDeque<Integer> freedNumbers = new ArrayDeque<>();
  private int nextNumber = 17;
  private int portsTaken;
  private long pinnedBytes;
  private boolean alive = true;

  SimProcess(Fabric fabric, SimNode node) {
    this.fabric = fabric;
    this.world = fabric.world;
    this.node = node;
    memory = new AddressSpace(world, node);
    keys = new KeyTable(temper());
    queueMemory = new QueueMemory(temper(), memory.pageBytes);
    host = new SimHost(this);
  }

  @Override
  public String name() {
    return "sim";
  }

  @Override
  public Host host() {
    return host;
  }

  @Override
  public List<PortInfo> ports() {
    synchronized (world) {
      if (node.faults.deviceRemoved) {
        return List.of();
      }
      boolean active = !node.faults.portDown;
      int mtu = node.profile().mtu();
      return List.of(
          new PortInfo(DEVICE_NAME, 1, "Ethernet", active, mtu, List.of(node.address())));
    }
  }

  @Override
  public Device open(@Nullable InetAddress address) {
    synchronized (world) {
      world.enter();
      if (address != null && !address.isAnyLocalAddress() && !address.equals(node.address())) {
        throw new TransportException(
            Reason.UNAVAILABLE,
            "no simulated port has the address "
                + address.getHostAddress()
                + "; use "
                + node.address().getHostAddress()
                + ", or give none");
      }
      if (!alive || !node.faults.isReachable()) {
        throw new TransportException(
            Reason.UNAVAILABLE,
            node + " has no active port; restart it, or restore its device or port");
      }
      SimDevice device = new SimDevice(this);
      devices.add(device);
      return device;
    }
  }

  Temper temper() {
    return node.profile().temper();
  }

  boolean isAlive() {
    return alive;
  }

  void setPaused(boolean value) {
    paused = value;
    world.scheduler.ready.onPausesChanged();
  }

  List<SimQueuePair> connectedQueuePairs() {
    return devices.stream()
        .flatMap(device -> device.queuePairs.stream())
        .filter(SimQueuePair::isConnected)
        .toList();
  }

  void die() {
    if (alive) {
      alive = false;
      List.copyOf(devices).forEach(device -> device.breakDown("the process was killed"));
      world.scheduler.threads.kill(this);
    }
  }

  void pin(long bytes) {
    if (bytes > 0 && bytes > node.pinLimitBytes() - pinnedBytes) {
      throw new TransportException(
          Reason.NO_RESOURCES,
          "cannot pin "
              + bytes
              + " bytes: "
              + pinnedBytes
              + " are pinned and the limit is "
              + node.pinLimitBytes()
              + "; raise it (on a real host, with ulimit -l)");
    }
    pinnedBytes += bytes;
  }

  void unpin(long bytes) {
    pinnedBytes -= bytes;
  }

  int takeQueuePairNumber() {
    if (freedNumbers.isEmpty()) {
      return nextNumber++;
    }
    if (!temper().has(Quirk.MEETS_STALE_CONNECTIONS)) {
      return freedNumbers.removeLast();
    }
    Integer lowest = Collections.min(freedNumbers);
    freedNumbers.remove(lowest);
    return lowest;
  }

  void freeQueuePairNumber(int number) {
    if (temper().reusesQueuePairNumbers()) {
      freedNumbers.add(number);
    }
  }

  int freePort() {
    for (int tries = 0; tries < FREE_PORTS; tries++) {
      int port = FIRST_FREE_PORT + Math.floorMod(portsTaken++, FREE_PORTS);
      if (!acceptors.containsKey(port)) {
        return port;
      }
    }
    throw new TransportException(Reason.ADDRESS_IN_USE, "no port is free on " + node);
  }

  int queuePairs() {
    return devices.stream().mapToInt(device -> device.queuePairs.size()).sum();
  }

  Resources resources() {
    if (!alive) {
      return Resources.NONE;
    }
    List<SimDomain> domains = devices.stream().flatMap(device -> device.domains.stream()).toList();
    return new Holdings(
        devices.size(),
        domains.size(),
        devices.stream().mapToInt(device -> device.completionQueues).sum(),
        queuePairs(),
        domains.stream().mapToInt(domain -> domain.sharedQueues).sum(),
        domains.stream().mapToInt(domain -> domain.regions).sum(),
        domains.stream().mapToInt(domain -> domain.windows).sum(),
        devices.stream().mapToInt(device -> device.acceptors.size()).sum(),
        host.mappings(),
        pinnedBytes);
  }
}
