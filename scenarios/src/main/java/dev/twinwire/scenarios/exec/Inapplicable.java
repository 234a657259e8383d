package dev.twinwire.scenarios.exec;

/** A step has nothing to act on. That is an error in a script unless the script is lenient. */
public final class Inapplicable extends RuntimeException {
  private static final long serialVersionUID = 1;

  public Inapplicable(String reason) {
    super(reason, null, false, false);
  }

  public static void unless(boolean applies, String reason) {
    if (!applies) {
      throw new Inapplicable(reason);
    }
  }
}
