package dev.twinwire.scenarios.drill;

import java.util.function.ToLongBiFunction;

/**
 * The way into the copy that a {@link PreemptingLoader} makes, and so of the JDK's types alone. It
 * runs the named race with a seed, and returns its digest or throws what went wrong.
 */
public final class Races implements ToLongBiFunction<String, Long> {
  /** Is called by reflection. */
  public Races() {}

  @Override
  public long applyAsLong(String name, Long seed) {
    try (Rig rig = new Rig(seed)) {
      rig.run(() -> race(name, rig).run());
      return rig.simulation.digest();
    }
  }

  private static Rig.Task race(String name, Rig rig) {
    return switch (name) {
      case "traffic" -> new TrafficRace(rig)::calm;
      case "traffic-and-close" -> new TrafficRace(rig)::closing;
      case "executor" -> new ExecutorRace(rig)::run;
      case "stages" -> new CallbackRaces(rig)::stages;
      case "last-requests" -> new CallbackRaces(rig)::lastRequests;
      case "deputy" -> new CallbackRaces(rig)::deputy;
      case "context" -> new OwnerRaces(rig)::context;
      case "bare-worker" -> new OwnerRaces(rig)::bareWorker;
      case "memory-server" -> new ServerRace(rig)::run;
      case "stream-views" -> () -> new StreamViews(rig).run();
      case "hand-over" -> new HandOverRace(rig)::run;
      case "shortage" -> new Shortages(rig)::run;
      case "arguments" -> new Arguments(rig)::run;
      case "settings" -> () -> SettingRanges.check(rig.dice);
      default -> throw new IllegalArgumentException("there is no race " + name);
    };
  }
}
