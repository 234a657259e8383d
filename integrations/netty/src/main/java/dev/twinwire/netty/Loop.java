package dev.twinwire.netty;

import dev.twinwire.LeakException;
import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.Worker;
import io.netty.channel.IoHandlerContext;
import io.netty.util.concurrent.ThreadAwareExecutor;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** An event loop's worker: when it is opened, polled, slept on and closed. */
final class Loop {
  static final System.Logger LOG = System.getLogger(Loop.class.getPackageName());

  private static final long STALE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
  private static final int PUSHES_PER_TURN = 4;
  private static final int MOST_POLLS_TO_CATCH_UP = 8;
  private static final long CLOSING_TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private enum Rest {
    AWAKE,
    ASLEEP,
    /** Its next sleep, or the one that it is in, is cut short. */
    WOKEN
  }

  private final Twinwire twinwire;
  private final ThreadAwareExecutor executor;
  private final PoolAllocator allocator;
  private final Spinner spinner;
  private final AtomicReference<Rest> rest = new AtomicReference<>(Rest.AWAKE);

  /** Unlike the event loop's tasks, these still run while it shuts down. */
  private final Queue<Runnable> mail = new ConcurrentLinkedQueue<>();

  /** A connection stays here after its channel has closed, until its last bytes have left. */
  private final Set<Connection> connections = new LinkedHashSet<>();

  /** Those whose last request the worker had no room for. */
  private final Set<Connection> refused = new LinkedHashSet<>();

  private volatile @Nullable Worker worker;
  private volatile @Nullable Thread parked;
  private volatile boolean closed;
  private long polledAtNanos;
  private int pushesLeft;

  @SuppressWarnings("ThreadPriorityCheck") // See the spinner.
  Loop(Twinwire twinwire, ThreadAwareExecutor executor) {
    this.twinwire = twinwire;
    this.executor = executor;
    allocator = new PoolAllocator(twinwire, () -> isCurrent() && !closed ? worker : null);
    Duration spinTime = twinwire.settings().spinTime();
    spinner =
        new Spinner(
            System::nanoTime,
            Thread::yield,
            spinTime == null ? twinwire.host().spinNanos() : spinTime.toNanos());
  }

  /** Opens the worker, unless it is open. A loop that never gets a channel pins no memory. */
  void open() {
    if (worker == null) {
      worker = twinwire.newWorker();
    }
  }

  boolean isOpened() {
    return worker != null;
  }

  Worker worker() {
    return Objects.requireNonNull(worker);
  }

  Settings settings() {
    return twinwire.settings();
  }

  PoolAllocator allocator() {
    return allocator;
  }

  /** Returns whether the calling thread is this loop's. */
  boolean isCurrent() {
    return executor.isExecutorThread(Thread.currentThread());
  }

  void add(Connection connection) {
    connections.add(connection);
  }

  void remove(Connection connection) {
    connections.remove(connection);
    refused.remove(connection);
  }

  void retryLater(Connection connection) {
    refused.add(connection);
  }

  /** Does what can be done without waiting, and returns 0 if there was nothing. */
  int advance() {
    pushesLeft = PUSHES_PER_TURN;
    int work = 0;
    for (Runnable task; (task = mail.poll()) != null; work++) {
      task.run();
    }
    return work + poll();
  }

  private int poll() {
    Worker open = worker;
    if (open == null) {
      return 0;
    }
    polledAtNanos = System.nanoTime();
    int work = open.progress();
    if (work > 0 && !refused.isEmpty()) {
      List<Connection> retried = List.copyOf(refused);
      refused.clear();
      retried.forEach(Connection::advance);
    }
    return work;
  }

  /** Polls the worker if handlers have kept the loop from it for long. */
  void catchUp() {
    if (System.nanoTime() - polledAtNanos > STALE_NANOS) {
      int polls = 1;
      while (poll() > 0 && polls < MOST_POLLS_TO_CATCH_UP) {
        polls++;
      }
    }
  }

  /**
   * Sends what was written. The worker keeps a small write back for its next poll while an earlier
   * one is unconfirmed, but a handler may flush and then work for long. Only a turn's first flushes
   * get this, so that a burst of them still shares packets.
   */
  void push() {
    if (pushesLeft > 0) {
      pushesLeft--;
      poll();
    }
  }

  /** Polls, and then sleeps, until the worker has done something or the event loop has a task. */
  void await(IoHandlerContext context) {
    if (worker != null
        && spinner.spin(() -> poll() > 0 || rest.get() == Rest.WOKEN || !context.canBlock())) {
      if (rest.get() == Rest.WOKEN) {
        rest.set(Rest.AWAKE);
      }
    } else {
      sleep(context.delayNanos(System.nanoTime()));
      advance();
    }
  }

  /** The caller must look at its tasks afterwards: this uses up the wake-ups so far. */
  void sleep(long timeoutNanos) {
    Worker open = worker;
    parked = open == null ? Thread.currentThread() : null;
    if (rest.compareAndSet(Rest.AWAKE, Rest.ASLEEP) && mail.isEmpty()) {
      if (open == null) {
        LockSupport.parkNanos(this, timeoutNanos);
      } else {
        open.awaitWork(timeoutNanos);
      }
      // An interrupt would end every later sleep too. Netty's own transports drop it as well.
      Thread.interrupted();
    }
    rest.set(Rest.AWAKE);
  }

  /** Ends the current sleep, or else the next. Any thread. */
  void wake() {
    if (rest.getAndSet(Rest.WOKEN) == Rest.ASLEEP) {
      Worker open = worker;
      if (open == null) {
        LockSupport.unpark(parked);
      } else {
        open.wake();
      }
    }
  }

  /** Has the loop run a task, and returns false if it has closed. Any thread. */
  boolean post(Runnable task) {
    synchronized (mail) {
      if (closed) {
        return false;
      }
      mail.add(task);
    }
    wake();
    return true;
  }

  void close() {
    synchronized (mail) {
      closed = true;
    }
    Worker open = worker;
    if (open == null) {
      return;
    }
    advance();
    List.copyOf(connections).forEach(Connection::onLoopEnd);
    while (!connections.isEmpty()) {
      if (poll() == 0) {
        sleep(CLOSING_TICK_NANOS);
      }
    }
    try {
      open.close();
    } catch (LeakException e) {
      LOG.log(Level.ERROR, "an event loop's worker has failed its audit", e);
    }
  }
}
