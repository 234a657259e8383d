package dev.twinwire;

import dev.twinwire.core.device.Lineup;
import dev.twinwire.core.engine.BareWorker;
import dev.twinwire.core.engine.Fit;
import dev.twinwire.core.front.FrontWorker;
import dev.twinwire.core.pin.PinBudget;
import dev.twinwire.core.task.HostExecutor;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.TransportException;
import java.net.InetAddress;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;

/**
 * A context: its backends, one set of settings and one pin budget, shared by the workers that it
 * creates. Thread-safe. Two contexts share nothing, though Linux counts their pinned memory
 * together.
 */
public final class Twinwire implements AutoCloseable {
  private static final long IN_TURN_NANOS = 1_000_000_000;
  private static final long TASKS_END_NANOS = 1_000_000_000;

  private final Lineup lineup;
  private final Settings settings;
  private final PinBudget budget;
  private final Queue<BareWorker> workers = new ConcurrentLinkedQueue<>();
  private final Queue<FrontWorker> sharedWorkers = new ConcurrentLinkedQueue<>();
  private final Queue<HostExecutor> executors = new ConcurrentLinkedQueue<>();
  private final Executor executor;
  private volatile boolean closed;

  @SuppressWarnings(
      "UnnecessaryMethodReference") // It keeps callers from shutting the executor down.
  private Twinwire(Lineup lineup, Settings settings) {
    this.lineup = lineup;
    this.settings = settings;
    budget = new PinBudget(settings.pinLimitBytes(), lineup.host().pinLimitBytes());
    HostExecutor threadPerTask = new HostExecutor(lineup.host(), Integer.MAX_VALUE);
    executors.add(threadPerTask);
    executor = threadPerTask::execute;
  }

  /**
   * Opens a context with the default settings: on RDMA if this host has it, and else on TCP.
   *
   * @throws TransportException {@code UNAVAILABLE}, with advice, if no backend can run here
   */
  public static Twinwire open() {
    return open(Settings.defaults());
  }

  /**
   * Opens a context on the backends that the settings name.
   *
   * @throws TransportException {@code UNAVAILABLE}, with advice, if none of them can run on this
   *     host
   */
  public static Twinwire open(Settings settings) {
    return new Twinwire(Backends.select(settings), settings);
  }

  /** Opens a context on a given backend, such as a simulated node, whatever the settings name. */
  public static Twinwire open(Backend backend, Settings settings) {
    return open(List.of(backend), settings);
  }

  /**
   * Opens a context on given backends, best first, whatever the settings name.
   *
   * @throws IllegalArgumentException if more than one is neither TCP nor shared memory
   */
  public static Twinwire open(List<Backend> backends, Settings settings) {
    return new Twinwire(Backends.given(backends, settings), settings);
  }

  /**
   * Throws what {@link #newWorker} would, as cheaply as the pin limit allows, and returns the
   * address of its leading device.
   */
  static InetAddress tryOut(Lineup lineup, Settings settings) {
    if (Fit.isTight(lineup, settings)) {
      try (Twinwire trial = new Twinwire(lineup, settings)) {
        trial.newWorker().close();
      }
    }
    try (Device device = lineup.open(lineup.leader(), settings)) {
      return device.address();
    }
  }

  /** Returns the settings. */
  public Settings settings() {
    return settings;
  }

  /** Returns the name of the backend in use, or of several with commas between them. */
  public String backendName() {
    return lineup.name();
  }

  /**
   * Returns the clock and threads that go with the backend. Code that uses these stays
   * deterministic on the simulator.
   */
  public Host host() {
    return lineup.host();
  }

  /** Returns the time of day: the system's in production, and virtual on the simulator. */
  public InstantSource clock() {
    return host().clock();
  }

  /**
   * Returns an executor that gives each task a thread of its own: a virtual one in production, and
   * a simulated one in tests. Tasks may wait. Once the context is closed, it rejects them.
   *
   * <p>An idle executor has no thread, and no executor keeps the JVM alive. What a task throws goes
   * to its thread's uncaught-exception handler. A thread that the application starts by itself
   * works in production, but makes a simulated test unrepeatable.
   */
  public Executor executor() {
    return executor;
  }

  /**
   * Creates what {@code Executors.newScheduledThreadPool} would, on the threads of {@link
   * #executor} and the host's clock. The context closes it, unless you have. Its {@code
   * shutdownNow} cancels the futures of the tasks that it drops.
   *
   * <p>Its queue has no limit. Do not wait for a task's future in a worker's callback. Unlike a
   * request's future it does not throw there, so the worker would stand still.
   *
   * @param threads how many tasks may run at a time; with 1 they run in order
   */
  public ScheduledExecutorService newScheduledExecutor(int threads) {
    if (threads < 1) {
      throw new IllegalArgumentException("an executor needs at least 1 thread, not " + threads);
    }
    requireOpen();
    HostExecutor created = new HostExecutor(host(), threads);
    executors.removeIf(HostExecutor::isTerminated);
    executors.add(created);
    closeIfLate(created::stop);
    return created;
  }

