package dev.twinwire.scenarios.suite;

import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;

/**
 * How one case ended.
 *
 * @param detail why it failed or was skipped; for a pass, what was observed, or empty
 * @param time the wall time that it took
 */
public record CaseResult(String name, Status status, String detail, Duration time) {
  /** The verdict. */
  public enum Status {
    PASSED,
    FAILED,
    SKIPPED;

    /** Returns the word that reports use. */
    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** The code of a case. It fails by throwing, and throws {@link Skip} if it cannot run here. */
  @FunctionalInterface
  public interface Body {
    /** Returns what was observed, or an empty string. */
    String run() throws Exception;
  }

  /** Runs and times a case. A {@link Shortage} is no result, and is thrown. */
  public static CaseResult of(String name, Body body) {
    long start = System.nanoTime();
    Status status;
    String detail;
    try {
      detail = body.run();
      status = Status.PASSED;
    } catch (Skip skip) {
      detail = skip.reason();
      status = Status.SKIPPED;
    } catch (Exception | AssertionError failure) {
      OutOfMemoryError shortage = Shortage.behind(failure);
      if (shortage != null) {
        throw shortage;
      }
      detail = describe(failure);
      status = Status.FAILED;
    }
    return new CaseResult(name, status, detail, Duration.ofNanos(System.nanoTime() - start));
  }

  /** Returns a failed check's own words, or else what was thrown and where. */
  public static String describe(Throwable failure) {
    String message = failure.getMessage();
    if (failure instanceof AssertionError && message != null) {
      return message;
    }
    return Arrays.stream(failure.getStackTrace())
        .filter(frame -> !"java.base".equals(frame.getModuleName()))
        .findFirst()
        .map(frame -> failure + " at " + frame)
        .orElseGet(failure::toString);
  }
}
