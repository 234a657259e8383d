package dev.twinwire.testkit;

import dev.twinwire.spi.Host;
import dev.twinwire.spi.Waiter;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.function.Executable;

/**
 * Watches a run from JUnit's thread. That thread runs none of the test's code, so it is always free
 * to report a failure, a hang or a wait outside the library.
 */
final class Director {
  private static final long GLANCE_NANOS = Duration.ofMillis(500).toNanos();

  private record Watching() implements Waiter {
    @Override
    public String describe() {
      return "the end of the test";
    }

    @Override
    public boolean hasDeadline() {
      return false;
    }
  }

  /** The run has used up its real time. */
  static final class Overrun extends AssertionError {
    private static final long serialVersionUID = 1;

    Overrun(String message) {
      super(message);
    }
  }

  final Host host;
  private final Stage.Machine machine;
  private final Duration timeout;
  private final long startedAt = System.nanoTime();
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private final Set<Thread> busy = ConcurrentHashMap.newKeySet();
  private volatile Thread watcher = Thread.currentThread();

  Director(Stage stage, Duration timeout) {
    this.machine = stage.addMachine("test");
    this.host = machine.backend().host();
    this.timeout = timeout;
  }

  /** Runs a step on a thread of the cluster, and throws the first failure of any thread. */
  void drive(Executable step) throws Throwable {
    watcher = Thread.currentThread();
    AtomicBoolean done = new AtomicBoolean();
    machine.start(
        "test",
        () -> {
          try {
            watched(step);
            done.set(true);
            host.unpark(watcher);
          } catch (Throwable thrown) {
            fail(thrown);
          }
        });
    while (!done.get() && failure.get() == null) {
      if (Thread.interrupted()) {
        throw new InterruptedException("JUnit interrupted the test");
      }
      // Real time decides only when to give up, never how a simulated run goes.
      if (Duration.ofNanos(System.nanoTime() - startedAt).compareTo(timeout) > 0) {
        throw new Overrun(describeOverrun());
      }
      host.park(GLANCE_NANOS, new Watching());
    }
    Throwable first = failure.get();
    if (first != null) {
      throw first;
    }
  }

  /** Runs code whose stack is worth showing if the run takes too long. */
  void watched(Executable body) throws Throwable {
    busy.add(Thread.currentThread());
    try {
      body.execute();
    } finally {
      busy.remove(Thread.currentThread());
    }
  }

  /** Returns whether the caller is JUnit's thread, which may change from step to step. */
  boolean isWatcher() {
    return Thread.currentThread().equals(watcher);
  }

  /** Fails the run. Only the first failure counts: later ones tend to follow from it. */
  void fail(Throwable thrown) {
    if (failure.compareAndSet(null, thrown)) {
      host.unpark(watcher);
    }
  }

  private String describeOverrun() {
    StringBuilder text = new StringBuilder("not finished after " + timeout.toSeconds() + " s");
    for (Thread thread : busy) {
      text.append("\n  thread \"").append(thread.getName()).append('"');
      for (StackTraceElement frame : thread.getStackTrace()) {
        text.append("\n    at ").append(frame);
      }
    }
    return text.toString();
  }
}
