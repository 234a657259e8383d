package dev.twinwire.core.device;

import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.stats.Counter;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.WorkRequest;
import java.util.Arrays;

/**
 * The work that a worker's connections share. Each may always have one work request posted, and
 * borrows the others here; {@link Sizing} has the argument.
 */
public final class WorkBudget {
  /** The most work requests in one post. */
  public static final int BATCH = 16;

  private final WorkRequest blank = new WorkRequest(2);
  private final WorkRequest[] single = {blank};
  private final WorkRequest[] batch = new WorkRequest[BATCH];
  private final Counters counters;

  /** Unsignaled work may keep its share for long, so it must leave this much to the rest. */
  private final int keptForSignaled;

  private int spare;
  private int posts;
  private long polls;
  private boolean refused;

  public WorkBudget(Sizing sizing, Counters counters) {
    spare = sizing.spareWork();
    keptForSignaled = spare / 2;
    this.counters = counters;
    Arrays.setAll(batch, _ -> new WorkRequest(1));
  }

  public int spare() {
    return spare;
  }

  public boolean hasSpareForUnsignaled() {
    boolean enough = spare > keptForSignaled;
    if (!enough) {
      counters.hit(Probe.UNSIGNALED_BUDGET_SPENT);
    }
    return enough;
  }

  public void lend() {
    spare--;
  }

  public void giveBack(int borrowed) {
    spare += borrowed;
  }

  /** Returns an object to describe work in. It is the caller's until the next post. */
  public WorkRequest blank() {
    return blank;
  }

  /** Like {@link #blank}, for a place in a batch. */
  public WorkRequest blank(int place) {
    return batch[place];
  }

  /** Posts work, and returns whether the device took it. */
  public boolean post(QueuePair queuePair, WorkRequest work) {
    if (!work.equals(single[0])) {
      single[0] = work;
    }
    return post(queuePair, single, 1) == 1;
  }

  /** Posts the start of the batch, and returns how many the device took. */
  public int postBatch(QueuePair queuePair, int count) {
    return post(queuePair, batch, count);
  }

  private int post(QueuePair queuePair, WorkRequest[] work, int count) {
    int taken = queuePair.post(work, count);
    if (taken < count) {
      noteRefusal();
    }
    posts += taken;
    counters.add(Counter.WORK_REQUESTS, taken);
    return taken;
  }

  public void onPoll() {
    polls++;
  }

  /** Returns how often completions have been polled. */
  public long polls() {
    return polls;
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
