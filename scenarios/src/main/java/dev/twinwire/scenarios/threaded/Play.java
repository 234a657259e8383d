package dev.twinwire.scenarios.threaded;

import dev.twinwire.scenarios.script.Step;
import java.util.List;
import java.util.logging.LogRecord;

/** Carries out the steps of one dialect. The script's own thread calls it. */
public interface Play {
  /** Sets the cluster up for these steps. */
  void begin(List<Step> steps);

  /** Takes a step, through {@link Stage#carryOut}, now or later. */
  void take(Step step);

  /** Ends the faults, closes everything and audits it. */
  void finish();

  /** Returns whether the script accounts for an error that the current thread has just logged. */
  boolean accountsFor(LogRecord error);
}
