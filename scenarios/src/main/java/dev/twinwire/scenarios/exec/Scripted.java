package dev.twinwire.scenarios.exec;

/** What a callback or handler throws because the script says so. */
public final class Scripted extends RuntimeException {
  public static final String TEXT = "the script says to fail";

  private static final long serialVersionUID = 1;

  public Scripted() {
    super(TEXT, null, false, false);
  }
}
