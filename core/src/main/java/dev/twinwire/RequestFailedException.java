package dev.twinwire;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A request ended with a status other than {@link Status#DONE}. It has ended, so its memory is the
 * caller's again. Any thread may use this and all that it hands out.
 */
public final class RequestFailedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** How it ended. */
  private final Status status;

  /** What it did before. */
  private final Effect effect;

  /** The cause in words. */
  private final String detail;

  /** The handler's code. */
  private final int errorCode;

  private final transient @Nullable SharedMessage truncated;

  /** Creates an exception for a bare worker's result, and keeps no reference to that. */
  public RequestFailedException(Result result) {
    this(result.status(), result.effect(), result.detail(), null, result.errorCode());
  }

  /** Creates an exception from what its methods return. */
  public RequestFailedException(
      Status status, Effect effect, String detail, @Nullable SharedMessage truncated) {
    this(status, effect, detail, truncated, 0);
  }

  /** Creates an exception with a handler's error code. */
  public RequestFailedException(
      Status status,
      Effect effect,
      String detail,
      @Nullable SharedMessage truncated,
      int errorCode) {
    super(status.name() + (detail.isEmpty() ? "" : ": " + detail));
    this.status = status;
    this.effect = Objects.requireNonNull(effect, "effect");
    this.detail = detail;
    this.truncated = truncated;
    this.errorCode = errorCode;
  }

  /** Returns how the request ended. */
  public Status status() {
    return status;
  }

  /** Returns what it did before it ended, which tells whether it is safe to repeat. */
  public Effect effect() {
    return effect;
  }

  /** Returns the cause in words, or the peer's error text; empty if the status says it all. */
  public String detail() {
    return detail;
  }

  /**
   * Returns the sender, tag and full length of the message, if a {@link SharedWorker}'s receive or
   * call ended as {@link Status#TRUNCATED}. Null otherwise, and in a deserialized exception.
   */
  public @Nullable SharedMessage truncated() {
    return truncated;
  }

  /** Returns the code with which the peer's handler failed the call; 0 if it gave none. */
  public int errorCode() {
    return errorCode;
  }

  /**
   * Returns whether its effect is {@link Effect#NONE}, so that doing it again cannot do it twice.
   * Whether that would help depends on the status.
   */
  public boolean isSafeToRetry() {
    return effect == Effect.NONE;
  }
}
