package dev.twinwire.properties.run;

import dev.twinwire.scenarios.conformance.Subject;
import dev.twinwire.sim.Profile;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One run of one property: what it runs on, and what its tries have reached. Single-threaded. */
public final class Run {
  private static final ScopedValue<Run> CURRENT = ScopedValue.newInstance();

  /**
   * How long shrinking may take. jqwik's own bound leaves a try running on another thread, and on
   * the device that the next property needs.
   */
  private static final Duration SHRINKING = Duration.ofSeconds(45);

  private final Subject subject;
  private final long seed;
  private final OptionalInt tries;
  private final SortedMap<String, Long> reached = new TreeMap<>();
  private int passed;
  private @Nullable Instant firstFailure;

  /** Without a number of tries, the property's own applies. */
  public Run(Subject subject, long seed, OptionalInt tries) {
    this.subject = subject;
    this.seed = seed;
    this.tries = tries;
  }

  /** Returns the run under way. Started from an IDE, a property runs seed 1 on the simulator. */
  public static Run current() {
    return CURRENT.isBound()
        ? CURRENT.get()
        : new Run(Subject.simulated(Profile.rxe(), 1), 1, OptionalInt.empty());
  }

  /** Makes this the run of the properties that the action starts on this thread. */
  public void around(Runnable action) {
    ScopedValue.where(CURRENT, this).run(action);
  }

  /** Returns the backend and device. */
  public Subject subject() {
    return subject;
  }

  /** Counts a situation that a try has reached, so that a pass shows what it is worth. */
  public void reach(String situation) {
    reach(situation, 1);
  }

  /** Counts a situation several times. */
  public void reach(String situation, long times) {
    if (times > 0) {
      reached.merge(situation, times, Long::sum);
    }
  }

  /** Returns how many tries passed, and then a line for each situation. */
  public String describe() {
    return reached.entrySet().stream()
        .map(each -> String.format(Locale.ROOT, "\n%7d %s", each.getValue(), each.getKey()))
        .collect(Collectors.joining("", passed + (passed == 1 ? " try" : " tries"), ""));
  }

  void passed(int count) {
    passed = count;
  }

  void failed() {
    firstFailure = firstFailure == null ? Instant.now() : firstFailure;
  }

  boolean mayShrink() {
    return firstFailure == null || Instant.now().isBefore(firstFailure.plus(SHRINKING));
  }

  long seed() {
    return seed;
  }

  OptionalInt tries() {
    return tries;
  }
}
