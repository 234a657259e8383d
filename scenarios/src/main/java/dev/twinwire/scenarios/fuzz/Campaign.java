package dev.twinwire.scenarios.fuzz;

import dev.twinwire.scenarios.exec.Failure;
import dev.twinwire.scenarios.exec.Report;
import dev.twinwire.scenarios.script.Script;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Runs a plan's scripts, and shrinks the first failure of each kind. */
public final class Campaign {
  /** One run in this many is repeated, to check that it is deterministic. */
  private static final int REPEAT_EVERY = 32;

  private static final Duration SIMULATED_PATIENCE = Duration.ofSeconds(30);
  private static final Duration REAL_PATIENCE = Duration.ofMinutes(3);
  private static final long PROGRESS_MILLIS = 250;

  /**
   * The sums over the runs so far.
   *
   * @param steps those that were carried out, not those that did not apply
   * @param time spent on running, not on shrinking
   * @param unreached the probes that no run has hit
   */
  public record Totals(
      long runs, long steps, long failures, Duration time, long digest, List<String> unreached) {}

  /**
   * A run that failed in one way: the first, unless a later one shrank further.
   *
   * @param run its number in the plan
   * @param original its script
   * @param shrunk the smallest script found that fails in the same way
   * @param failure how that one fails
   */
  public record Finding(long run, Script original, Script shrunk, Failure failure) {}

  /** What a whole campaign showed. */
  public record Summary(Totals totals, List<Finding> findings) {}

  private final Plan plan;
  private final Tally tally;
  private final AtomicLong positions = new AtomicLong();
  private final long startNanos = System.nanoTime();
  private volatile boolean stopped;

  private Campaign(Plan plan) {
    this.plan = plan;
    this.tally = new Tally(Dialects.probes(plan.target()), plan.mostFindings());
  }

  /**
   * Runs a campaign.
   *
   * @param progress is given the totals a few times a second, on the calling thread
   */
  public static Summary run(Plan plan, Consumer<Totals> progress) throws InterruptedException {
    Campaign campaign = new Campaign(plan);
    try (ExecutorService jobs = Executors.newFixedThreadPool(plan.jobs())) {
      List<Future<?>> running = new ArrayList<>();
      for (int i = 0; i < plan.jobs(); i++) {
        running.add(jobs.submit(campaign::job));
      }
      for (Future<?> job : running) {
        campaign.await(job, progress);
      }
      Totals totals = campaign.totals();
      List<Future<Finding>> shrinking =
          campaign.tally.firstFailures().stream()
              .map(entry -> jobs.submit(() -> Reduction.of(plan, campaign.newWatchdog(), entry)))
              .toList();
      List<Finding> findings = new ArrayList<>();
      for (Future<Finding> finding : shrinking) {
        findings.add(campaign.await(finding, _ -> {}));
      }
      return new Summary(totals, findings);
    }
  }

  private <T> T await(Future<T> job, Consumer<Totals> progress) throws InterruptedException {
    while (true) {
      try {
        return job.get(PROGRESS_MILLIS, TimeUnit.MILLISECONDS);
      } catch (TimeoutException _) {
        progress.accept(totals());
      } catch (ExecutionException e) {
        stopped = true;
        throw e.getCause() instanceof RuntimeException cause
            ? cause
            : new IllegalStateException(e.getCause());
      }
    }
  }

  private Totals totals() {
    return tally.totals(Duration.ofNanos(System.nanoTime() - startNanos));
  }

  private Watchdog newWatchdog() {
    return new Watchdog(
        plan.target(), plan.target().isSimulated() ? SIMULATED_PATIENCE : REAL_PATIENCE);
  }

  /** Returns how many runs it made. */
  private long job() throws InterruptedException {
    Watchdog watchdog = newWatchdog();
    AtomicLong position = new AtomicLong();
    try {
      return watchdog.watch(() -> runAll(watchdog, position));
    } catch (Watchdog.Stuck e) {
      stopped = true;
      Report nothing = e.report();
      tally.add(
          position.get(),
          new Tally.Entry(runAt(position.get()), nothing, nothing.failure(), e.script()));
      return 0;
    }
  }

  private long runAll(Watchdog watchdog, AtomicLong position) {
    long made = 0;
    while (!stopped && !tally.isFull() && !isOutOfTime()) {
      position.set(positions.getAndIncrement());
      long run = runAt(position.get());
      if (run >= plan.runs()) {
        break;
      }
      Script script = plan.scripts().apply(run);
      Report report = watchdog.run(script, false);
      Failure failure = report.failure();
      if (failure == null && plan.target().isSimulated() && position.get() % REPEAT_EVERY == 0) {
        failure =
            Determinism.compare(
                script, report, watchdog.run(script, false), () -> watchdog.run(script, true));
      }
      tally.add(position.get(), new Tally.Entry(run, report, failure, script));
      made++;
    }
    return made;
  }

  private long runAt(long position) {
    return plan.shard() - 1 + position * plan.shards();
  }

  private boolean isOutOfTime() {
    return plan.time() != null && System.nanoTime() - startNanos > plan.time().toNanos();
  }
}
