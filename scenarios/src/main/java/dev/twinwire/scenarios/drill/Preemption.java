package dev.twinwire.scenarios.drill;

import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.sim.Simulation;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Decides where the threads of one drill lose their turn, and for how long. A place is the less
 * likely the more often it has been passed, so the rare paths, such as a close, get the most.
 */
public final class Preemption {
  private static final int LONGEST_NANOS = 400_000;

  /** So that a thread which spins for another lets it run in the end. */
  private static final int LONGEST_ODDS = 400;

  private static final Set<String> WAITER_METHODS = Set.of("describe", "hasDeadline");
  private static final int WAITER_FRAMES = 12;

  private final Simulation simulation;
  private final Dice dice;
  private final int odds;
  private final Map<Integer, Integer> passes = new HashMap<>();
  private final Set<Thread> threads = new HashSet<>();
  private boolean over;

  Preemption(Simulation simulation, Dice dice) {
    this.simulation = simulation;
    this.dice = dice;
    odds = (int) dice.of(2, 4, 12, 40);
  }

  /** Is called by the code of a {@link PreemptingLoader}, with a number for each place. */
  public static void point(int site) {
    Rig rig = Rig.current();
    if (rig != null) {
      rig.preemption.pass(site);
    }
  }

  /** Returns whether every thread but the caller that has run the library's code has ended. */
  boolean haveThreadsEnded() {
    return threads.stream()
        .allMatch(thread -> !thread.isAlive() || thread.equals(Thread.currentThread()));
  }

  void end() {
    over = true;
  }

  private void pass(int site) {
    if (over) {
      return;
    }
    threads.add(Thread.currentThread());
    int earlier = passes.merge(site, 1, Integer::sum) - 1;
    if (dice.oneIn(Math.min(odds + 2 * earlier, LONGEST_ODDS)) && !isInsideSimulator()) {
      simulation.advance(Duration.ofNanos(LONGEST_NANOS >> dice.below(9)));
    }
  }

  /** The simulator asks a sleeper what it waits for, and nothing may wait meanwhile. */
  private static boolean isInsideSimulator() {
    return StackWalker.getInstance()
        .walk(frames ->
            frames
                .limit(WAITER_FRAMES)
                .anyMatch(frame -> WAITER_METHODS.contains(frame.getMethodName())));
  }
}
