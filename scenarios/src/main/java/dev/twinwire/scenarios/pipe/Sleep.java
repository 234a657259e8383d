package dev.twinwire.scenarios.pipe;

import dev.twinwire.spi.Device;
import dev.twinwire.spi.Host;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * How one device waits in virtual time.
 *
 * <p>A simulated thread parks. A caller that steps the simulation by hand must not block, so there
 * the device's own {@link Device#await} runs up to the selection that would, is unwound, and starts
 * again when that selection would have returned. Either way it serves its sockets only when a real
 * one would, so an interest or a timer that it forgets shows as a hang.
 */
final class Sleep {
  /** A selection that finds something takes no time, so this many in vain would never end. */
  private static final int MOST_POLLS = 1000;

  private static final long NAP_NANOS = 25_000;

  /** The longest that the backend's own timers let it sleep. */
  private static final long TICK_NANOS = 10_000_000;

  /** Five times as long as the backend says that it polls before it sleeps. */
  private static final int MOST_NAPS = 40;

  /** Unwinds a wait that would block. */
  private static final class WouldBlock extends RuntimeException {
    private static final long serialVersionUID = 1;

    WouldBlock() {
      super(null, null, false, false);
    }
  }

  private final PipeNetwork network;
  private final Host host;
  private final BooleanSupplier hasSelected;

  private boolean awaiting;
  private boolean signalled;
  private boolean wokenUp;
  private @Nullable Thread parked;

  /** When the unwound selection ends by itself, and the last time for which an event was set. */
  private long dueNanos;

  private long alarmNanos;
  private int polls;
  private int naps;

  Sleep(PipeNetwork network, Host host, BooleanSupplier hasSelected) {
    this.network = network;
    this.host = host;
    this.hasSelected = hasSelected;
  }

  /** Begins a wait that {@link #tryAwait} carries out. */
  void lieDown() {
    signalled = true;
    progressed();
  }

  /** Returns whether the device's wait has ended by now. */
  boolean tryAwait(Device device) {
    if (!signalled && network.nowNanos() < dueNanos) {
      return false;
    }
    awaiting = true;
    try {
      device.await(Host.UNLIMITED, () -> "work");
      signalled = true;
    } catch (WouldBlock _) {
      signalled = false;
    } finally {
      awaiting = false;
    }
    return signalled;
  }

  /** Returns when a selection would. */
  void select(long timeoutNanos) {
    if (timeoutNanos > 0 && !wokenUp && !hasSelected.getAsBoolean()) {
      naps = 0;
      block(timeoutNanos);
    } else if (awaiting || timeoutNanos > 0) {
      checkThat(++polls <= MOST_POLLS);
    }
    wokenUp = false;
  }

  void wakeUp() {
    wokenUp = true;
    polls = 0;
    signal();
  }

  void signal() {
    signalled = true;
    if (parked != null) {
      host.unpark(parked);
    }
  }

  void progressed() {
    polls = 0;
    naps = 0;
  }

  /** Lets a little time pass while the device polls. */
  void nap() {
    checkThat(++naps <= MOST_NAPS);
    block(NAP_NANOS);
  }

  /** Does the same for a device that follows another, whose own wait is never under way. */
  void spin() {
    checkThat(++naps <= MOST_NAPS);
    network.simulation().advance(Duration.ofNanos(NAP_NANOS));
  }

  /** Has whoever steps the simulation see a follower's own timer as something still to come. */
  void markTime(long nanos) {
    if (nanos > 0 && nanos <= TICK_NANOS && network.nowNanos() + nanos != alarmNanos) {
      alarmNanos = network.nowNanos() + nanos;
      network.after(nanos, () -> {});
    }
  }

  private static void checkThat(boolean rests) {
    if (!rests) {
      throw new AssertionError("a TCP device keeps polling its sockets instead of sleeping");
    }
  }

  private void block(long nanos) {
    polls = 0;
    if (!awaiting) {
      parked = Thread.currentThread();
      host.park(nanos, () -> "a socket");
      parked = null;
      return;
    }
    dueNanos = nanos > PipeNetwork.FOR_EVER ? Long.MAX_VALUE : network.nowNanos() + nanos;
    if (dueNanos != Long.MAX_VALUE && dueNanos != alarmNanos) {
      // The event only makes whoever steps the simulation ask again.
      alarmNanos = dueNanos;
      network.after(nanos, () -> {});
    }
    throw new WouldBlock();
  }
}
