package dev.twinwire.scenarios.drill;

import static dev.twinwire.scenarios.drill.Rig.MILLISECOND;
import static dev.twinwire.scenarios.drill.Rig.PROMPTLY;
import static dev.twinwire.scenarios.drill.Rig.SECOND;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.twinwire.Twinwire;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.spi.Host;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeoutException;

/** Threads give a context's executor tasks, and cancel them, while another may shut it down. */
final class ExecutorRace {
  private final Rig rig;
  private final Dice dice;
  private final Twinwire context;
  private final int threads;
  private final ScheduledExecutorService executor;

  /** The tasks that were taken without a future, and so must run or be handed back. */
  private final List<Chore> owed = new ArrayList<>();

  private final List<Future<?>> futures = new ArrayList<>();
  private int running;
  private boolean shuttingDown;
  private boolean stopping;
  private boolean dropsSilently;

  /** A task that notes when it starts, and checks what it may find then. */
  private final class Chore implements Runnable {
    final List<Long> starts = new ArrayList<>();
    final long nanos;
    boolean mayBeInterrupted;
    boolean interrupted;
    boolean dropped;

    Chore(long nanos) {
      this.nanos = nanos;
    }

    @Override
    public void run() {
      long end = rig.now() + nanos;
      starts.add(rig.now());
      rig.guard(() -> Check.atMost(threads, ++running, "tasks at a time"));
      while (rig.now() < end && !Thread.currentThread().isInterrupted()) {
        context.host().park(end - rig.now(), () -> "the end of a chore");
      }
      running--;
      interrupted |= Thread.currentThread().isInterrupted();
      rig.guard(() ->
          Check.that(
              !interrupted || mayBeInterrupted || stopping, "no task gets another's interrupt"));
    }
  }

  ExecutorRace(Rig rig) {
    this.rig = rig;
    dice = rig.dice;
    context = rig.context(settings -> settings);
    threads = (int) dice.of(1, 1, 2, 3);
    executor = context.newScheduledExecutor(threads);
  }

  void run() throws Exception {
    if (dice.oneIn(4)) {
      alone();
    }
    boolean early = dice.oneIn(2);
    rig.together(this::moves, this::moves, early ? this::shutDown : this::moves);
    if (!early) {
      Check.that(
          !executor.isShutdown() && !executor.awaitTermination(0, NANOSECONDS),
          "an idle executor lives");
      shutDown();
    }
    Check.that(
        futures.stream().allMatch(Future::isDone), "every future is done after the termination");
    for (Chore chore : owed) {
      Check.that(
          chore.starts.size() + (chore.dropped ? 1 : 0) == 1
              || (chore.starts.isEmpty() && dropsSilently),
          "a task runs once or is handed back");
    }
    Check.throwing(
        RejectedExecutionException.class, "a late task", () -> executor.execute(() -> {}));
  }

  private void shutDown() throws Exception {
    rig.dawdle();
    shuttingDown = true;
    int how = dice.below(4);
    stopping = how >= 2;
    long start = rig.now();
    switch (how) {
      case 0 -> executor.shutdown();
      case 1 -> executor.close();
      case 2 ->
          executor.shutdownNow().stream()
              .filter(Chore.class::isInstance)
              .forEach(task -> ((Chore) task).dropped = true);
      default -> {
        context.close();
        dropsSilently = true;
      }
    }
    Check.that(executor.isShutdown() && (how != 1 || executor.isTerminated()), "it has shut down");
    Check.that(
        executor.awaitTermination(10 * SECOND, NANOSECONDS) && running == 0, "it terminates");
    Check.atMost(2 * PROMPTLY, rig.now() - start, "nanoseconds until the termination");
    for (int i = 0; i < 10; i++) {
      rig.sleep(50_000);
      Check.that(executor.isTerminated(), "it stays terminated while it rejects tasks");
    }
  }

  private void moves() throws Exception {
    List<Rig.Task> all =
        List.of(
            this::execute,
            this::schedule,
            this::schedule,
            this::cancel,
            this::repeat,
            this::invoke);
    for (long left = dice.between(1, 5); left > 0; left--) {
      try {
        rig.within(PROMPTLY, "a move", dice.of(all));
      } catch (RejectedExecutionException e) {
        Check.that(shuttingDown, "no task is rejected before a shutdown");
      } catch (CancellationException e) {
        Check.that(stopping, "no task is cancelled before a stop");
      }
    }
  }

  private Chore brief() {
    return new Chore(dice.magnitude(500) * 1000);
  }

  private <T extends Future<?>> T track(T future) {
    futures.add(future);
    return future;
  }

  private void execute() throws Exception {
    Chore first = brief();
    Chore second = brief();
    executor.execute(first);
    owed.add(first);
    Check.equal("result", track(executor.submit(second, "result")).get(), "a task's result");
    Check.that(
        threads > 1 || stopping || first.starts.size() == 1, "one thread runs tasks in order");
  }

