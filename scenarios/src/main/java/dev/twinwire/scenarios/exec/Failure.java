package dev.twinwire.scenarios.exec;

import dev.twinwire.core.settings.Words;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.Step;

/**
 * The first thing that went wrong in a run.
 *
 * @param check its family
 * @param kind the same for every failure with the same cause, whatever the sizes and names
 * @param message what happened
 * @param step the index of the step under way; -1 before the first, their number after the last
 */
public record Failure(Check check, String kind, String message, int step) {
  /** Says where in the script it happened. */
  public String place(Script script) {
    if (step < 0 || step >= script.steps().size()) {
      return step < 0 ? "before the first step" : "after the last step";
    }
    Step at = script.steps().get(step);
    return (at.line() == 0 ? "in step " + (step + 1) : "in line " + at.line()) + " (" + at + ")";
  }

  /** Returns family, place and message. */
  public String describe(Script script) {
    return Words.of(check) + " " + place(script) + ": " + message;
  }
}
