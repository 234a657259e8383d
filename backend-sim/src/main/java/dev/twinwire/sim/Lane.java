package dev.twinwire.sim;

import java.util.ArrayDeque;

/**
 * Packets on their way from one queue pair to another, in order. Requests and answers have a lane
 * each, since they have no mutual order.
 *
 * <p>A packet that a partition loses would be sent again until it gets through. So it stays in the
 * lane, and is dropped only if its sender has stopped by the time the path is back.
 */
final class Lane extends Task {
  /** How many packets a sender may have under way. */
  static final int WINDOW = 8;

  private final World world;
  private final Link link;
  private final SimQueuePair from;
  private final SimQueuePair to;
  private final ArrayDeque<Packet> packets = new ArrayDeque<>(WINDOW);

  /** How many of the first packets only a retransmission can deliver. */
  private int lost;

  Lane(Link link, SimQueuePair from, SimQueuePair to) {
    this.world = from.world;
    this.link = link;
    this.from = from;
    this.to = to;
  }

  boolean isFull() {
    return packets.size() >= WINDOW;
  }

  void send(Packet packet) {
    Pace.Stage stage = packet.type == Packet.Type.REQUEST ? Pace.Stage.WIRE : Pace.Stage.ANSWER;
    long latency = world.pace.nanos(packet.isLast() ? stage : Pace.Stage.PACKET);
    packet.arrival = world.now() + latency + link.delayNanos();
    packets.add(packet);
    if (link.losesPackets()) {
      lost = packets.size();
    }
    scheduleFirst();
  }

  private void scheduleFirst() {
    if (!isPending() && !packets.isEmpty()) {
      world.schedule(this, packets.element().arrival - world.now());
    }
  }

  @Override
  boolean isBlocked() {
    boolean tooLarge = !link.carries(packets.element());
    if (link.losesPackets() || tooLarge) {
      lost = packets.size();
    }
    return tooLarge || link.isBlockedTowards(to.process.node) || to.connector.isAwaitingReply();
  }

  @Override
  void run() {
    Packet packet = packets.remove();
    boolean arrives = to.isConnected() && (lost == 0 || from.isConnected());
    lost = Math.max(0, lost - 1);
    if (packet.type == Packet.Type.REQUEST) {
      if (arrives && to.responder.receive(packet)) {
        from.requester.packetAccepted();
      }
    } else {
      if (arrives) {
        to.requester.receive(packet);
      }
      from.responder.kick();
    }
    from.process.fabric.recycle(packet);
    scheduleFirst();
  }
}
