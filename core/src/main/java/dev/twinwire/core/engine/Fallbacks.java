package dev.twinwire.core.engine;

import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.stats.Counter;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.core.stats.Log;
import java.util.LinkedHashSet;

/** Counts the connects that missed their best path, and logs each peer's reason once. */
final class Fallbacks {
  private static final int MOST_REMEMBERED = 1024;

  private final Counters counters;
  private final LinkedHashSet<String> logged = new LinkedHashSet<>();

  Fallbacks(Counters counters) {
    this.counters = counters;
  }

  void note(String peer, String path, String reasons) {
    counters.add(Counter.FALLBACKS, 1);
    counters.hit(Probe.PATH_FALLEN_BACK);
    String line = "the connection to " + peer + " falls back to " + path + " (" + reasons + ")";
    if (logged.add(line)) {
      Log.info(line);
    }
    if (logged.size() > MOST_REMEMBERED) {
      logged.removeFirst();
    }
  }
}
