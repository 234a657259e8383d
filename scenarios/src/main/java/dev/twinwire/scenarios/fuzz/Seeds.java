package dev.twinwire.scenarios.fuzz;

import dev.twinwire.core.settings.Words;
import dev.twinwire.scenarios.exec.Target;
import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.script.Dialect;
import dev.twinwire.scenarios.script.Header;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.ScriptParser;
import dev.twinwire.scenarios.shared.SharedScripts;
import dev.twinwire.scenarios.store.StoreScripts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Gives each seed its kind of script. The kinds take turns, so that a short campaign has them all.
 *
 * <p>Large scripts, drills and TCP trials take their seeds first. The percentages in {@code KINDS}
 * divide the remaining seeds. Drills run only if no profile is given. A real backend gets only the
 * long mixes of {@link Generator}.
 */
public final class Seeds {
  /** A campaign of this many seeds has each kind of large script. */
  public static final int WHOLE_ROUND = 6000;

  private static final int LARGE_EVERY = WHOLE_ROUND / Bulk.Kind.values().length;

  /** Of the scripts for bare workers, one in this many runs on the TCP backend. */
  private static final int TCP_EVERY = 5;

  /** Of the others, one in this many has workers with two paths. */
  private static final int MIXED_EVERY = 6;

  /** One seed in this many is a trial of the TCP backend alone. It shares no factor with 100. */
  private static final int TRIAL_EVERY = 9;

  /** One seed in this many is a drill. It shares no factor with 100, nor with the above. */
  private static final int DRILL_EVERY = 11;

  /** Of the rest, one in this many is a drill of streams. It shares no factor with any of those. */
  private static final int STREAM_DRILL_EVERY = 13;

  private interface Source {
    Script script(long seed, Target target);
  }

  /**
   * A kind of script.
   *
   * @param percent its share of the seeds
   */
  private record Kind(int percent, boolean isBare, Source source) {}

  private static final List<Kind> KINDS =
      List.of(
          new Kind(20, true, Generator::generate),
          new Kind(36, true, Interruptions::generate),
          new Kind(6, true, Crowds::generate),
          new Kind(12, true, Generator::motif),
          new Kind(15, false, SharedScripts::generate),
          new Kind(6, false, StoreScripts::generate),
          new Kind(3, true, Loads::generate),
          new Kind(1, true, Generator::withDefaults),
          new Kind(1, true, Bulk::medium));

  private static final List<Kind> TURNS = turns();

  private Seeds() {}

  public static Script script(long seed, Target target) {
    if (!target.isSimulated()) {
      return Generator.generate(seed, target);
    }
    if (Math.floorMod(seed, LARGE_EVERY) == 0) {
      Bulk.Kind[] kinds = Bulk.Kind.values();
      return Bulk.large(seed, target, kinds[Math.floorMod(seed / LARGE_EVERY, kinds.length)]);
    }
    if (target.device() == null && Math.floorMod(seed, DRILL_EVERY) == DRILL_EVERY - 1) {
      return seeded(Dialect.DRILL, Math.floorDiv(seed, DRILL_EVERY));
    }
    boolean mayBeTcp = target.device() == null || target.device() == Header.Profile.TCP;
    if (mayBeTcp && Math.floorMod(seed, TRIAL_EVERY) == TRIAL_EVERY - 1) {
      return seeded(Dialect.TCP_TRIAL, Math.floorDiv(seed, TRIAL_EVERY));
    }
    if (target.device() == null && Math.floorMod(seed, STREAM_DRILL_EVERY) == 0) {
      return seeded(Dialect.STREAM_DRILL, Math.floorDiv(seed, STREAM_DRILL_EVERY));
    }
    Kind kind = TURNS.get(Math.floorMod(seed, TURNS.size()));
    if (!kind.isBare && !Dialects.hasThreads(target)) {
      return Interruptions.generate(seed, target);
    }
    Dice dice = new Dice(-seed);
    boolean varies = kind.isBare && target.device() == null;
    if (varies && dice.oneIn(TCP_EVERY)) {
      return kind.source.script(seed, Target.piped());
    }
    Script script = kind.source.script(seed, target);
    // An expectation was written for one path.
    boolean mixes =
        varies
            && dice.oneIn(MIXED_EVERY)
            && script.steps().stream().noneMatch(step -> step.verb().isExpectation());
    return mixes ? MixedPaths.mix(script, dice) : script;
  }

  private static Script seeded(Dialect dialect, long seed) {
    return ScriptParser.parse(
        "twinwire-script " + Script.FORMAT + "\n" + Words.of(dialect) + "\nseed " + seed);
  }

  /** Spreads each kind evenly over a hundred seeds. */
  private static List<Kind> turns() {
    record Turn(double at, Kind kind) {}
    List<Turn> turns = new ArrayList<>();
    for (Kind kind : KINDS) {
      for (int i = 0; i < kind.percent; i++) {
        turns.add(new Turn((i + 0.5) / kind.percent, kind));
      }
    }
    return turns.stream().sorted(Comparator.comparingDouble(Turn::at)).map(Turn::kind).toList();
  }
}
