package dev.twinwire.scenarios.threaded;

import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.exec.Inapplicable;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.spi.Host;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** An application's thread, which takes the steps that it is given in order. */
public final class Actor {
  private record Job(Step step, Runnable action) {}

  private final Stage stage;
  private final Host host;
  private final Thread thread;
  private final Queue<Job> jobs = new ArrayDeque<>();
  private @Nullable Step current;
  private @Nullable Thread giver;
  private boolean interrupted;
  private boolean dismissed;

  public Actor(Stage stage, Host host, String name) {
    this.stage = stage;
    this.host = host;
    thread = host.startThread(name, this::live);
  }

  /** Gives it a step, and unless it is busy waits until that has returned or waits itself. */
  public void give(Step step, Runnable action) {
    giveLater(step, action);
    giver = Thread.currentThread();
    while (current == null && !jobs.isEmpty()) {
      host.park(Host.UNLIMITED, () -> "a thread to take its step");
    }
    giver = null;
  }

  /** Gives it a step, and does not wait. */
  public void giveLater(Step step, Runnable action) {
    jobs.add(new Job(step, action));
    if (current == null) {
      host.unpark(thread);
    }
  }

  /** Returns the step in which it waits, if it does. */
  public @Nullable Step step() {
    return current;
  }

  public boolean isIdle() {
    return current == null && jobs.isEmpty();
  }

  public boolean isCurrent() {
    return thread.equals(Thread.currentThread());
  }

  /** Interrupts the step that it takes now, or else its next. */
  public void interrupt() {
    interrupted = true;
    if (current != null) {
      thread.interrupt();
    }
  }

  public boolean isInterrupted() {
    return interrupted;
  }

  /** Notes that an {@link InterruptedException} has taken the place of the flag. */
  public void onInterruptThrown() {
    interrupted = false;
  }

  /** Lets it end after the step that it takes now. */
  public void dismiss() {
    jobs.forEach(job -> stage.leaveOut(job.step, new Inapplicable("its thread never gets to it")));
    jobs.clear();
    dismissed = true;
    host.unpark(thread);
  }

  private void live() {
    stage.adoptThread();
    while (!dismissed) {
      Job job = jobs.poll();
      if (job == null) {
        host.park(Host.UNLIMITED, () -> "its next step");
      } else {
        take(job);
      }
    }
  }

  private void take(Job job) {
    current = job.step;
    if (giver != null) {
      host.unpark(giver);
    }
    if (interrupted) {
      thread.interrupt();
    }
    stage.carryOut(job.step, job.action);
    if (Thread.interrupted() != interrupted) {
      stage.journal.fail(
          Check.EXCEPTION,
          "",
          interrupted
              ? "'{}' has lost its thread's interrupt"
              : "'{}' leaves its thread interrupted",
          job.step);
    }
    interrupted = false;
    current = null;
  }
}
