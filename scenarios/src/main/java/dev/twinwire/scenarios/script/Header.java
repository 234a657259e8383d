package dev.twinwire.scenarios.script;

import dev.twinwire.Settings;
import dev.twinwire.core.settings.Setting;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a script says before its first step.
 *
 * @param seed decides the simulator's schedule
 * @param device the simulated device's profile
 * @param nodes the nodes' names
 * @param settings in order, so that a later one wins
 * @param modes the switches that are on
 * @param age the workers' counters start just below this power of two; with 0 they are new
 * @param dialect what its nodes are
 * @param paths those of the nodes that have not just their NIC
 */
public record Header(
    long seed,
    Profile device,
    List<String> nodes,
    List<Assignment> settings,
    Set<Mode> modes,
    int age,
    Dialect dialect,
    Map<String, Paths> paths) {
  /** The simulator's device profiles. */
  public enum Profile {
    RXE,
    STRICT,
    TINY,
    MLX5,
    BNXT,
    IRDMA,
    QEDR,
    MANA,
    RXE_64K,
    STRICT_64K,
    MLX5_64K,
    BNXT_64K,
    IRDMA_64K,
    QEDR_64K,
    MANA_64K,
    /** No simulated NIC, but the TCP backend over sockets that the seed controls. */
    TCP;

    public boolean hasLargePages() {
      return name().endsWith("_64K");
    }
  }

  /** A header line of one word. */
  public enum Mode {
    /** A step that does not apply is left out, where otherwise it is an error. */
    LENIENT,
    /** Counters start just before they wrap. */
    WRAP_COUNTERS,
    NO_ATOMICS,
    NO_SHARED_RECEIVE_QUEUES,
    NO_MEMORY_WINDOWS,
    /** The nodes speak plain protocol 1, as the first release does. */
    NO_EXTENSIONS
  }

  /** The backends of a node. With both, it prefers its NIC. */
  public enum Paths {
    NIC,
    TCP,
    BOTH
  }

  /** One setting of one node, or with a null node of all. */
  public record Assignment(@Nullable String node, Setting setting, long value) {}

  public Header {
    nodes = List.copyOf(nodes);
    settings = List.copyOf(settings);
    modes = Set.copyOf(modes);
    Map<String, Paths> kept = new HashMap<>(paths);
    kept.keySet().retainAll(nodes);
    kept.values().removeIf(Paths.NIC::equals);
    paths = Map.copyOf(kept);
  }

  /** Creates the header of a script for bare workers. */
  public Header(
      long seed,
      Profile device,
      List<String> nodes,
      List<Assignment> settings,
      Set<Mode> modes,
      int age) {
    this(seed, device, nodes, settings, modes, age, Dialect.BARE, Map.of());
  }

  public boolean isLenient() {
    return modes.contains(Mode.LENIENT);
  }

  public Settings.Builder settingsOf(String node) {
    Settings.Builder builder = Settings.builder();
    for (Assignment assignment : settings) {
      if (assignment.node() == null || assignment.node().equals(node)) {
        assignment.setting().apply(builder, assignment.value());
      }
    }
    return builder;
  }

  public Header withSeed(long value) {
    return new Header(value, device, nodes, settings, modes, age, dialect, paths);
  }

  public Header withDevice(Profile value) {
    return new Header(seed, value, nodes, settings, modes, age, dialect, paths);
  }

  /** Returns a header with these nodes, and no setting of any other. */
  public Header withNodes(List<String> value) {
    List<Assignment> kept =
        settings.stream().filter(a -> a.node() == null || value.contains(a.node())).toList();
    return new Header(seed, device, value, kept, modes, age, dialect, paths);
  }

  public Header withSettings(List<Assignment> value) {
    return new Header(seed, device, nodes, value, modes, age, dialect, paths);
  }

  public Paths pathsOf(String node) {
    return device == Profile.TCP ? Paths.TCP : paths.getOrDefault(node, Paths.NIC);
  }

  public Header withPaths(Map<String, Paths> value) {
    return new Header(seed, device, nodes, settings, modes, age, dialect, value);
  }

  public Header withAge(int value) {
    return new Header(seed, device, nodes, settings, modes, value, dialect, paths);
  }

  public Header withModes(Set<Mode> value) {
    return new Header(seed, device, nodes, settings, value, age, dialect, paths);
  }
}
