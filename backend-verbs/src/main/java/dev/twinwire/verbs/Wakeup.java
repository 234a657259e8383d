package dev.twinwire.verbs;

import java.lang.foreign.Arena;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * An eventfd that any thread may signal, even while its owner closes it. The last to let go closes
 * the descriptor, so that a late signal never lands in a file that has reused the number.
 */
final class Wakeup {
  private final int descriptor =
      CFunction.EVENTFD.call(0, Abi.EFD_NONBLOCK | Abi.EFD_CLOEXEC).number("create an eventfd");

  /** The owner, and the threads that are writing. Once 0 it never rises again. */
  private final AtomicInteger holders = new AtomicInteger(1);

  /** Lets all but the first of a burst of signals skip the system call. */
  private final AtomicBoolean signaled = new AtomicBoolean();

  private final long counter;

  Wakeup(Arena arena) {
    counter = Memory.allocate(arena, Long.BYTES);
  }

  int descriptor() {
    return descriptor;
  }

  void signal() {
    if (!signaled.getAndSet(true)
        && holders.getAndUpdate(count -> count == 0 ? 0 : count + 1) != 0) {
      CFunction.EVENTFD_WRITE.invoke(descriptor, 1, 0, 0);
      release();
    }
  }

  /**
   * Ends a wait. A signal skipped between these two steps counts towards the wait that is ending.
   */
  void clear() {
    CFunction.EVENTFD_READ.invoke(descriptor, counter, 0, 0);
    // A read as well as a write, to see what the senders of skipped signals did before.
    signaled.getAndSet(false);
  }

  /** For the owner to call, once. */
  void close() {
    release();
  }

  private void release() {
    if (holders.decrementAndGet() == 0) {
      CFunction.CLOSE.invoke(descriptor, 0, 0, 0);
    }
  }
}
