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

  private final transient @Nullable SharedMessage truncated;

  /** Creates an exception for a bare worker's result, and keeps no reference to that. */
  public RequestFailedException(Result result) {
    this(result.status(), result.effect(), result.detail(), null);
  }

  /** Creates an exception from what its methods return. */
  public RequestFailedException(
      Status status, Effect effect, String detail, @Nullable SharedMessage truncated) {
    super(status.name() + (detail.isEmpty() ? "" : ": " + detail));
    this.status = status;
    this.effect = Objects.requireNonNull(effect, "effect");
    this.detail = detail;
    this.truncated = truncated;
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
   * Returns the sender, tag and full length of the message, if a {@link SharedWorker}'s receive
   * ended as {@link Status#TRUNCATED}. Null otherwise, and in a deserialized exception.
   */
  public @Nullable SharedMessage truncated() {
    return truncated;
  }
}
