package dev.twinwire.core.device;

/**
 * The id of a work request: {@code | connection serial | slot: 17 | is receive: 1 |}. Serials are
 * never reused, so a completion that outlives its queue pair reaches nobody. Serial 0 is the shared
 * receive queue. Sends complete in order, so only unsignaled ones have a slot: their place in their
 * run, from 1.
 */
public final class WorkId {
  public static final long SHARED = 0;

  private static final int SLOT_BITS = 17;

  public static final int SERIAL_BITS = Long.SIZE - SLOT_BITS - 1;

  private WorkId() {}

  public static long send(long serial) {
    return serial << (SLOT_BITS + 1);
  }

  /** Returns the id of unsignaled work, given that of its connection's signaled work. */
  public static long unsignaled(long send, int place) {
    return send | (long) place << 1;
  }

  /**
   * Returns the id of the {@link AtomicRelay}'s n-th work, which has the serial of no connection.
   */
  static long relayed(long count) {
    return (count & ((1 << SLOT_BITS) - 1)) << 1;
  }

  static long receive(long serial, int slot) {
    return send(serial) | (long) slot << 1 | 1;
  }

  public static boolean isReceive(long id) {
    return (id & 1) != 0;
  }

  public static boolean isSharedReceive(long id) {
    return isReceive(id) && serial(id) == SHARED;
  }

  public static long serial(long id) {
    return id >>> (SLOT_BITS + 1);
  }

  public static int slot(long id) {
    return (int) (id >>> 1) & ((1 << SLOT_BITS) - 1);
  }
}
