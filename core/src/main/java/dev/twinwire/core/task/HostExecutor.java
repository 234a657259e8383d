package dev.twinwire.core.task;

import dev.twinwire.core.util.Alarms;
import dev.twinwire.core.util.Timers;
import dev.twinwire.spi.Host;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A scheduled thread pool that takes its threads, its clock and its waits from the host. The same
 * code runs in production and on the simulator.
 */
public final class HostExecutor implements ScheduledExecutorService {
  /** A job with a delay or a period, until it ends. */
  private record Timed(Job<?> job, Timers.Timer alarm) {}

  private final Host host;
  private final Crew crew;
  private final Alarms alarms;
  private final Sleepers terminating;
  private final Sleepers racing;
  private final Map<Long, Timed> timed = new ConcurrentHashMap<>();
  private final AtomicLong serials = new AtomicLong();

  /** How many threads are in the midst of handing a task in. */
  private final AtomicInteger submitting = new AtomicInteger();

  private final Job.Owner owner = new Jobs();
  private volatile boolean shutdown;

  /** Is kept, since a thread that is about to be rejected counts as submitting for a moment. */
  private volatile boolean terminated;

  /** Runs at most this many tasks at a time; for the largest int, each has a thread of its own. */
  public HostExecutor(Host host, int threads) {
    this.host = host;
    terminating = new Sleepers(host, "the end of an executor's tasks");
    racing = new Sleepers(host, "the first result of an executor's tasks");
    crew = new Crew(host, threads, terminating::wakeAll);
    alarms = new Alarms(host, "twinwire-timer");
  }

  @Override
  public void execute(Runnable task) {
    Objects.requireNonNull(task, "task");
    admit(() -> crew.run(task));
  }

  private void admit(Runnable handIn) {
    host.onHandOver();
    submitting.incrementAndGet();
    try {
      if (shutdown) {
        throw new RejectedExecutionException("the executor, or its context, is closed");
      }
      handIn.run();
    } finally {
      submitting.decrementAndGet();
      terminating.wakeAll();
    }
  }

  @Override
  public Future<?> submit(Runnable task) {
    return schedule(task, 0, TimeUnit.NANOSECONDS);
  }

  @Override
  public <T extends @Nullable Object> Future<T> submit(Runnable task, T result) {
    return start(returning(task, result), 0, null);
  }

  @Override
  public <T extends @Nullable Object> Future<T> submit(Callable<T> task) {
    return start(task, 0, null);
  }