  private void schedule() throws Exception {
    Chore chore = brief();
    long delay = dice.of(-1, 0, 1, dice.magnitude(3000) * 1000, dice.magnitude(3000) * 1000);
    long due = rig.now() + delay;
    RuntimeException failure = new IllegalStateException("the drill says to fail");
    Callable<String> throwing =
        () -> {
          chore.run();
          throw failure;
        };
    boolean fails = dice.oneIn(4);
    ScheduledFuture<?> future =
        track(
            fails
                ? executor.schedule(throwing, delay, NANOSECONDS)
                : executor.schedule(chore, delay, NANOSECONDS));
    Check.atMost(Math.max(0, delay), future.getDelay(NANOSECONDS), "the delay that is left");
    try {
      future.get();
      Check.that(!fails, "a task's failure is its future's");
    } catch (ExecutionException e) {
      Check.equal(failure, e.getCause(), "the cause in a future");
    }
    Check.that(
        chore.starts.size() == 1 && chore.starts.getFirst() >= due,
        "a task runs once, and not early");
    Check.that(!future.cancel(true) && !future.isCancelled(), "a task that has run stays so");
  }

  /** A task that would hold everything up is cancelled, before or after its start. */
  private void cancel() throws Exception {
    Chore endless = new Chore(100 * SECOND);
    endless.mayBeInterrupted = true;
    Future<?> future =
        track(executor.schedule(endless, dice.of(0, 0, 200_000, Long.MAX_VALUE), NANOSECONDS));
    long patience = dice.magnitude(2000) * 1000;
    long start = rig.now();
    try {
      future.get(patience, NANOSECONDS);
      Check.that(stopping, "an endless task has no result");
    } catch (TimeoutException _) {
      Check.atLeast(patience, rig.now() - start, "nanoseconds until a wait times out");
    }
    List<Boolean> verdicts = new ArrayList<>();
    rig.together(() -> verdicts.add(future.cancel(true)), () -> verdicts.add(future.cancel(true)));
    Check.that(
        stopping || (verdicts.contains(true) && verdicts.contains(false) && future.isCancelled()),
        "one of two cancels succeeds");
  }

  private void repeat() throws Exception {
    Chore chore = brief();
    long period = dice.between(1, 3) * MILLISECOND;
    boolean byRate = dice.oneIn(2);
    long first = rig.now();
    Future<?> future =
        track(
            byRate
                ? executor.scheduleAtFixedRate(chore, 0, period, NANOSECONDS)
                : executor.scheduleWithFixedDelay(chore, 0, period, NANOSECONDS));
    rig.until(
        "a periodic task",
        () -> chore.starts.size() >= 3 || (shuttingDown && future.isCancelled()));
    if (!shuttingDown && dice.oneIn(2)) {
      future.cancel(false);
    }
    for (int i = 1; i < chore.starts.size(); i++) {
      long earliest =
          byRate
              ? first + i * period
              : chore.starts.get(i - 1) + period + (stopping ? 0 : chore.nanos);
      Check.atLeast(earliest, chore.starts.get(i), "the start of a periodic task");
    }
  }

  private void invoke() throws Exception {
    Chore slow = new Chore(100 * SECOND);
    slow.mayBeInterrupted = true;
    Callable<String> quick = () -> "quick";
    Callable<String> failing =
        () -> {
          throw new IllegalStateException("the drill says to fail");
        };
    Callable<String> endless = Executors.callable(slow, "slow");
    if (dice.oneIn(2)) {
      try {
        String any = executor.invokeAny(List.of(failing, quick, endless));
        Check.that(any.equals("quick") || stopping, "invokeAny gives the first result");
      } catch (ExecutionException e) {
        Check.that(stopping, "invokeAny passes over a failure");
      }
      return;
    }
    Check.equal(
        "quick",
        executor.invokeAll(List.of(failing, quick)).getLast().get(),
        "the result of invokeAll");
    Future<String> late = executor.invokeAll(List.of(endless), MILLISECOND, NANOSECONDS).getFirst();
    Check.that(late.isCancelled() || stopping, "invokeAll cancels what is late");
  }

  /** With no other task in the way, times are exact to within the preemptions. */
  private void alone() throws Exception {
    Future<?> distant = track(executor.schedule(() -> {}, Host.UNLIMITED, NANOSECONDS));
    Chore chore = new Chore(SECOND);
    boolean byRate = dice.oneIn(2);
    long start = rig.now();
    Future<?> future =
        byRate
            ? executor.scheduleAtFixedRate(chore, SECOND, 2 * SECOND, NANOSECONDS)
            : executor.scheduleWithFixedDelay(chore, SECOND, 2 * SECOND, NANOSECONDS);
    rig.sleep(7 * SECOND + SECOND / 2);
    future.cancel(false);
    rig.sleep(4 * SECOND);
    Check.equal(
        byRate ? List.of(1L, 3L, 5L, 7L) : List.of(1L, 4L, 7L),
        chore.starts.stream().map(at -> (at - start) / SECOND).toList(),
        "the seconds at which a periodic task starts");
    Check.that(distant.cancel(false), "the longest delay does not pass");
    List<Thread> own = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      context
          .executor()
          .execute(() -> {
            own.add(Thread.currentThread());
            rig.guard(() -> rig.until("a task's neighbour", () -> own.size() == 2));
          });
    }
    rig.until("two tasks side by side", () -> own.size() == 2);
  }
}
