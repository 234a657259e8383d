package dev.twinwire.verbs;

import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.WorkCompletion;
import java.lang.foreign.MemorySegment;

/** An {@code ibv_cq} on its device's completion channel. */
final class VerbsCompletionQueue extends Resource implements CompletionQueue {
  final long handle;
  private final VerbsDevice device;
  private final MemorySegment pollFunction;
  private final CompletionDecoder decoder;
  private boolean overrun;

  VerbsCompletionQueue(VerbsDevice device, int entries) {
    super("completion queue");
    Result.requireRange(
        "a completion queue's entries", entries, 1, device.limits().maxCompletionEntries());
    this.device = device;
    pollFunction = device.operations.poll();
    decoder = device.completions;
    handle =
        CFunction.IBV_CREATE_CQ
            .call(device.context, entries, 0, device.completionChannel.handle, 0)
            .pointer("create a completion queue of " + entries + " entries");
    device.completionQueues.put(handle, this);
    use(device);
  }

  @Override
  public int poll(WorkCompletion[] into) {
    requireOpen();
    int filled = 0;
    while (filled < into.length) {
      int wanted = Math.min(into.length - filled, CompletionDecoder.CAPACITY);
      int polled = Native.invoke(pollFunction, handle, wanted, decoder.address(), 0);
      for (int slot = 0; slot < polled; slot++) {
        WorkCompletion completion = into[filled++];
        if (!decoder.decode(slot, completion)) {
          noteFailure(completion.queuePair());
        }
      }
      if (polled < wanted) {
        if (polled < 0) {
          device.events.deviceFailed("a completion queue can no longer be polled");
        }
        break;
      }
    }
    if (filled > 0) {
      device.yielding.onTraffic();
    } else {
      device.yielding.onEmptyPoll();
    }
    return filled;
  }

  private void noteFailure(int number) {
    VerbsQueuePair pair = device.queuePairs.get(number);
    if (pair != null) {
      pair.onFailedCompletion();
    }
  }

  @Override
  public void arm() {
    requireOpen();
    if (device.completionChannel.beforeArm()) {
      device.wake();
    }
    if (Native.invoke(device.operations.arm(), handle, 0, 0, 0) != 0) {
      // The event ends the wait that no completion will.
      device.events.deviceFailed("a completion queue can no longer be armed");
    }
  }

  /** Soft-RoCE reports each lost completion, hardware only the first. */
  void onOverrun() {
    if (!overrun) {
      overrun = true;
      device.events.add(this, new Event.CompletionQueueOverrun());
    }
  }

  @Override
  VerbsDevice device() {
    return device;
  }

  @Override
  void destroy() {
    CFunction.IBV_DESTROY_CQ.call(handle).checkDestroyed("a completion queue");
    device.completionQueues.remove(handle);
  }
}
