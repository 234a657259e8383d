package dev.twinwire.scenarios.harness;

import org.jspecify.annotations.Nullable;

/** Assertions. Each names what it checks, so that a failed scenario explains itself. */
public final class Check {
  private Check() {}

  /** Fails unless the claim holds. */
  public static void that(boolean holds, String claim) {
    if (!holds) {
      throw new AssertionError("expected that " + claim);
    }
  }

  /** Fails unless the numbers are equal. */
  public static void equal(long expected, long actual, String what) {
    if (expected != actual) {
      throw mismatch(what, expected, actual);
    }
  }

  /** Fails unless the objects are equal. */
  public static void equal(Object expected, @Nullable Object actual, String what) {
    if (!expected.equals(actual)) {
      throw mismatch(what, expected, actual);
    }
  }

  /** Fails if the number is above the limit. */
  public static void atMost(long limit, long actual, String what) {
    if (actual > limit) {
      throw mismatch(what, "at most " + limit, actual);
    }
  }

  /** Fails if the number is below the limit. */
  public static void atLeast(long limit, long actual, String what) {
    if (actual < limit) {
      throw mismatch(what, "at least " + limit, actual);
    }
  }

  /** Fails unless the text contains the part. */
  public static void mentions(String part, @Nullable String text, String what) {
    if (text == null || !text.contains(part)) {
      throw mismatch(what, "a mention of '" + part + "'", "'" + text + "'");
    }
  }

  /** Returns the value, and fails if there is none. */
  public static <T> T present(@Nullable T value, String what) {
    if (value == null) {
      throw new AssertionError("expected " + what + ", but there is none");
    }
    return value;
  }

  /** Returns what the action throws, and fails unless that is of this type and gives a cause. */
  public static <T extends RuntimeException> T throwing(
      Class<T> type, String what, Runnable action) {
    try {
      action.run();
    } catch (RuntimeException e) {
      if (!type.isInstance(e) || e.getMessage() == null) {
        throw new AssertionError(
            "%s: expected %s with a message, but got %s".formatted(what, type.getSimpleName(), e),
            e);
      }
      return type.cast(e);
    }
    throw mismatch(what, type.getSimpleName(), "no exception");
  }

  private static AssertionError mismatch(String what, Object expected, @Nullable Object actual) {
    return new AssertionError(what + ": expected " + expected + ", but got " + actual);
  }
}
