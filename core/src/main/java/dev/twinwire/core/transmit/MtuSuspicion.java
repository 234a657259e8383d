package dev.twinwire.core.transmit;

/** Keeps the evidence that a connection on which long work times out has a wrong MTU on its way. */
final class MtuSuspicion {
  /** InfiniBand's largest packet. Once work of this length has passed, the MTU is in order. */
  private static final int LARGEST_MTU = 4096;

  /** A packet of up to this length fits Ethernet's usual MTU. */
  private static final int USUAL_MTU = 1024;

  private boolean open;
  private long longestPassed;

  /** Only a device that drives the wire itself can suffer from it. */
  MtuSuspicion(boolean drivesTheWire) {
    open = drivesTheWire;
  }

  /** Returns whether the lengths of work still matter. */
  boolean isOpen() {
    return open;
  }

  void onPassed(long length) {
    if (length > longestPassed) {
      longestPassed = length;
      open &= length < LARGEST_MTU;
    }
  }

  /** Returns what to add to the news that work of this length was never answered. */
  String explain(long length) {
    return open && length > Math.max(USUAL_MTU, longestPassed)
        ? ", for %d bytes, and no more than %d have ever got through; unless the peer has died, check that both hosts and every switch between them have the same MTU"
            .formatted(length, longestPassed)
        : "";
  }
}
