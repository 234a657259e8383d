package dev.twinwire.scenarios.harness;

import dev.twinwire.sim.Profile;
import dev.twinwire.sim.Simulation;
import dev.twinwire.spi.BackendProvider;
import java.net.InetAddress;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Where scenarios run. Each gets hosts of its own, so that none depends on those before it. */
public final class Venue {
  private final String backend;
  private final boolean simulated;
  private final Map<String, Object> facts;
  private final Supplier<Fabric> fabrics;

  private Venue(
      String backend, boolean simulated, Map<String, Object> facts, Supplier<Fabric> fabrics) {
    this.backend = backend;
    this.simulated = simulated;
    this.facts = facts;
    this.fabrics = fabrics;
  }

  /**
   * Returns the simulator.
   *
   * @throws IllegalArgumentException if there is no such profile
   */
  public static Venue simulated(String profile, long seed) {
    Profile device = Profile.named(profile);
    Supplier<Fabric> fabrics =
        () -> new SimulatedFabric(Simulation.builder().seed(seed).profile(device));
    Map<String, Object> facts = new LinkedHashMap<>();
    facts.put("profile", profile.toLowerCase(Locale.ROOT));
    facts.put("seed", seed);
    return new Venue("sim", true, facts, fabrics);
  }

  /** Returns a real backend, with every host on this address, or on its default if that is null. */
  public static Venue real(BackendProvider provider, @Nullable InetAddress address) {
    return new Venue(
        provider.name(), false, Map.of(), () -> new RealFabric(provider::create, address));
  }

  /** Returns the backend's name. */
  public String backend() {
    return backend;
  }

  boolean isSimulated() {
    return simulated;
  }

  Map<String, Object> facts() {
    return facts;
  }

  Fabric newFabric() {
    return fabrics.get();
  }
}
