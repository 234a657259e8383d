package dev.twinwire.memory;

/** An operation on remote memory failed. Unless its reason says otherwise, it changed nothing. */
public final class MemoryException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Why it failed. Later releases may add reasons. */
  public enum Reason {
    /** The server has no room, or cannot pin the memory. */
    FULL,
    /** A block has this tag already. */
    DUPLICATE_TAG,
    /** No block has this tag. */
    UNKNOWN_TAG,
    /** A block, or the data for it, does not have the size that was stated. */
    SIZE_MISMATCH,
    /** A space has this name already. */
    SPACE_EXISTS,
    /** The space was never created, was destroyed, or was lost when the server restarted. */
    NO_SUCH_SPACE,
    /** This is not the server process that held the space, so its contents are lost. */
    SERVER_RESTARTED,
    /** Another client has the space open, and this one was told not to take it over. */
    IN_USE,
    /** A newer client has taken the space over. */
    FENCED,
    /** The server could not be reached, or did not answer in time. */
    DISCONNECTED,
    /** A commit may or may not have been applied; {@link Space#reconnect} finds out. */
    IN_DOUBT,
    /** The peer speaks another version of the protocol, or broke it. */
    PROTOCOL
  }

  private final Reason reason;

  /** Creates an exception. */
  public MemoryException(Reason reason, String message) {
    super(message);
    this.reason = reason;
  }

  /** Creates an exception with a cause. */
  public MemoryException(Reason reason, String message, Throwable cause) {
    super(message, cause);
    this.reason = reason;
  }

  /** Returns why the operation failed. */
  public Reason reason() {
    return reason;
  }
}
