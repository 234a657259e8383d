package dev.twinwire.core.flow;

/** The eager bytes that a worker shares out. An endpoint keeps its share until it is gone. */
public final class SharedBytes {
  private final long mostPerEndpoint;
  private long spare;

  public SharedBytes(long bytes) {
    spare = bytes;
    mostPerEndpoint = bytes / 4;
  }

  public long spare() {
    return spare;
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
