package dev.twinwire.core.flow;

/** The eager bytes that a worker shares out. An endpoint keeps its share until it is gone. */
public final class SharedBytes {
  private final long total;
  private final long mostPerEndpoint;
  private long spare;

  public SharedBytes(long bytes) {
    total = bytes;
    spare = bytes;
    mostPerEndpoint = bytes / 4;
  }

  public long spare() {
    return spare;
  }

  /**
   * Returns whether some can go to an endpoint that has not run short. Half is kept for those that
   * have.
   */
  boolean isPlentiful() {
    return spare > total / 2;
  }

  /** Returns how much of what it wants an endpoint gets, given what it has. */
  long take(long wanted, long has) {
    long share = Math.min(wanted, Math.min(spare, mostPerEndpoint - has));
    spare -= share;
    return share;
  }

  void giveBack(long bytes) {
    spare += bytes;
  }
}
