package dev.twinwire.scenarios.conformance;

import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.WorkStatus;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Assertions, in words for the report. */
public final class Check {
  private Check() {}

  public static void that(boolean condition, String otherwise) {
    if (!condition) {
      throw new AssertionError(otherwise);
    }
  }

  public static void equal(String what, long expected, long actual) {
    that(expected == actual, what + ": expected " + expected + ", got " + actual);
  }

  public static void equal(String what, Object expected, Object actual) {
    that(expected.equals(actual), what + ": expected " + expected + ", got " + actual);
  }

  static void bytes(String what, byte[] expected, byte[] actual) {
    int at = Arrays.mismatch(expected, actual);
    that(at < 0, what + ": wrong at byte " + at + " of " + expected.length);
  }

  /** Checks that private data arrived, with nothing after it but zeros. */
  static void padded(byte[] sent, byte[] arrived) {
    bytes("private data", Arrays.copyOf(sent, Math.max(sent.length, arrived.length)), arrived);
  }

  /** Checks that a status is a legal one, and returns its name. */
  static String oneOf(WorkStatus actual, WorkStatus... legal) {
    that(List.of(legal).contains(actual), "expected one of " + List.of(legal) + ", got " + actual);
    return actual.name();
  }

  /** Makes a call, and returns whether it was refused, which it may be only for these reasons. */
  static boolean isRefused(Runnable call, TransportException.Reason... legal) {
    try {
      call.run();
      return false;
    } catch (TransportException e) {
      that(
          List.of(legal).contains(e.reason()),
          "expected " + List.of(legal) + ", got " + e.reason() + ": " + e.getMessage());
      that(!Objects.toString(e.getMessage(), "").isBlank(), "a refusal has no message");
      return true;
    }
  }

  static void refused(String what, Runnable call, TransportException.Reason... legal) {
    that(isRefused(call, legal), what + " was accepted; expected " + List.of(legal));
  }

  static void invalid(String what, Runnable call) {
    refused(what, call, TransportException.Reason.INVALID);
  }

  static void busy(String what, AutoCloseable resource) throws Exception {
    try {
      resource.close();
    } catch (TransportException e) {
      equal("closing " + what, TransportException.Reason.BUSY, e.reason());
      return;
    }
    throw new AssertionError("closing " + what + " was accepted; expected BUSY");
  }

  /** Checks misuse for which the SPI names no exception: either kind that blames the caller. */
  static void misuse(String what, Runnable call) {
    try {
      invalid(what, call);
    } catch (IllegalStateException | IllegalArgumentException e) {
      that(e.getMessage() != null, what + " was refused with no message");
    }
  }

  static void fails(String what, Class<? extends RuntimeException> type, Runnable call) {
    try {
      call.run();
    } catch (RuntimeException e) {
      that(type.isInstance(e), what + ": expected " + type.getSimpleName() + ", got " + e);
      return;
    }
    throw new AssertionError(what + " was accepted; expected " + type.getSimpleName());
  }
}