  @Override
  public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
    return start(withoutResult(task), unit.toNanos(delay), null);
  }

  @Override
  public <V extends @Nullable Object> ScheduledFuture<V> schedule(
      Callable<V> task, long delay, TimeUnit unit) {
    return start(task, unit.toNanos(delay), null);
  }

  @Override
  public ScheduledFuture<?> scheduleAtFixedRate(
      Runnable task, long initialDelay, long period, TimeUnit unit) {
    long nanos = periodNanos(period, unit);
    return start(withoutResult(task), unit.toNanos(initialDelay), due -> due + nanos);
  }

  @Override
  public ScheduledFuture<?> scheduleWithFixedDelay(
      Runnable task, long initialDelay, long delay, TimeUnit unit) {
    long nanos = periodNanos(delay, unit);
    return start(withoutResult(task), unit.toNanos(initialDelay), _ -> host.nanoTime() + nanos);
  }

  private static long periodNanos(long period, TimeUnit unit) {
    if (period <= 0) {
      throw new IllegalArgumentException("a period must be positive, not " + period);
    }
    return Math.min(unit.toNanos(period), Alarms.LONGEST_NANOS);
  }

  private static Callable<?> withoutResult(Runnable task) {
    return HostExecutor.<@Nullable Object>returning(task, null);
  }

  private static <T extends @Nullable Object> Callable<T> returning(Runnable task, T result) {
    Objects.requireNonNull(task, "task");
    return () -> {
      task.run();
      return result;
    };
  }

  private <V extends @Nullable Object> Job<V> start(
      Callable<V> task, long delayNanos, @Nullable LongUnaryOperator nextDue) {
    Objects.requireNonNull(task, "task");
    long due = host.nanoTime() + Math.clamp(delayNanos, 0, Alarms.LONGEST_NANOS);
    Job<V> job = new Job<>(host, owner, serials.getAndIncrement(), task, due, nextDue);
    if (delayNanos <= 0 && nextDue == null) {
      execute(job);
    } else {
      admit(() -> {
        timed.put(job.serial, new Timed(job, alarms.create(() -> crew.run(job))));
        owner.onRepeat(job);
      });
    }
    return job;
  }

  @Override
  public <T extends @Nullable Object> List<Future<T>> invokeAll(
      Collection<? extends Callable<T>> tasks) throws InterruptedException {
    return invokeAll(tasks, Host.UNLIMITED, TimeUnit.NANOSECONDS);
  }

  @Override
  public <T extends @Nullable Object> List<Future<T>> invokeAll(
      Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
      throws InterruptedException {
    List<Job<T>> jobs = new ArrayList<>();
    try {
      tasks.forEach(task -> jobs.add(start(task, 0, null)));
      racing.await(() -> jobs.stream().allMatch(Job::isDone), unit.toNanos(timeout));
      return new ArrayList<>(jobs);
    } finally {
      jobs.forEach(job -> job.cancel(true));
    }
  }

  @Override
  public <T extends @Nullable Object> T invokeAny(Collection<? extends Callable<T>> tasks)
      throws InterruptedException, ExecutionException {
    try {
      return invokeAny(tasks, Host.UNLIMITED, TimeUnit.NANOSECONDS);
    } catch (TimeoutException e) {
      throw new IllegalStateException("a wait without a limit timed out", e);
    }
  }

  @Override
  public <T extends @Nullable Object> T invokeAny(
      Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    if (tasks.isEmpty()) {
      throw new IllegalArgumentException("there is no task to invoke");
    }
    List<Job<T>> jobs = new ArrayList<>();
    try {
      tasks.forEach(task -> jobs.add(start(task, 0, null)));
      if (!racing.await(
          () -> jobs.stream().allMatch(Job::isDone) || jobs.stream().anyMatch(Job::hasSucceeded),
          unit.toNanos(timeout))) {
        throw new TimeoutException("no task has succeeded in time");
      }
      return jobs.stream().filter(Job::hasSucceeded).findFirst().orElse(jobs.getLast()).get();
    } catch (CancellationException cancelled) {
      throw new ExecutionException(cancelled);
    } finally {
      jobs.forEach(job -> job.cancel(true));
    }
  }

  /** Like the JDK's pool, it still runs the delayed tasks, and cancels the periodic ones. */
  @Override
  public void shutdown() {
    shutdown = true;
    timedJobs().stream().filter(Job::isPeriodic).forEach(job -> job.cancel(false));
    terminating.wakeAll();
  }

  /** Unlike the JDK's pool, it cancels the futures of what it returns, so that no wait is left. */
  @Override
  public List<Runnable> shutdownNow() {
    return stop(false);
  }

  /** Does {@link #shutdownNow}, but does not interrupt a task that calls it. */
  public void stop() {
    stop(true);
  }

  private List<Runnable> stop(boolean sparingCaller) {
    shutdown = true;
    List<Runnable> dropped = crew.stop(sparingCaller);
    dropped.removeIf(task -> task instanceof Job<?> job && !job.cancel(false));
    for (Job<?> job : timedJobs()) {
      if (!job.isRunning() && job.cancel(false)) {
        dropped.add(job);
      }
    }
    terminating.wakeAll();
    return dropped;
  }

  private List<Job<?>> timedJobs() {
    return timed.values().stream()
        .<Job<?>>map(Timed::job)
        .sorted(Comparator.comparingLong(job -> job.serial))
        .toList();
  }

  /** Waits for the tasks other than the caller's own. An interrupt ends it, and stays set. */
  public void awaitOthers(long timeoutNanos) {
    try {
      terminating.await(() -> crew.isIdle(false), timeoutNanos);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public boolean isShutdown() {
    return shutdown;
  }

  @Override
  public boolean isTerminated() {
    if (shutdown && submitting.get() == 0 && timed.isEmpty() && crew.isIdle(true)) {
      terminated = true;
    }
    return terminated;
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
    return terminating.await(this::isTerminated, unit.toNanos(timeout));
  }

  /** The inherited one waits a day at a time, which a simulator would not take for a hang. */
  @Override
  public void close() {
    shutdown();
    boolean interrupted = false;
    while (!isTerminated()) {
      try {
        terminating.await(this::isTerminated, Host.UNLIMITED);
      } catch (InterruptedException e) {
        interrupted = true;
        stop(false);
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private final class Jobs implements Job.Owner {
    @Override
    public void onRepeat(Job<?> job) {
      Timed entry = timed.get(job.serial);
      if (entry == null) {
        return;
      }
      alarms.set(entry.alarm, job.dueNanos());
      // A cancel or a shutdown may have passed it by just now.
      if (job.isDone()) {
        alarms.clear(entry.alarm);
      } else if (crew.isStopped() || (shutdown && job.isPeriodic())) {
        job.cancel(false);
      }
    }

    @Override
    public void onEnd(Job<?> job) {
      Timed entry = timed.remove(job.serial);
      racing.wakeAll();
      terminating.wakeAll();
      if (entry != null && job.isCancelled()) {
        alarms.clear(entry.alarm);
      }
    }
  }
}
