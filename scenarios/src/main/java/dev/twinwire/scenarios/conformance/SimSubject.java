package dev.twinwire.scenarios.conformance;

import dev.twinwire.sim.Profile;
import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Simulation;
import dev.twinwire.sim.Violation;
import dev.twinwire.spi.Backend;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The simulator. Each case has a simulation of its own, so it runs the same alone as in the suite.
 */
final class SimSubject extends Subject {
  private final Profile profile;
  private final long seed;
  private long digest;

  SimSubject(Profile profile, long seed) {
    this.profile = profile;
    this.seed = seed;
  }

  @Override
  public String backend() {
    return "sim";
  }

  @Override
  public Map<String, Object> facts() {
    Map<String, Object> facts = new LinkedHashMap<>();
    facts.put("profile", profile.name());
    facts.put("seed", seed);
    facts.put("digest", HexFormat.of().toHexDigits(digest));
    return facts;
  }

  @Override
  public Optional<Profile> profile() {
    return Optional.of(profile);
  }

  @Override
  Optional<String> column() {
    return Optional.of(profile.name().replace("-64k", ""));
  }

  @Override
  public Testbed newTestbed(String caseName) {
    return new TwoNodes(
        Simulation.builder()
            .seed(31 * seed + caseName.hashCode())
            .profile(profile)
            .realGarbageCollection(true)
            .build());
  }

  private final class TwoNodes implements Testbed {
    private final Simulation simulation;
    private final SimNode a;
    private final SimNode b;
    private boolean violationsAllowed;

    TwoNodes(Simulation simulation) {
      this.simulation = simulation;
      a = simulation.addNode("A");
      b = simulation.addNode("B");
    }

    @Override
    public Backend a() {
      return a.backend();
    }

    @Override
    public Backend b() {
      return b.backend();
    }

    @Override
    public @Nullable InetAddress address() {
      return null;
    }

    @Override
    public boolean isSimulated() {
      return true;
    }

    @Override
    public Runnable startVictim(InetSocketAddress remote) {
      SimNode victim = simulation.addNode("victim");
      Victim.connect(victim.backend().open(null), remote);
      return victim::kill;
    }

    @Override
    public SimNode simulatedB() {
      return b;
    }

    @Override
    public void allowViolations() {
      violationsAllowed = true;
    }

    @Override
    public void close() {
      List<Violation> violations = simulation.violations();
      digest = 31 * digest + simulation.digest();
      simulation.close();
      Check.that(violationsAllowed || violations.isEmpty(), "the simulator reports " + violations);
    }
  }
}
