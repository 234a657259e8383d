package dev.twinwire.cli.perf;

import dev.twinwire.Worker;
import dev.twinwire.spi.Host;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Bounds each wait for a peer that is alive, as its worker sees it, and yet does not take part. */
final class Patience {
  /** A polling end reads the clock this seldom, so that a short wait pays nothing for it. */
  private static final int TURNS_PER_LOOK = 4096;

  /** Less than this would not let a cold JVM answer. */
  private static final Duration LEAST = Duration.ofSeconds(3);

  private final Host host;
  private final long limitNanos;
  private int turns;
  private boolean timing;
  private long sinceNanos;

  private Patience(Host host, long limitNanos) {
    this.host = host;
    this.limitNanos = limitNanos;
  }

  static Patience of(Host host, Duration timeout) {
    return new Patience(host, Math.max(LEAST.toNanos(), TimeUnit.NANOSECONDS.convert(timeout)));
  }

  long limitNanos() {
    return limitNanos;
  }

  /** Returns one that waits this much longer. */
  Patience plusSeconds(long seconds) {
    long longer = limitNanos + TimeUnit.SECONDS.toNanos(seconds);
    return new Patience(host, longer < limitNanos ? Host.UNLIMITED : longer);
  }

  Patience endless() {
    return new Patience(host, Host.UNLIMITED);
  }

  /** Begins a wait. */
  void restart() {
    turns = 0;
    timing = false;
  }

  /** Spends a turn in which the worker had nothing to do, or throws if the time is up. */
  void idle(Worker worker, boolean sleep) {
    if (sleep) {
      worker.awaitWork(nanosLeft());
    } else if (++turns % TURNS_PER_LOOK == 0) {
      nanosLeft();
    }
  }

  private long nanosLeft() {
    if (limitNanos == Host.UNLIMITED) {
      return Host.UNLIMITED;
    }
    long now = host.nanoTime();
    sinceNanos = timing ? sinceNanos : now;
    timing = true;
    long left = limitNanos - (now - sinceNanos);
    if (left <= 0) {
      throw new PerfException(
          "the peer is connected, but has not answered for %d s; is it 'twinwire perf'? If it is only slow, raise --timeout"
              .formatted(TimeUnit.NANOSECONDS.toSeconds(limitNanos)));
    }
    return left;
  }
}
