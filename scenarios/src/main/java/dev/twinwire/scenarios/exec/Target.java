package dev.twinwire.scenarios.exec;

import dev.twinwire.scenarios.harness.Fabric;
import dev.twinwire.scenarios.harness.RealFabric;
import dev.twinwire.scenarios.harness.SimulatedFabric;
import dev.twinwire.scenarios.script.Header;
import dev.twinwire.scenarios.script.Verb;
import dev.twinwire.sim.Profile;
import dev.twinwire.sim.Simulation;
import dev.twinwire.spi.Backend;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/** What scripts run on: the simulator, or a real backend with every node in this process. */
public final class Target {
  /** With wrapping counters, the clock wraps this long into the run. */
  private static final long WRAP_NANOS = 500_000;

  private final @Nullable Backend backend;
  private final @Nullable InetAddress address;

  private Target(@Nullable Backend backend, @Nullable InetAddress address) {
    this.backend = backend;
    this.address = address;
  }

  public static Target simulator() {
    return new Target(null, null);
  }

  /** Returns a target on the device with this local address, or with null the default one. */
  public static Target real(Backend backend, @Nullable InetAddress address) {
    return new Target(backend, address);
  }

  public boolean isSimulated() {
    return backend == null;
  }

  /** Returns whether steps with this verb can be carried out here. */
  public boolean reproduces(Verb verb) {
    return switch (verb) {
      case STALL, DELAY, PARTITION, KILL, POWER_OFF, LOSE_CONNECTION_EVENT, REJECT_CONNECTION ->
          isSimulated();
      default -> true;
    };
  }

  Fabric open(Header header, boolean traced) {
    if (backend != null) {
      return new RealFabric(() -> backend, address);
    }
    boolean wraps = header.modes().contains(Header.Mode.WRAP_COUNTERS);
    return new SimulatedFabric(
        Simulation.builder()
            .seed(header.seed())
            .profile(Profile.named(header.device().name()))
            .singleThreaded(true)
            .trace(traced)
            .clockOrigin(wraps ? Long.MAX_VALUE - WRAP_NANOS : 0));
  }
}
