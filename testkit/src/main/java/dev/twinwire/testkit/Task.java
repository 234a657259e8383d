package dev.twinwire.testkit;

import dev.twinwire.RequestFailedException;
import dev.twinwire.Status;
import dev.twinwire.spi.Backend;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.opentest4j.TestAbortedException;

/**
 * A program that runs on a {@link Node}. The test and its other programs may use it. What the
 * program throws fails the run, and does not come out of {@link #join}.
 *
 * @param <T> the type of its result
 */
public final class Task<T extends @Nullable Object> {
  interface Body<T extends @Nullable Object> {
    T run() throws Throwable;
  }

  private record Outcome<T extends @Nullable Object>(T value) {}

  private final Director director;
  private final Stage.Machine machine;
  private final Backend process;
  private final String description;
  private final boolean daemon;
  private final Stage.Running running;
  private final AtomicBoolean stopping = new AtomicBoolean();
  private volatile @Nullable Thread thread;
  private volatile @Nullable Outcome<T> outcome;

  Task(
      Director director,
      Stage.Machine machine,
      String name,
      String node,
      boolean daemon,
      Body<T> body) {
    this.director = director;
    this.machine = machine;
    this.daemon = daemon;
    process = machine.backend();
    description = "program \"" + name + "\" of " + node;
    running = machine.start(name, () -> run(body));
  }

  /** Returns whether it has returned, thrown or been killed. */
  public boolean isDone() {
    return running.isDone();
  }

  /**
   * Waits for its end, and returns its result. On the simulator an interrupt does not end the wait.
   *
   * @throws IllegalStateException if it did not return, as when its node was killed
   */
  public T join() throws InterruptedException {
    running.join();
    Outcome<T> ended = outcome;
    if (ended == null) {
      throw new IllegalStateException(description + " did not return");
    }
    return ended.value;
  }

  boolean isDaemon() {
    return daemon;
  }

  void awaitEnd() throws InterruptedException {
    running.join();
  }

  void stopIfDaemon() {
    if (daemon && !stopping.getAndSet(true)) {
      Thread started = thread;
      if (started != null) {
        started.interrupt();
      }
    }
  }

  private void run(Body<T> body) {
    thread = Thread.currentThread();
    if (stopping.get()) {
      Thread.currentThread().interrupt();
    }
    try {
      director.watched(() -> outcome = new Outcome<>(body.run()));
    } catch (TestAbortedException skipped) {
      director.fail(skipped);
    } catch (Throwable thrown) {
      boolean killed = !machine.isAlive() || !machine.backend().equals(process);
      if (!killed && !(daemon && isOrderlyEnd(thrown))) {
        director.fail(new AssertionError(description + " threw " + thrown, thrown));
      }
    }
  }

  /** Daemons stop together, so one may see another's close before its own interrupt. */
  private boolean isOrderlyEnd(Throwable thrown) {
    if (thrown instanceof RequestFailedException failed) {
      return stopping.get() || failed.status().equals(Status.CLOSED);
    }
    return stopping.get() && thrown instanceof InterruptedException;
  }

  @Override
  public String toString() {
    return description;
  }
}
