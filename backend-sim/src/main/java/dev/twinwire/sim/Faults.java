package dev.twinwire.sim;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What is wrong with one node, now and in the future. */
final class Faults {
  /** A fault that strikes chosen occurrences of something. */
  static final class Countdown {
    static final long SPARED = -1;

    private final Map<Long, Long> planned = new HashMap<>();
    private long seen;

    /** Plans a strike, with a value that is not negative, at the k-th occurrence from now. */
    void plan(int k, long value) {
      planned.put(seen + k, value);
    }

    /** Counts one occurrence, and returns the value planned for it or {@link #SPARED}. */
    long next() {
      seen++;
      Long value = planned.isEmpty() ? null : planned.remove(seen);
      return value == null ? SPARED : value;
    }

    boolean strikes() {
      return next() != SPARED;
    }

    void clear() {
      planned.clear();
    }
  }

  final Countdown registrations = new Countdown();
  final Countdown mappings = new Countdown();
  final Countdown posts = new Countdown();
  final Countdown receives = new Countdown();
  final Countdown connectRequests = new Countdown();

  /** The value is a delay; {@link World#FOR_EVER} loses the event. */
  final Countdown connectionEvents = new Countdown();

  long delayNanos;
  boolean stalled;
  boolean portDown;
  boolean poweredOff;
  boolean deviceRemoved;

  boolean isReachable() {
    return !portDown && !poweredOff && !deviceRemoved;
  }

  void clearPlanned() {
    List.of(registrations, mappings, posts, receives, connectRequests, connectionEvents)
        .forEach(Countdown::clear);
  }
}
