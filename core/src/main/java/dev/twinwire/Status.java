package dev.twinwire;

import java.io.Serializable;
import java.util.List;

/**
 * How a request ended. An open set: treat one that you do not know as a failure. There is one
 * instance of each constant, also after deserialization.
 */
public final class Status implements Serializable {
  private static final long serialVersionUID = 1;

  /** It succeeded. */
  public static final Status DONE = new Status("done");

  /** The message was longer than the memory, which holds its beginning. */
  public static final Status TRUNCATED = new Status("truncated");

  /** It was cancelled here. */
  public static final Status CANCELLED = new Status("cancelled");

  /** Its deadline passed. */
  public static final Status TIMED_OUT = new Status("timed-out");

  /** The peer gave up its half of this transfer, which by itself leaves the connection usable. */
  public static final Status WITHDRAWN = new Status("withdrawn");

  /** Its endpoint or worker was closed here. */
  public static final Status CLOSED = new Status("closed");

  /** The peer closed the connection gracefully. */
  public static final Status PEER_CLOSED = new Status("peer-closed");

  /** The peer died, aborted, fell silent or broke the protocol, or the connection broke. */
  public static final Status PEER_FAILED = new Status("peer-failed");

  /** The peer turned down a connection or a call, or a descriptor is not this peer's. */
  public static final Status REFUSED = new Status("refused");

  /** Nobody listens at the address, or it cannot be reached. */
  public static final Status UNREACHABLE = new Status("unreachable");

  /** The peer's call handler failed. */
  public static final Status REMOTE_ERROR = new Status("remote-error");

  /**
   * The request's memory was unmapped, or its arena closed, before it ended.
   *
   * <p>The library can detect such a close, but cannot prevent it. The consequence depends on the
   * request:
   *
   * <ul>
   *   <li>For a send, the peer's receive ends as {@link #WITHDRAWN}, and never succeeds with wrong
   *       bytes. Over TCP the connection may fail too.
   *   <li>For a receive or read that is copied, nothing is overwritten.
   *   <li>For a one-sided write, the peer's memory may hold garbage.
   *   <li>For a receive or read with {@link Settings#zeroCopyReceives}, the device may overwrite
   *       the next owner of the addresses.
   * </ul>
   *
   * <p>A mapped file that has been truncated also gives this status. The connection survives that,
   * unless it happens in the middle of a transfer over TCP.
   */
  public static final Status MEMORY_LOST = new Status("memory-lost");

  /**
   * It would have exceeded a limit here. For example, a reply was longer than {@link
   * Settings#maxCallBytes}, or the JVM had no memory for it.
   */
  public static final Status OVER_LIMIT = new Status("over-limit");

  /**
   * The local device was removed or broke, or a {@link SharedWorker}'s progress thread died or was
   * stuck in a callback.
   */
  public static final Status DEVICE_FAILED = new Status("device-failed");

  private static final List<Status> KNOWN =
      List.of(
          DONE,
          TRUNCATED,
          CANCELLED,
          TIMED_OUT,
          WITHDRAWN,
          CLOSED,
          PEER_CLOSED,
          PEER_FAILED,
          REFUSED,
          UNREACHABLE,
          REMOTE_ERROR,
          MEMORY_LOST,
          OVER_LIMIT,
          DEVICE_FAILED);

  /** What identifies it. */
  private final String name;

  private Status(String name) {
    this.name = name;
  }

  /** Returns a stable name in lower case, such as {@code timed-out}. */
  public String name() {
    return name;
  }

  @Override
  public String toString() {
    return name;
  }

  /** Returns the constant of this name, or this if a later release wrote it. */
  private Object readResolve() {
    return KNOWN.stream().filter(known -> known.name.equals(name)).findFirst().orElse(this);
  }
}
