package dev.twinwire.scenarios.conformance;

import dev.twinwire.scenarios.pipe.PipeNetwork;
import dev.twinwire.sim.Profile;
import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Simulation;
import dev.twinwire.sim.Violation;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Device;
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
  /** A case may poll a device once, and expect a write of this size to have left. */
  private static final int WHOLE_WRITE_BYTES = 1024;

  /** Null for the TCP backend over pipes. */
  private final @Nullable Profile profile;

  private final long seed;
  private long digest;

  SimSubject(@Nullable Profile profile, long seed) {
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
    facts.put("profile", profileName());
    facts.put("seed", seed);
    facts.put("digest", HexFormat.of().toHexDigits(digest));
    return facts;
  }

  @Override
  public Optional<Profile> profile() {
    return Optional.ofNullable(profile);
  }

  private String profileName() {
    return profile == null ? "tcp" : profile.name();
  }

  @Override
  Optional<String> column() {
    return Optional.of(profileName().replace("-64k", ""));
  }

  @Override
  public Testbed newTestbed(String caseName) {
    return new TwoNodes(
        Simulation.builder()
            .seed(31 * seed + caseName.hashCode())
            .profile(profile == null ? Profile.rxe() : profile)
            .realGarbageCollection(true)
            .build());
  }

  private final class TwoNodes implements Testbed {
    private final Simulation simulation;
    private final SimNode a;
    private final SimNode b;
    private final @Nullable PipeNetwork pipes;
    private boolean violationsAllowed;

    TwoNodes(Simulation simulation) {
      this.simulation = simulation;
      a = simulation.addNode("A");
      b = simulation.addNode("B");
      pipes = profile == null ? new PipeNetwork(simulation, WHOLE_WRITE_BYTES) : null;
    }

    private Backend backendOf(SimNode node) {
      return pipes == null ? node.backend() : pipes.backend(node);
    }

    @Override
    public Backend a() {
      return backendOf(a);
    }

    @Override
    public Backend b() {
      return backendOf(b);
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
      Device device = backendOf(victim).open(null);
      Victim.connect(device, remote);
      if (pipes == null) {
        return victim::kill;
      }
      var _ = victim.start("victim", () -> Victim.serve(victim.backend().host(), device));
      return () -> {
        victim.kill();
        pipes.kill(victim);
      };
    }

    @Override
    public SimNode simulatedB() {
      return pipes == null ? b : Testbed.super.simulatedB();
    }

    @Override
    public void allowViolations() {
      violationsAllowed = true;
    }

    @Override
    public void close() {
      List<Violation> violations = simulation.violations();
      digest = 31 * digest + simulation.digest() + (pipes == null ? 0 : pipes.digest());
      simulation.close();
      Check.that(violationsAllowed || violations.isEmpty(), "the simulator reports " + violations);
    }
  }
}
