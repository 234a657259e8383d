package dev.twinwire.scenarios.suite;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;

/** The report for people: a line for each case as it ends, then a summary. */
public final class TextReport {
  private static final String INDENT = " ".repeat(9);

  private TextReport() {}

  /** Returns the line for a case. A failure's cause follows on lines of its own. */
  public static String line(CaseResult result) {
    String head =
        switch (result.status()) {
          case PASSED -> "passed   ";
          case FAILED -> "FAILED   ";
          case SKIPPED -> "skipped  ";
        };
    if (result.detail().isEmpty()) {
      return head + result.name();
    }
    String newLine = System.lineSeparator() + INDENT;
    String separator = result.status() == CaseResult.Status.FAILED ? newLine : ": ";
    return head + result.name() + separator + result.detail().lines().collect(joining(newLine));
  }

  /** Returns the facts of the run, and as the last line the counts. */
  public static String summary(SuiteResult result) {
    StringBuilder text = new StringBuilder("backend ").append(result.backend());
    result.facts().forEach((key, value) -> text.append(", ").append(key).append(' ').append(value));
    return text
        + System.lineSeparator()
        + Arrays.stream(CaseResult.Status.values())
            .map(status -> result.count(status) + " " + status.label())
            .collect(joining(", "));
  }
}
