package dev.twinwire;

import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint's ordered bytes, in each direction, as on a TCP socket. The rules of {@link Worker}
 * on threads and requests apply. The stream has its own flow control: a reader that stands still
 * stops its writer, and no message or call. But pending writes count against {@link
 * Settings#maxQueuedSends}, and a flush or a graceful close waits for them.
 *
 * <p>A worker takes in up to {@link Settings#streamBufferBytes} that nobody has read yet. They can
 * still be read after the peer has gone, until the endpoint is closed here. Behind them comes the
 * {@link #END}, if the peer shut its output down or closed gracefully, and else the connection's
 * failure. With a peer whose release has no streams, requests end as {@link Status#REFUSED}.
 *
 * <p>A worker refuses new connections while the unread bytes of peers that have gone fill {@link
 * Settings#sharedStreamBytes}.
 */
public interface ByteStream {
  /** The length that a read reports when the peer will write no more and all has been read. */
  long END = -1;

  /**
   * Appends bytes to the stream. The request is done when the memory may be reused, which has to
   * wait while the peer's buffer is full. Writes that are pending together may end in any order. A
   * small write is copied, and a large one goes straight from its memory.
   *
   * <p>A write that is cancelled before it has begun is left out, with {@link Effect#NONE}. One
   * that is given up half-way would leave a hole in the stream, so it fails the endpoint.
   *
   * <p>A write is small up to {@link Settings#eagerBytes}, and at most 32 KiB. A small write that
   * has begun is finished in spite of a cancel. A large write has begun as soon as the peer is told
   * of it, even if the peer has no room for it yet. Closing the arena under a write also fails the
   * endpoint.
   */
  long write(MemorySegment memory, long offset, long length, Completion completion);

  /** Writes a whole segment. */
  default long write(MemorySegment memory, Completion completion) {
    return write(memory, 0, memory.byteSize(), completion);
  }

  /** Writes several segments, in order, as one request. */
  long write(List<MemorySegment> parts, Completion completion);

  /**
   * Ends the outgoing stream behind all that was written, and leaves the incoming one open. Later
   * writes end as {@link Status#CLOSED}. May be repeated.
   */
  long shutdownOutput(Completion completion);

  /**
   * Reads at least one byte. {@link Result#length} tells how many, or is {@link #END}. Reads get
   * their bytes in the order started, and one that is cancelled takes none.
   *
   * <p>A read of no bytes takes none, and ends when another read would. So it tells an event loop
   * when to call {@link #tryRead}.
   */
  long read(MemorySegment memory, long offset, long length, Completion completion);

  /** Reads into a whole segment. */
  default long read(MemorySegment memory, Completion completion) {
    return read(memory, 0, memory.byteSize(), completion);
  }

  /**
   * Copies bytes that have arrived, and returns how many: 0 if there are none, or {@link #END}.
   * Once it has some, it stops before bytes that {@link #tryTake} could have.
   *
   * @throws RequestFailedException where a read would fail
   */
  long tryRead(MemorySegment memory, long offset, long length);

  /**
   * Takes the next bytes without a copy, if they came from a large write and fill a pool buffer of
   * their own. The caller must close it. Returns null otherwise: use {@link #tryRead} then.
   */
  @Nullable Buffer tryTake();

  /** Returns how many bytes can be read without waiting. */
  long available();
}
