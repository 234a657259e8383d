package dev.twinwire.verbs;

import dev.twinwire.spi.Event;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.internal.NativeWait;
import dev.twinwire.verbs.Structs.PollFd;
import dev.twinwire.verbs.Structs.Timespec;
import java.lang.foreign.Arena;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Watches a device's four file descriptors. Allocates nothing unless there is an event. */
final class EventLoop {
  private static final long CHECK_INTERVAL_NANOS = 1_000_000;
  private static final long NANOS_PER_SECOND = 1_000_000_000;

  /** Keeps a storm of events from holding up completions. */
  private static final int EVENTS_PER_CHECK = 64;

  // The sources of events come first, so that a check can leave out the others.
  private static final int CONNECTIONS = 0;
  private static final int ASYNC = 1;
  private static final int COMPLETIONS = 2;
  private static final int WAKEUP = 3;
  private static final int EVENT_SOURCES = 2;
  private static final int OWN_SOURCES = 4;

  /** Those of other devices come last, and only end the wait. */
  private static final int MOST_SOURCES = 16;

  private final EventQueue events;
  private final ConnectionManager connections;
  private final AsyncEvents async;
  private final CompletionChannel completions;
  private final Wakeup wakeup;
  private final NativeWait wait;
  private final long descriptors;
  private final long timeout;
  private int sourceCount = OWN_SOURCES;
  private long waitNanos;
  private long checkedNanos;
  private boolean checkDue = true;

  EventLoop(
      Arena arena,
      EventQueue events,
      ConnectionManager connections,
      AsyncEvents async,
      CompletionChannel completions,
      Wakeup wakeup) {
    this.events = events;
    this.connections = connections;
    this.async = async;
    this.completions = completions;
    this.wakeup = wakeup;
    wait = new NativeWait(() -> select(sourceCount, waitNanos), wakeup::signal);
    descriptors = Memory.allocate(arena, (MOST_SOURCES + 1) * PollFd.SIZE);
    timeout = Memory.allocate(arena, Timespec.SIZE);
    watch(CONNECTIONS, connections.descriptor());
    watch(ASYNC, async.descriptor());
    watch(COMPLETIONS, completions.descriptor());
    watch(WAKEUP, wakeup.descriptor());
  }

  @Nullable Event poll(long nowNanos) {
    if (events.isEmpty() && (checkDue || nowNanos - checkedNanos >= CHECK_INTERVAL_NANOS)) {
      checkedNanos = nowNanos;
      checkDue = false;
      if (select(EVENT_SOURCES, 0) > 0) {
        takeEvents();
      }
    }
    return events.poll();
  }

  void await(long timeoutNanos) {
    checkDue = true;
    waitNanos = Math.max(0, timeoutNanos);
    if (!events.isEmpty() || wait.run() <= 0) {
      return;
    }
    if (isReady(COMPLETIONS)) {
      completions.drain();
      dropIfBroken(COMPLETIONS);
    }
    if (isReady(WAKEUP)) {
      wakeup.clear();
    }
  }

  void watchForeign(int descriptor) {
    Result.requireRange("the number of descriptors", sourceCount + 1, 1, MOST_SOURCES);
    askToRead(sourceCount++, descriptor);
  }

  boolean isReadable(int descriptor) {
    askToRead(MOST_SOURCES, descriptor);
    Memory.putLong(timeout + Timespec.TV_SEC, 0);
    Memory.putLong(timeout + Timespec.TV_NSEC, 0);
    return CFunction.PPOLL.invoke(entry(MOST_SOURCES), 1, timeout, 0) == 1
        && Memory.getShort(entry(MOST_SOURCES) + PollFd.REVENTS) == Abi.POLLIN;
  }

  private void takeEvents() {
    // One step of a handshake often makes the next ready at once.
    checkDue = true;
    if (isReady(ASYNC)) {
      take(async::dispatchNext);
      dropIfBroken(ASYNC);
    }
    if (isReady(CONNECTIONS)) {
      take(() -> connections.dispatchNext(events));
      dropIfBroken(CONNECTIONS);
    }
  }

  private static void take(BooleanSupplier source) {
    int taken = 0;
    while (taken < EVENTS_PER_CHECK && source.getAsBoolean()) {
      taken++;
    }
  }

  /** A removed device's descriptors stay ready for ever, and would turn each wait into a spin. */
  private void dropIfBroken(int source) {
    if ((Memory.getShort(entry(source) + PollFd.REVENTS) & ~Abi.POLLIN) != 0) {
      Memory.putInt(entry(source) + PollFd.FD, -1);
      events.deviceFailed("the device was removed");
    }
  }

  /** Returns how many sources are ready, or -1 if a signal came first. */
  private int select(int sources, long timeoutNanos) {
    Memory.putLong(timeout + Timespec.TV_SEC, timeoutNanos / NANOS_PER_SECOND);
    Memory.putLong(timeout + Timespec.TV_NSEC, timeoutNanos % NANOS_PER_SECOND);
    return CFunction.PPOLL.invoke(
        descriptors, sources, timeoutNanos == Host.UNLIMITED ? 0 : timeout, 0);
  }

  private void watch(int source, int descriptor) {
    int flags = CFunction.FCNTL.call(descriptor, Abi.F_GETFL).number("read a descriptor's flags");
    CFunction.FCNTL
        .call(descriptor, Abi.F_SETFL, flags | Abi.O_NONBLOCK)
        .check("make a descriptor non-blocking");
    askToRead(source, descriptor);
  }

  private void askToRead(int source, int descriptor) {
    Memory.putInt(entry(source) + PollFd.FD, descriptor);
    Memory.putShort(entry(source) + PollFd.EVENTS, Abi.POLLIN);
  }

  private boolean isReady(int source) {
    return Memory.getShort(entry(source) + PollFd.REVENTS) != 0;
  }

  private long entry(int source) {
    return descriptors + (long) source * PollFd.SIZE;
  }
}
