package dev.twinwire.scenarios.exec;

import dev.twinwire.LeakException;
import dev.twinwire.core.settings.Words;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.suite.Shortage;
import dev.twinwire.sim.Simulation;
import dev.twinwire.sim.timeline.Moment;
import dev.twinwire.spi.TransportException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.SimpleFormatter;
import org.jspecify.annotations.Nullable;

/**
 * A run's record: its first failure, its digest, the probes that it hit and, if wanted, a trace.
 */
public final class Journal {
  private static final int MAX_MOMENTS = 200_000;
  private static final int SHOWN_FRAMES = 12;

  private final Thread thread = Thread.currentThread();
  private final boolean traced;
  private final List<Moment> trace = new ArrayList<>();
  private final Set<Enum<?>> probes = new HashSet<>();
  private LongSupplier clock = () -> 0;
  private @Nullable Failure failure;
  private @Nullable OutOfMemoryError shortage;
  private long digest;
  private long lastKey;
  private int step = -1;

  /** Unwinds a run that has failed. An error, so that the library does not log it and go on. */
  public static final class Stop extends Error {
    private static final long serialVersionUID = 1;

    Stop() {
      super(null, null, false, false);
    }
  }

  public Journal(boolean traced) {
    this.traced = traced;
  }

  public void useClock(LongSupplier elapsedNanos) {
    clock = elapsedNanos;
  }

  public void atStep(int index) {
    step = index;
  }

  public boolean isTraced() {
    return traced;
  }

  public long newKey() {
    return ++lastKey;
  }

  /** Adds to the trace; what is described is turned into text only if there is one. */
  public void note(String node, Moment.Sort sort, long key, Object described) {
    if (traced
        && failure == null
        && (trace.size() < MAX_MOMENTS || sort == Moment.Sort.VIOLATION)) {
      trace.add(new Moment(clock.getAsLong(), node, sort, key, described.toString()));
    }
  }

  /** Takes in the digest of a simulation that is over, and weaves its trace into this one. */
  public void merge(Simulation simulation) {
    digest(simulation.digest());
    List<Moment> moments = Moment.of(simulation);
    long until = failure == null || trace.isEmpty() ? Long.MAX_VALUE : trace.getLast().nanos();
    trace.addAll(0, moments.stream().filter(m -> m.nanos() <= until).limit(MAX_MOMENTS).toList());
    trace.sort(Comparator.comparingLong(Moment::nanos).thenComparingInt(Journal::rank));
  }

  /**
   * Within one instant the device comes first, then the script, then what that asks of the device.
   */
  private static int rank(Moment moment) {
    return switch (moment.sort()) {
      case VIOLATION -> 2;
      case POST, REGION_BEGINS, REGION_ENDS -> 1;
      default -> 0;
    };
  }

  public void digest(long value) {
    digest = Long.rotateLeft((digest ^ value) * 0x9E3779B97F4A7C15L, 29) + 1;
  }

  public void reach(Enum<?> probe) {
    probes.add(probe);
  }

  /**
   * Records a failure, unless there is one. It does not throw, since most are found in callbacks.
   *
   * @param template the message, with {@code {}} for each value; it is also the failure's kind
   */
  public void fail(Check check, String node, String template, @Nullable Object... values) {
    if (failure != null) {
      return;
    }
    String[] parts = template.split("\\{}", -1);
    StringBuilder message = new StringBuilder(parts[0]);
    for (int i = 1; i < parts.length; i++) {
      message.append(values[i - 1]).append(parts[i]);
    }
    record(check, node, template, message.toString());
  }

  /** Records a failure in somebody else's words, whose numbers do not make it another kind. */
  public void failQuoting(Check check, String node, String text) {
    record(check, node, text.replaceAll("0x\\p{XDigit}+|-?\\d+|\\b[a-e]\\b", "#"), text);
  }

  public void fail(String node, Throwable thrown) {
    if (failure == null && shortage == null) {
      shortage = Shortage.behind(thrown);
    }
    if (thrown instanceof LeakException) {
      failQuoting(Check.AUDIT, node, String.valueOf(thrown.getMessage()));
    } else if (!(thrown instanceof Stop)) {
      StackTraceElement[] frames = thrown.getStackTrace();
      String origin =
          Arrays.stream(frames)
              .filter(frame -> frame.getClassName().startsWith("dev.twinwire"))
              .findFirst()
              .map(frame -> frame.getClassName() + "." + frame.getMethodName())
              .orElse("");
      record(Check.EXCEPTION, node, thrown.getClass().getName() + origin, thrown + top(frames));
    }
  }

  /** Fails on the errors that the library logs on the run's thread. */
  void logged(LogRecord entry) {
    Throwable thrown = entry.getThrown();
    if (!Thread.currentThread().equals(thread) || thrown instanceof Scripted) {
      return;
    }
    boolean error = entry.getLevel().intValue() >= Level.SEVERE.intValue();
    if (thrown != null && (error || !(thrown instanceof TransportException))) {
      fail("", thrown);
    } else if (error) {
      failQuoting(Check.EXCEPTION, "", "logged: " + new SimpleFormatter().formatMessage(entry));
    }
  }

  static String top(StackTraceElement[] frames) {
    StringBuilder text = new StringBuilder();
    Arrays.stream(frames).limit(SHOWN_FRAMES).forEach(f -> text.append("\n    at ").append(f));
    return text.toString();
  }

  private void record(Check check, String node, String kind, String message) {
    if (failure == null) {
      note(node, Moment.Sort.VIOLATION, 0, Words.of(check) + ": " + message);
      failure = new Failure(check, kind, message, step);
    }
  }

  /** Returns the lack of memory that the failure came from, if it did. */
  @Nullable OutOfMemoryError shortage() {
    return shortage;
  }

  public boolean hasFailed() {
    return failure != null;
  }

  public void stopIfFailed() {
    if (failure != null) {
      throw new Stop();
    }
  }

  public Report report(int steps, List<Step> unreproduced) {
    Set<String> reached = new HashSet<>();
    probes.forEach(probe -> reached.add(probe.name()));
    return new Report(failure, digest, steps, reached, unreproduced, trace);
  }
}
