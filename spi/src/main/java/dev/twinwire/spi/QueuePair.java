package dev.twinwire.spi;

import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * One end of a reliable connection. It is connected at most once.
 *
 * <p>Work starts in the order posted, and a send is received only after earlier writes have landed.
 * A successful completion means that the peer's device has placed the data. A failed one puts the
 * queue pair in the error state, where all work, also what is posted later, completes as {@link
 * WorkStatus#FLUSHED} and the peer can no longer reach memory through it.
 */
public interface QueuePair extends ReceiveQueue, AutoCloseable {
  /** Returns the number in its completions, unique among the device's open queue pairs. */
  int number();

  /** Returns the most bytes that an inline request may carry; it may be less than was asked for. */
  int maxInlineBytes();

  /**
   * Starts to connect. Ends with {@link Event.Established}, {@link Event.Rejected} or {@link
   * Event.Unreachable}, unless the event is lost; so keep a deadline.
   *
   * @throws TransportException {@code INVALID} above {@link Limits#maxPrivateDataBytes}
   */
  void connect(InetSocketAddress remote, byte[] privateData);

  /**
   * Returns the address and port of this end, after {@link Event.Established} or {@link
   * ConnectRequest#accept}. Null before that, and from a device that cannot tell.
   */
  default @Nullable InetSocketAddress localAddress() {
    return null;
  }

  /**
   * Returns whether its connect ended as {@link Event.Unreachable} only because the peer still
   * remembered an earlier queue pair of this number. Then {@link #connect} may be called again, and
   * succeeds once the peer has let that one go.
   */
  default boolean mayConnectAgain() {
    return false;
  }

  /**
   * Asks the device whether it works and still has this queue pair connected. If so, outstanding
   * work is either being answered, if only to say that no receive is posted, or about to fail by
   * {@link QueuePairSpec#answerTimeout}. May be slow. A device that cannot tell returns false.
   */
  default boolean isKeptUp() {
    return false;
  }

  /**
   * Posts work, after {@link Event.Established} or {@link ConnectRequest#accept}. The request
   * objects may be reused as soon as this returns. An unsignaled request may hold its place in the
   * queue until a later signaled completion is polled.
   *
   * @return how many were accepted, from the start; fewer than {@code count} if the device has no
   *     room now, or if the next is invalid
   * @throws TransportException {@code INVALID} if the first request is invalid
   */
  int post(WorkRequest[] batch, int count);

  /** Enters the error state without telling the peer. */
  void fail();

  /** Enters the error state, and sends the peer {@link Event.Disconnected} if it is connected. */
  void disconnect();

  /**
   * Destroys the queue pair, and disconnects if need be. The device no longer touches memory for
   * it. Outstanding work may vanish, and completions already queued may or may not be polled.
   */
  @Override
  void close();
}
