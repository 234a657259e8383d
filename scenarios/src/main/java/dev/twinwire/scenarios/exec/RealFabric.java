package dev.twinwire.scenarios.exec;

import dev.twinwire.spi.Backend;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/** A real backend, which every node opens for itself, in real time. */
final class RealFabric implements Fabric {
  private static final long QUIET_NANOS = 1_000_000;

  private final Backend backend;
  private final @Nullable InetAddress address;
  private final long originNanos;

  RealFabric(Backend backend, @Nullable InetAddress address) {
    this.backend = backend;
    this.address = address;
    this.originNanos = backend.host().nanoTime();
  }

  @Override
  public Backend start(String node) {
    return backend;
  }

  @Override
  public @Nullable InetAddress address() {
    return address;
  }

  @Override
  public @Nullable SimulatedFabric simulator() {
    return null;
  }

  @Override
  public long elapsedNanos() {
    return backend.host().nanoTime() - originNanos;
  }

  @Override
  public void advance(long nanos) {
    backend.host().park(nanos, () -> "the script's next move");
  }

  @Override
  public long quietNanos() {
    return QUIET_NANOS;
  }

  @Override
  @SuppressWarnings("MustBeClosedChecker") // The pages own the arena.
  public Pages map(String node, long bytes, boolean automatic) {
    Arena arena = automatic ? Arena.ofAuto() : Arena.ofConfined();
    return new Pages(
        arena.allocate(bytes, Long.BYTES),
        () -> {
          if (!automatic) {
            arena.close();
          }
          return true;
        });
  }

  @Override
  public void close() {}
}
