package dev.twinwire.scenarios.exec;

import dev.twinwire.Worker;
import dev.twinwire.scenarios.harness.Fabric;
import dev.twinwire.scenarios.harness.ForwardingDevice;
import dev.twinwire.scenarios.harness.SimulatedFabric;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.Limits;
import dev.twinwire.spi.PortInfo;
import dev.twinwire.spi.Waiter;
import java.net.InetAddress;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Stands between a worker and its device, and takes the place of the device's sleep. On the
 * simulator a worker runs only when a real one would have woken, so a lost wake-up or a forgotten
 * timer shows as a hang.
 */
final class Bell implements Backend {
  /** Moves the rest of the cluster while a worker blocks. */
  interface Blocker {
    void block(Bell bell);
  }

  private enum State {
    /** Its next call is progress. */
    AWAKE,
    /** Its next call is awaitWork. */
    DROWSY,
    /** That call is under way. */
    NODDING,
    ASLEEP
  }

  /** How long a worker rests that polls a real device, or that will not sleep by itself. */
  private static final long NAP_NANOS = 20_000;

  private static final long LONGEST_NAP_NANOS = 2_000_000;

  private final Backend backend;
  private final Fabric fabric;
  private final @Nullable SimulatedFabric simulator;
  private final Blocker blocker;
  private @Nullable Device device;
  private State state = State.AWAKE;
  private long wakeAtNanos;
  private int idleRounds;

  Bell(Backend backend, Fabric fabric, Blocker blocker) {
    this.backend = backend;
    this.fabric = fabric;
    this.simulator = fabric.simulator();
    this.blocker = blocker;
  }

  /** Notes that the script calls the worker, which therefore is not asleep. */
  void rouse() {
    state = state == State.ASLEEP ? State.DROWSY : state;
    idleRounds = 0;
  }

  /** Notes what a call of progress returned. */
  void progressed(int work) {
    idleRounds = work > 0 ? 0 : idleRounds + 1;
    state = work > 0 ? State.AWAKE : State.DROWSY;
    if (work == 0 && simulator == null) {
      sleep(NAP_NANOS);
    }
  }

  /** Lets the worker go to sleep if it is about to, and returns when it wants to run. */
  long dueNanos(Worker worker, long nowNanos) {
    if (state == State.DROWSY && simulator != null) {
      state = State.NODDING;
      worker.awaitWork(Long.MAX_VALUE);
      if (state == State.NODDING || wakeAtNanos - nowNanos < NAP_NANOS) {
        refuseToSpin(nowNanos);
      }
    }
    return dueNanos(nowNanos);
  }

  long dueNanos(long nowNanos) {
    if (state == State.ASLEEP && nowNanos < wakeAtNanos && !isSignalled()) {
      return wakeAtNanos;
    }
    state = State.AWAKE;
    return nowNanos;
  }

  /** Returns whether the worker has chosen to sleep for long, and nothing has come to wake it. */
  boolean sleepsSoundly(long nowNanos) {
    return state == State.ASLEEP && dueNanos(nowNanos) - nowNanos > LONGEST_NAP_NANOS;
  }

  /** A worker may poll, but virtual time would then stand still. */
  private void refuseToSpin(long nowNanos) {
    if (idleRounds > 3) {
      state = State.ASLEEP;
      wakeAtNanos = nowNanos + Math.min(LONGEST_NAP_NANOS, NAP_NANOS * idleRounds);
    } else if (state == State.NODDING) {
      state = State.AWAKE;
    }
  }

  private boolean isSignalled() {
    return simulator != null && simulator.tryAwait(device());
  }

  private void sleep(long nanos) {
    state = State.ASLEEP;
    wakeAtNanos = fabric.elapsedNanos() + Math.min(nanos, Hindrance.FOR_EVER);
  }

  private Device device() {
    return Objects.requireNonNull(device);
  }

  @Override
  public String name() {
    return backend.name();
  }

  @Override
  public Host host() {
    return backend.host();
  }

  @Override
  public List<PortInfo> ports() {
    return backend.ports();
  }

  @Override
  public Device open(@Nullable InetAddress address) {
    Device opened = backend.open(address);
    device = opened;
    return new Sleeper(opened, opened.limits());
  }

  private final class Sleeper extends ForwardingDevice {
    private final Limits limits;

    Sleeper(Device device, Limits limits) {
      super(device);
      this.limits = limits;
    }

    @Override
    public void await(long timeoutNanos, Waiter waiter) {
      boolean blocks = state != State.NODDING;
      sleep(simulator == null ? Math.min(timeoutNanos, NAP_NANOS) : Math.max(1, timeoutNanos));
      if (simulator != null) {
        simulator.lieDown(device);
      }
      if (blocks) {
        blocker.block(Bell.this);
      }
    }

    @Override
    public Limits limits() {
      return limits;
    }
  }
}
