package dev.twinwire.sim;

import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The nodes, the links between them, and what all their NICs share. */
final class Fabric {
  private static final int MAX_NODES = 65_000;

  final World world;
  final List<SimNode> nodes = new ArrayList<>();
  final List<SimProcess> processes = new ArrayList<>();
  final Queue<Program> programs = new ArrayDeque<>();
  final List<DmaObserver> observers = new ArrayList<>();

  /** Senders whose endless RNR retries are skipped for as long as they could only fail again. */
  final Set<Requester> dormant = new LinkedHashSet<>();

  private final Map<InetAddress, SimNode> byAddress = new HashMap<>();
  private final Map<Long, Link> links = new HashMap<>();
  private final ArrayDeque<Work> spareWork = new ArrayDeque<>();
  private final ArrayDeque<Packet> sparePackets = new ArrayDeque<>();

  Fabric(World world) {
    this.world = world;
  }

  SimNode addNode(String name, Profile profile) {
    if (nodes.size() == MAX_NODES) {
      throw new IllegalStateException("a simulation has at most " + MAX_NODES + " nodes");
    }
    SimNode node = new SimNode(this, nodes.size(), name, addressOf(nodes.size() + 1), profile);
    nodes.add(node);
    byAddress.put(node.address(), node);
    return node;
  }

  private static InetAddress addressOf(int number) {
    try {
      return InetAddress.getByAddress(new byte[] {10, 0, (byte) (number >> 8), (byte) number});
    } catch (UnknownHostException e) {
      throw new IllegalStateException("four bytes are an IPv4 address", e);
    }
  }

  @Nullable SimNode nodeAt(InetSocketAddress address) {
    return byAddress.get(address.getAddress());
  }

  Link link(SimNode a, SimNode b) {
    if (!a.equals(byAddress.get(a.address())) || !b.equals(byAddress.get(b.address()))) {
      throw new IllegalArgumentException("a link joins two nodes of this simulation");
    }
    long key = ((long) Math.min(a.index(), b.index()) << 32) + Math.max(a.index(), b.index());
    return links.computeIfAbsent(key, _ -> new Link(this, a, b));
  }

  /** Makes a change that a user asked for, and lets everything that waits look again. */
  void inject(SimNode node, String text, Runnable change) {
    synchronized (world) {
      world.enter();
      node.trace(TraceEvent.Kind.FAULT, 0, 0, 0, text);
      change.run();
      world.progress();
      world.releaseAll();
      List.copyOf(dormant).forEach(Requester::rouse);
      world.enter(); // A thread that has killed its own node stops here.
    }
  }

  void observe(SimNode node, MemorySegment region, long offset, int length, boolean write) {
    for (int i = 0; i < observers.size(); i++) {
      try {
        observers.get(i).onDma(node, region, offset, length, write);
      } catch (RuntimeException | Error e) {
        world.scheduler.report(
            SimulationException.Kind.CALLBACK_FAILED, "a DMA observer threw " + e, e);
      }
    }
  }

  Work newWork() {
    Work work = spareWork.pollLast();
    return work != null ? work : new Work();
  }

  Packet newPacket(Packet.Type type, long sequence) {
    Packet packet = sparePackets.isEmpty() ? new Packet() : sparePackets.removeLast();
    return packet.reset(type, sequence);
  }

  void recycle(Work work) {
    spareWork.addLast(work);
  }

  void recycle(Packet packet) {
    sparePackets.addLast(packet);
  }
}
