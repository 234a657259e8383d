package dev.twinwire.sim;

import dev.twinwire.spi.WorkStatus;
import java.time.Duration;

/**
 * The path between two nodes, in both directions. Work that gets no answer across it within its
 * queue pair's time-out fails with {@link WorkStatus#RETRY_EXCEEDED}.
 */
public final class Link {
  private final Fabric fabric;
  private final SimNode a;
  private final SimNode b;
  private long delayNanos;
  private boolean stalled;
  private boolean partitioned;
  private int largestPacket = Integer.MAX_VALUE;

  Link(Fabric fabric, SimNode a, SimNode b) {
    this.fabric = fabric;
    this.a = a;
    this.b = b;
  }

  /** Adds this latency to what is sent from now on; zero ends it. */
  public void delay(Duration latency) {
    long nanos = World.nanos(latency);
    inject("delay of " + latency + " on", () -> delayNanos = nanos);
  }

  /**
   * Holds packets in the network. They arrive after {@link #resume}, even if the sender has gone.
   */
  public void stall() {
    inject("stall", () -> stalled = true);
  }

  /** Ends a stall. */
  public void resume() {
    inject("resume", () -> stalled = false);
  }

  /** Loses packets. After {@link #heal}, senders that have not given up send them again. */
  public void partition() {
    inject("partition", () -> partitioned = true);
  }

  /** Ends a partition. */
  public void heal() {
    inject("heal", () -> partitioned = false);
  }

  /**
   * Loses every packet that carries more than this many bytes, as a switch does whose MTU is below
   * the hosts'. {@link Integer#MAX_VALUE} ends it.
   */
  public void limitPackets(int bytes) {
    if (bytes < 0) {
      throw new IllegalArgumentException("a packet's size cannot be negative: " + bytes);
    }
    inject("limit of " + bytes + " bytes on", () -> largestPacket = bytes);
  }

  boolean carries(Packet packet) {
    return packet.bytes <= largestPacket;
  }

  private void inject(String what, Runnable change) {
    fabric.inject(a, what + " link " + a.name() + " - " + b.name(), change);
  }

  boolean losesPackets() {
    return partitioned || !a.faults.isReachable() || !b.faults.isReachable();
  }

  /** Returns whether nothing can arrive at this end now. */
  boolean isBlockedTowards(SimNode node) {
    return stalled || node.faults.stalled || losesPackets();
  }

  long delayNanos() {
    return delayNanos + a.faults.delayNanos + b.faults.delayNanos;
  }

  int mtu() {
    return Math.min(a.profile().mtu(), b.profile().mtu());
  }
}
