package dev.twinwire.core.device;

import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.stats.Counter;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.WorkRequest;

/**
 * The work that a worker's connections share. Each may always have one work request posted, and
 * borrows the others here; {@link Sizing} has the argument.
 */
public final class WorkBudget {
  private final WorkRequest blank = new WorkRequest(2);
  private final WorkRequest[] batch = {blank};
  private final Counters counters;
  private int spare;
  private int posts;
  private boolean refused;

  public WorkBudget(Sizing sizing, Counters counters) {
    spare = sizing.spareWork();
    this.counters = counters;
  }

  public int spare() {
    return spare;
  }

  public void giveBack(int borrowed) {
    spare += borrowed;
  }

  /** Returns an object to describe work in. It is the caller's until the next post. */
  public WorkRequest blank() {
    return blank;
  }

  /** Posts work, and returns whether the device took it. */
  public boolean post(QueuePair queuePair, WorkRequest work, boolean borrowed) {
    if (!work.equals(batch[0])) {
      batch[0] = work;
    }
    if (queuePair.post(batch, 1) == 0) {
      noteRefusal();
      return false;
    }
    spare -= borrowed ? 1 : 0;
    posts++;
    counters.add(Counter.WORK_REQUESTS, 1);
    return true;
  }

  public void noteRefusal() {
    refused = true;
    counters.hit(Probe.POST_REFUSED);
  }

  /** Starts {@link #posts} and {@link #wasRefused} afresh. */
  public void startTurn() {
    posts = 0;
    refused = false;
  }

  public int posts() {
    return posts;
  }

  /** Returns whether the device has refused a post, which no completion will remind us of. */
  public boolean wasRefused() {
    return refused;
  }
}
