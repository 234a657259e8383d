package dev.twinwire.spi.internal;

import dev.twinwire.spi.Host;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A host's time, for a loop whose turns take hardly longer than reading it. While readings follow
 * each other closely, most repeat the last value. The host's coarse clock tells when that must stop
 * because a turn was slow after all; without one, every reading is exact.
 */
public final class PollingClock {
  /** How far it can be behind, with a margin. */
  public static final long MOST_LAG_NANOS = 20_000_000;

  private static final int REPEATS = 63;

  /** Values are repeated only after two exact ones that were at most this far apart. */
  private static final long QUICK_NANOS = 50_000;

  private final Host host;
  private final @Nullable LongSupplier coarse;
  private long lastTick;
  private long nanos;
  private int repeats;

  public PollingClock(Host host) {
    this.host = host;
    coarse = host.newCoarseClock().orElse(null);
  }

  public long nanoTime() {
    if (coarse == null) {
      return host.nanoTime();
    }
    long tick = coarse.getAsLong();
    if (tick != lastTick || --repeats < 0) {
      long before = nanos;
      lastTick = tick;
      nanos = host.nanoTime();
      repeats = nanos - before <= QUICK_NANOS ? REPEATS : 0;
    }
    return nanos;
  }
}
