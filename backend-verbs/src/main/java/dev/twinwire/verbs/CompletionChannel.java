package dev.twinwire.verbs;

import dev.twinwire.verbs.Structs.CompChannel;
import java.lang.foreign.Arena;

/** Where all of a device's armed completion queues fire. */
final class CompletionChannel {
  /** The kernel keeps every notification, without limit, for a caller that arms but never waits. */
  private static final int MAX_UNREAD = 1024;

  final long handle;
  private final long firedQueue;
  private final long firedContext;
  private long armsSinceDrain;

  CompletionChannel(Arena arena, long context) {
    firedQueue = Memory.allocate(arena, 2 * Long.BYTES);
    firedContext = firedQueue + Long.BYTES;
    handle = CFunction.IBV_CREATE_COMP_CHANNEL.call(context).pointer("create a completion channel");
  }

  int descriptor() {
    return Memory.getInt(handle + CompChannel.FD);
  }

  /** Counts an arm to come. Returns true if it took notifications that a wait should have seen. */
  boolean beforeArm() {
    boolean taken = armsSinceDrain >= MAX_UNREAD && drain();
    armsSinceDrain++;
    return taken;
  }

  /**
   * Takes the notifications and acknowledges each at once, since destroying a queue waits for that.
   * Counting arms saves the usual wake-up a second read; one left behind only ends a wait early.
   *
   * @return whether there was any
   */
  boolean drain() {
    long expected = Math.max(1, armsSinceDrain);
    long taken = 0;
    while (taken < expected
        && CFunction.IBV_GET_CQ_EVENT.invoke(handle, firedQueue, firedContext, 0) == 0) {
      CFunction.IBV_ACK_CQ_EVENTS.invoke(Memory.getLong(firedQueue), 1, 0, 0);
      taken++;
    }
    armsSinceDrain = 0;
    return taken > 0;
  }

  void close() {
    // On a removed device libibverbs still counts the queues that it could not destroy.
    if (CFunction.IBV_DESTROY_COMP_CHANNEL.call(handle).error() == Abi.EBUSY) {
      CFunction.CLOSE.call(descriptor());
    }
  }
}
