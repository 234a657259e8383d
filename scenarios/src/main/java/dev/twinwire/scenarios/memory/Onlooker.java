package dev.twinwire.scenarios.memory;

import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.Waiter;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A thread of the host that keeps reading counters, and fails if one of them goes back. */
final class Onlooker implements Waiter {
  private final Host host;
  private final Thread thread;
  private final AtomicInteger changesSeen = new AtomicInteger();
  private volatile boolean stopping;
  private volatile boolean stopped;
  private volatile @Nullable Throwable failure;

  Onlooker(Host host, Duration interval, Supplier<long[]> counters) {
    this.host = host;
    this.thread = host.startThread("onlooker", () -> watch(interval, counters));
  }

  void stop(Cluster cluster) {
    stopping = true;
    host.unpark(thread);
    cluster.until("the onlooker to stop", () -> stopped);
  }

  void verify() {
    if (failure != null) {
      throw new AssertionError(
          "reading statistics from another thread failed: " + failure, failure);
    }
    Check.atLeast(2, changesSeen.get(), "changes that the other thread saw");
  }

  @Override
  public String describe() {
    return "its next look at the statistics";
  }

  @Override
  public boolean hasDeadline() {
    return false;
  }

  private void watch(Duration interval, Supplier<long[]> counters) {
    try {
      long[] before = counters.get();
      while (!stopping) {
        host.park(interval.toNanos(), this);
        long[] now = counters.get();
        for (int i = 0; i < now.length; i++) {
          Check.atLeast(before[i], now[i], "counter " + i);
        }
        changesSeen.addAndGet(Arrays.equals(before, now) ? 0 : 1);
        before = now;
      }
    } catch (RuntimeException | AssertionError e) {
      failure = e;
    } finally {
      stopped = true;
    }
  }
}
