package dev.twinwire.scenarios.harness;

import dev.twinwire.spi.Backend;
import dev.twinwire.spi.BackendProvider;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Hosts that are instances of a real backend in this process, or child processes. */
final class RealFabric implements Fabric {
  private static final int ROUNDS_BEFORE_SLEEPING = 500;
  private static final long SLEEP_NANOS = 200_000;

  private final BackendProvider provider;
  private final @Nullable InetAddress address;
  private final List<ChildProcess> children = new ArrayList<>();

  RealFabric(BackendProvider provider, @Nullable InetAddress address) {
    this.provider = provider;
    this.address = address;
  }

  @Override
  public Backend newHost(String name) {
    return provider.create();
  }

  @Override
  public @Nullable InetAddress address() {
    return address;
  }

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  /** One thread cannot sleep on several devices, so it polls, and leaves the CPU to the driver. */
  @Override
  @SuppressWarnings("ThreadPriorityCheck") // A software device runs on the same cores.
  public void idle(int idleRounds) {
    if (idleRounds < ROUNDS_BEFORE_SLEEPING) {
      Thread.yield();
    } else {
      LockSupport.parkNanos(SLEEP_NANOS);
    }
  }

  @Override
  public Peer launch(Cluster cluster, Class<? extends Program> program, List<String> arguments) {
    ChildProcess child = new ChildProcess(provider.name(), address, program, arguments);
    children.add(child);
    cluster.until("a child process to start " + program.getSimpleName(), child::isReady);
    return child;
  }

  @Override
  public List<String> violations() {
    return List.of();
  }

  @Override
  public String digest() {
    return "";
  }

  @Override
  public void close() {
    children.forEach(ChildProcess::kill);
  }
}
