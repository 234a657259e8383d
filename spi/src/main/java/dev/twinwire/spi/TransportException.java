package dev.twinwire.spi;

import org.jspecify.annotations.Nullable;

/**
 * A device or host refused a call. The message gives the cause and, where there is one, the fix.
 */
public final class TransportException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Why the call was refused. */
  public enum Reason {
    /** There is no such backend, library, device or address here. */
    UNAVAILABLE,
    /** A limit was reached ({@code ENOMEM}). */
    NO_RESOURCES,
    /** The arguments, or the object's state, do not allow it ({@code EINVAL}). */
    INVALID,
    /** The pages cannot be pinned with these rights ({@code EFAULT}). */
    BAD_MEMORY,
    /** The object is in use ({@code EBUSY}). */
    BUSY,
    /** The port is taken ({@code EADDRINUSE}). */
    ADDRESS_IN_USE,
    /** Anything else. */
    OTHER
  }

  /** Why the call was refused. */
  private final Reason reason;

  /** Creates an exception with no cause. */
  public TransportException(Reason reason, String message) {
    this(reason, message, null);
  }

  /** Creates an exception. */
  public TransportException(Reason reason, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.reason = reason;
  }

  /** Returns why the call was refused. */
  public Reason reason() {
    return reason;
  }
}
