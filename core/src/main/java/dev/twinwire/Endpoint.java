package dev.twinwire;

import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;

/**
 * One connection to a peer. The rules of {@link Worker} on threads and requests apply.
 *
 * <p>Once it is closing or has failed, operations still return an id, and end with the reason.
 * Messages that had arrived whole can be received after the peer has gone. Until they are, or the
 * endpoint is closed here, they count against {@link Settings#sharedUnexpectedMessages}.
 *
 * <p>Writes land in the order started, and a message never overtakes an earlier write. Otherwise,
 * one-sided operations that are pending together have no order.
 */
public interface Endpoint extends Inbox, AutoCloseable {
  /** The stages of an endpoint's life, in order; stages may be skipped. */
  enum State {
    /** The handshake is under way. */
    CONNECTING,
    /** Operations flow. */
    OPEN,
    /** It is closing or has failed, and some requests have yet to end. */
    CLOSING,
    /** The connection is gone. */
    CLOSED
  }

  /** Returns the current stage. */
  State state();

  /** Returns the peer's address. Any thread. */
  InetSocketAddress remoteAddress();

  /**
   * Returns the address and port of this end. Until it has connected, and on a device that cannot
   * tell, that is the worker's address with port 0. Any thread.
   */
  default InetSocketAddress localAddress() {
    throw new UnsupportedOperationException();
  }

  /**
   * Returns the name of the backend that carries it, such as {@code verbs}. It is empty while a
   * worker with several has yet to choose. Any thread.
   */
  default String path() {
    throw new UnsupportedOperationException();
  }

  /** Returns its counters as they are now. Any thread, at any time. */
  default EndpointStatistics statistics() {
    throw new UnsupportedOperationException();
  }

  /** Returns the id of the request that connects it, to cancel, time or await; 0 if accepted. */
  long connectRequest();

  /**
   * Sets who is told, once, when the connection ends other than by a close here. That is after its
   * requests have ended, or in the next progress if it has happened already.
   */
  void onFailure(FailureHandler handler);

  /**
   * Sends a message. The request is done when the memory may be reused, which can be before the
   * peer has the message, or only after the peer has posted a receive. With nothing outstanding,
   * the message is posted before this returns; otherwise by a later progress. Allocates nothing in
   * the steady state. A send that ends with {@link Effect#NONE} reaches no receive's memory as a
   * success, though the peer may have discarded it.
   */
  long send(long tag, MemorySegment memory, long offset, long length, Completion completion);

  /** Sends a whole segment. */
  default long send(long tag, MemorySegment memory, Completion completion) {
    return send(tag, memory, 0, memory.byteSize(), completion);
  }

  /** Sends several segments, in order, as one message. */
  long send(long tag, List<MemorySegment> parts, Completion completion);

  /** Returns its byte stream, which is the same each time. */
  default ByteStream stream() {
    throw new UnsupportedOperationException();
  }

  /**
   * Calls the peer's {@link CallHandler} and ends with its reply in {@link Result#body}, or as
   * {@link Status#REMOTE_ERROR} or {@link Status#REFUSED} with the text in {@link Result#detail}.
   *
   * <p>The peer refuses a call if it has no such handler, if the body exceeds its {@link
   * Settings#maxCallBytes} or its memory, or if it is closing. A refused call is safe to retry.
   * After a deadline or a lost connection, a call is safe to retry only if it had not left. The
   * library never repeats a call.
   *
   * <p>The reply is new native memory that only the garbage collector frees, like a body of {@link
   * Worker#handle}. For large replies, pass memory of your own.
   */
  long call(int handlerId, MemorySegment body, Completion completion);

  /**
   * Calls the peer's handler and puts its reply into the caller's own memory; {@link Result#length}
   * tells how long it is. One that is too long fills the memory and ends as {@link
   * Status#TRUNCATED}. Allocates nothing in the steady state. The two segments must not overlap.
   */
  default long call(int handlerId, MemorySegment body, MemorySegment reply, Completion completion) {
    throw new UnsupportedOperationException();
  }

  /** Calls with a body made of several segments, and fills several with the reply, in order. */
  default long call(
      int handlerId, List<MemorySegment> body, List<MemorySegment> reply, Completion completion) {
    throw new UnsupportedOperationException();
  }

  /**
   * Writes into the peer's exposed memory. Done when the peer's device has the bytes; its CPU is
   * sure to see them once it has received a later message or call from this endpoint.
   *
   * @throws IndexOutOfBoundsException if the range is outside either memory
   * @throws IllegalArgumentException if the region lacks the right
   */
  long write(
      MemorySegment memory,
      long offset,
      long length,
      RemoteRegion region,
      long regionOffset,
      Completion completion);

  /** Reads from the peer's exposed memory, with the checks of {@link #write}. */
  long read(
      MemorySegment memory,
      long offset,
      long length,
      RemoteRegion region,
      long regionOffset,
      Completion completion);

  /**
   * Atomically replaces an aligned {@code long} at the peer if it has the expected value. The old
   * value is the {@link Result#value}. Atomic against other peers' atomics, not the peer's CPU.
   *
   * <p>A NIC's atomics are not atomic against the CPU's. So a peer that has {@code verbs} passes
   * the atomics that arrive over {@code tcp} and {@code shm} to its NIC, one at a time. A message
   * or write behind such an atomic is sent again when the atomic is done. If the NIC does not
   * finish within the peer's {@link Settings#peerTimeout}, the connection fails.
   */
  long compareAndSwap(
      RemoteRegion region, long regionOffset, long expected, long update, Completion completion);

  /** Atomically adds to an aligned {@code long} at the peer, like {@link #compareAndSwap}. */
  long fetchAndAdd(RemoteRegion region, long regionOffset, long addend, Completion completion);

  /**
   * Ends when every earlier send and one-sided operation has ended and the peer's device holds all
   * that they delivered. A send that waits for its receive holds the flush up.
   *
   * <p>That does not prove that the peer's application has the data; only a reply does. The data is
   * lost if the peer's process or device dies. It can also be lost if the peer's device is frozen
   * for over a second while the connection fails.
   */
  long flush(Completion completion);

  /**
   * Like {@link Worker#expose}, but the key works from this connection alone. It works for a peer
   * that gets the descriptor through this endpoint; to pass it another way, flush first. A NIC
   * cannot tie a mapped file to a connection, so a read-only one is copied, and the peer does not
   * see later changes to it.
   *
   * <p>This binds a memory window, so it needs {@link dev.twinwire.spi.Capability#MEMORY_WINDOWS}.
   * The connection sends nothing new until its earlier work is acknowledged, which takes about one
   * round trip.
   *
   * @throws UnsupportedOperationException if the device has no memory windows
   */
  Exposure expose(MemorySegment memory, Set<Right> rights);

  /**
   * Closes gracefully: takes no more operations, lets those under way finish, and is done if the
   * peer's device holds everything sent. Receives still unmatched end as {@link Status#CLOSED},
   * messages still unmatched are dropped, and the peer's calls that are not yet answered are not
   * waited for. After {@link Settings#closeTimeout}, or if this request is cancelled, it turns into
   * {@link #abort}. Never {@link Worker#BUSY}.
   */
  long close(Completion completion);

  /** Closes by force: pending requests end as {@link Status#CLOSED}. Never {@link Worker#BUSY}. */
  long abort(Completion completion);

  /** Starts a graceful close, and does not wait. Harmless if it or its worker is closed. */
  @Override
  void close();
}
