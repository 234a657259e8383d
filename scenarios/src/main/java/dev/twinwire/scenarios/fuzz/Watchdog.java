package dev.twinwire.scenarios.fuzz;

import dev.twinwire.core.settings.Quantity;
import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.exec.Failure;
import dev.twinwire.scenarios.exec.Report;
import dev.twinwire.scenarios.exec.Target;
import dev.twinwire.scenarios.script.Script;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Runs work on a thread of its own, and gives that thread up if one script takes too long: a loop
 * inside the library never comes back to a checker.
 */
public final class Watchdog {
  static final String KIND = "stuck";

  private static final long LOOK_MILLIS = 100;
  private static final int SHOWN_FRAMES = 12;

  private final Target target;
  private final long patienceNanos;
  private volatile @Nullable Watched watched;

  private record Watched(Script script, long sinceNanos) {}

  /** A script did not return. */
  public static final class Stuck extends Exception {
    private static final long serialVersionUID = 1;

    private final transient Script script;

    Stuck(Script script, String message) {
      super(message);
      this.script = script;
    }

    public Script script() {
      return script;
    }

    /** Returns a report that holds nothing but this failure. */
    public Report report() {
      Failure failure =
          new Failure(Check.HANG, KIND, String.valueOf(getMessage()), script.steps().size());
      return new Report(failure, 0, 0, Set.of(), List.of(), List.of());
    }
  }

  /** Creates a watchdog that allows each script this much real time. */
  public Watchdog(Target target, Duration patience) {
    this.target = target;
    this.patienceNanos = patience.toNanos();
  }

  /** Runs a script under watch. For the work that {@link #watch} runs. */
  public Report run(Script script, boolean traced) {
    watched = new Watched(script, System.nanoTime());
    try {
      return Dialects.run(script, target, traced);
    } finally {
      watched = null;
    }
  }

  /** Does work that calls {@link #run}, and returns its result or throws what it threw. */
  public <T> T watch(Supplier<T> work) throws Stuck, InterruptedException {
    FutureTask<T> task = new FutureTask<>(work::get);
    Thread thread = Thread.ofPlatform().name("twinwire-script").daemon().start(task);
    while (true) {
      try {
        return task.get(LOOK_MILLIS, TimeUnit.MILLISECONDS);
      } catch (ExecutionException e) {
        throw e.getCause() instanceof RuntimeException cause
            ? cause
            : new IllegalStateException(e.getCause());
      } catch (TimeoutException _) {
        Watched now = watched;
        if (now != null && System.nanoTime() - now.sinceNanos() > patienceNanos) {
          throw new Stuck(now.script(), whereIs(thread));
        }
      }
    }
  }

  private String whereIs(Thread thread) {
    return "the run has taken more than "
        + Quantity.TIME.format(patienceNanos)
        + " of real time"
        + Arrays.stream(thread.getStackTrace())
            .limit(SHOWN_FRAMES)
            .map(frame -> "\n    at " + frame)
            .collect(Collectors.joining());
  }
}
