package dev.twinwire.scenarios.harness;

import dev.twinwire.spi.Backend;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Hosts that are instances of a real backend in this process, or child processes. */
public final class RealFabric implements Fabric {
  private static final int ROUNDS_BEFORE_SLEEPING = 500;
  private static final long SLEEP_NANOS = 200_000;

  private final Supplier<Backend> backends;
  private final @Nullable InetAddress address;
  private final List<ChildProcess> children = new ArrayList<>();
  private final long originNanos = System.nanoTime();

  /** Creates a fabric whose hosts open the device with this address, or with null the default. */
  public RealFabric(Supplier<Backend> backends, @Nullable InetAddress address) {
    this.backends = backends;
    this.address = address;
  }

  @Override
  public Backend newHost(String name) {
    return backends.get();
  }

  @Override
  public @Nullable InetAddress address() {
    return address;
  }

  @Override
  public long elapsedNanos() {
    return System.nanoTime() - originNanos;
  }

  @Override
  public void advance(long nanos) {
    LockSupport.parkNanos(nanos);
  }

  /** One thread cannot sleep on several devices, so it polls, and leaves the CPU to the driver. */
  @Override
  @SuppressWarnings("ThreadPriorityCheck") // A software device runs on the same cores.
  public void idle(int idleRounds) {
    if (idleRounds < ROUNDS_BEFORE_SLEEPING) {
      Thread.yield();
    } else {
      advance(SLEEP_NANOS);
    }
  }

  @Override
  public Peer launch(Cluster cluster, Class<? extends Program> program, List<String> arguments) {
    ChildProcess child = new ChildProcess(backends.get().name(), address, program, arguments);
    children.add(child);
    cluster.until("a child process to start " + program.getSimpleName(), child::isReady);
    return child;
  }

  @Override
  public void close() {
    children.forEach(ChildProcess::kill);
  }
}
