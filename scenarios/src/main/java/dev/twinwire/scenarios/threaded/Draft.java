package dev.twinwire.scenarios.threaded;

import dev.twinwire.core.settings.Setting;
import dev.twinwire.core.settings.Words;
import dev.twinwire.scenarios.exec.Target;
import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.script.Dialect;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Header;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A script that is being generated: its dice, its header and its steps so far. */
public final class Draft {
  private static final List<Header.Profile> DEVICES =
      Stream.of(Header.Profile.values()).filter(each -> each != Header.Profile.TCP).toList();

  public final Dice dice;
  public final Header.Profile device;

  private final long seed;
  private final List<Header.Assignment> settings = new ArrayList<>();
  private final List<Step> steps = new ArrayList<>();

  /** Draws a device, unless the target names a simulated NIC. */
  public Draft(long seed, Target target) {
    this.seed = seed;
    dice = new Dice(seed);
    Header.Profile drawn = dice.of(dice.oneIn(2) ? DEVICES.subList(0, 2) : DEVICES);
    Header.Profile given = target.device();
    device = given != null && DEVICES.contains(given) ? given : drawn;
  }

  /** Gives a setting one of these values on every node, and returns it. */
  public long set(Setting setting, long... values) {
    long value = dice.of(values);
    settings.add(new Header.Assignment(null, setting, value));
    return value;
  }

  public int size() {
    return steps.size();
  }

  public void add(Step.Builder step) {
    steps.add(step.build());
  }

  /** Adds a step under a new name, and returns that. */
  public String name(Step.Builder step) {
    String name = Words.of(step.verb()).substring(0, 1) + (steps.size() + 1);
    add(step.with(Field.AS, name));
    return name;
  }

  public void repeat(long times, Step.Builder step) {
    add(Step.of(Verb.REPEAT).with(Field.COUNT, times));
    add(step);
    add(Step.of(Verb.END));
  }

  /** Sets a flag one time in so many. */
  public Step.Builder maybe(int times, Step.Builder step, Field flag) {
    return dice.oneIn(times) ? step.with(flag) : step;
  }

  public Script script(Dialect dialect, List<String> nodes) {
    Set<Header.Mode> modes = EnumSet.of(Header.Mode.LENIENT);
    for (Header.Mode mode :
        List.of(
            Header.Mode.WRAP_COUNTERS,
            Header.Mode.NO_MEMORY_WINDOWS,
            Header.Mode.NO_SHARED_RECEIVE_QUEUES)) {
      if (dice.oneIn(5)) {
        modes.add(mode);
      }
    }
    return new Script(
        new Header(seed, device, nodes, settings, modes, 0, dialect, Map.of()), steps);
  }
}
