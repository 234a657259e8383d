package dev.twinwire.verbs;

import dev.twinwire.verbs.Structs.CompChannel;
import java.lang.foreign.Arena;

/** Where all of a device's armed completion queues fire. */
final class CompletionChannel {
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

  void armed() {
    armsSinceDrain++;
  }

  /**
   * Takes the notifications and acknowledges each at once, since destroying a queue waits for that.
   * Counting arms saves the usual wake-up a second read; one left behind only ends a wait early.
   */
  void drain() {
    for (long left = Math.max(1, armsSinceDrain); left > 0; left--) {
      if (CFunction.IBV_GET_CQ_EVENT.invoke(handle, firedQueue, firedContext, 0) != 0) {
        break;
      }
      CFunction.IBV_ACK_CQ_EVENTS.invoke(Memory.getLong(firedQueue), 1, 0, 0);
    }
    armsSinceDrain = 0;
  }

  void close() {
    // On a removed device libibverbs still counts the queues that it could not destroy.
    if (CFunction.IBV_DESTROY_COMP_CHANNEL.call(handle).error() == Abi.EBUSY) {
      CFunction.CLOSE.call(descriptor());
    }
  }
}