  /** Returns the bytes that its workers pin together. */
  public long pinnedBytes() {
    return budget.used();
  }

  /**
   * Creates a worker that belongs to the calling thread.
   *
   * <p>With the default settings, a worker with one endpoint needs a {@code ulimit -l} of up to 320
   * KiB, or 1,280 KiB on a host with 64 KiB pages.
   *
   * @throws TransportException {@code UNAVAILABLE}, with advice, if there is no device
   * @throws LimitException with the limit, the need and the fix, if it does not fit the pin limit
   */
  public Worker newWorker() {
    requireOpen();
    BareWorker worker = BareWorker.open(lineup, settings, budget, workers::remove);
    workers.add(worker);
    closeIfLate(worker::close);
    return worker;
  }

  /**
   * Creates a worker that every thread may use, with a progress thread of its own. It waits for
   * that thread, so a shared worker's callback may not call it.
   *
   * @throws TransportException {@code UNAVAILABLE}, with advice, if there is no device
   * @throws LimitException with the limit, the need and the fix, if it does not fit the pin limit
   */
  public SharedWorker newSharedWorker() {
    requireOpen();
    FrontWorker worker =
        FrontWorker.start(
            host(), settings, () -> BareWorker.open(lineup, settings, budget, _ -> {}));
    sharedWorkers.removeIf(FrontWorker::isFinished);
    sharedWorkers.add(worker);
    closeIfLate(worker::close);
    return worker;
  }

  /** A close that ran while a worker was being created may have missed it. */
  private void closeIfLate(Runnable closeWorker) {
    if (closed) {
      closeWorker.run();
      requireOpen();
    }
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException("this context is closed");
    }
  }

  /**
   * Closes the workers that are still open, and waits for that. Afterwards, creating one throws
   * {@link IllegalStateException}. May be repeated. All shared workers together take at most a
   * second more than {@link SharedWorker#close} allows one.
   *
   * <p>Before that it shuts its executors down: it cancels the tasks that wait, interrupts those
   * that run, and gives them up to a second to end.
   *
   * @throws LeakException after closing the rest, if one of them had leaked, or is a bare one that
   *     belongs to another thread
   */
  @Override
  public void close() {
    closed = true;
    List<String> leaks = new ArrayList<>();
    try {
      stopExecutors();
      closeBare(leaks);
    } finally {
      // These go last: they answer the bare workers' closes, which could not answer theirs.
      startSharedCloses();
      sharedWorkers.forEach(worker -> closeShared(worker, leaks));
    }
    if (!leaks.isEmpty()) {
      throw new LeakException(String.join("; ", leaks));
    }
  }

  /** Their tasks may own buffers, which the workers' audits would take for leaks. */
  private void stopExecutors() {
    executors.forEach(HostExecutor::stop);
    long end = host().nanoTime() + TASKS_END_NANOS;
    executors.forEach(stopped -> stopped.awaitOthers(end - host().nanoTime()));
  }

  private void closeBare(List<String> leaks) {
    AssertionError fromCallback = null;
    for (BareWorker worker : workers) {
      if (!worker.belongsToThisThread()) {
        leaks.add("the " + worker + " is still open; close it on its own thread first");
        continue;
      }
      try {
        worker.close();
      } catch (LeakException e) {
        leaks.add(String.valueOf(e.getMessage()));
      } catch (AssertionError e) {
        fromCallback = fromCallback == null ? e : fromCallback;
      }
    }
    if (fromCallback != null) {
      throw fromCallback;
    }
  }

  /**
   * They close one by one, so that what one has sent still finds the next open. But slow ones share
   * their time, so that their number does not matter.
   */
  private void startSharedCloses() {
    if (!sharedWorkers.isEmpty()) {
      long end = host().nanoTime() + IN_TURN_NANOS;
      sharedWorkers.forEach(worker -> worker.startClose(end - host().nanoTime()));
    }
  }

  private static void closeShared(SharedWorker worker, List<String> leaks) {
    try {
      worker.close();
    } catch (LeakException e) {
      leaks.add(String.valueOf(e.getMessage()));
    } catch (RuntimeException e) {
      leaks.add("a shared worker could not be closed: " + e);
    }
  }
}
