package dev.twinwire.testkit;

import java.util.List;

/**
 * What JUnit is told of a run that failed. It is thrown at once, and gets the findings of the
 * {@link Inquest} when the test has been torn down, which is before JUnit reports it.
 */
final class RunFailure extends AssertionError {
  private static final long serialVersionUID = 1;

  private final String run;
  private final String flags;
  private final String selector;
  private String text = "";
  private Throwable reason;

  RunFailure(String run, String flags, String selector, Throwable reason) {
    this.run = run;
    this.flags = flags;
    this.selector = selector;
    this.reason = reason;
    explain(reason, List.of(), "");
  }

  static String summary(Throwable failure) {
    boolean ours =
        failure.getClass() == AssertionError.class || failure instanceof Director.Overrun;
    return ours ? String.valueOf(failure.getMessage()) : failure.toString();
  }

  /** Names the seed and the device. */
  String run() {
    return run;
  }

  void explain(Throwable cause, List<String> findings, String moreFlags) {
    reason = cause;
    StringBuilder message = new StringBuilder(run + " failed: " + summary(cause));
    findings.forEach(line -> message.append(System.lineSeparator()).append(line));
    text =
        "%s%nRun it again with %s%s (Maven: -Dtest='%s')"
            .formatted(message, flags, moreFlags, selector);
  }

  @Override
  public String getMessage() {
    return text;
  }

  @Override
  public synchronized Throwable getCause() {
    return reason;
  }
}
