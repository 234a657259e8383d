package dev.twinwire;

import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * One connection of a {@link SharedWorker}, whose rules apply; or one after another, if it came
 * from {@link SharedWorker#reconnecting(String, int, byte[])}. Operations mean what they do on an
 * {@link Endpoint}. Compare with {@code equals}, which holds for all views of one connection.
 */
public interface SharedEndpoint extends SharedInbox, AutoCloseable {
  @Override
  SharedEndpoint withTimeout(Duration timeout);

  /** Returns the current stage. */
  Endpoint.State state();

  /** Returns the peer's address. */
  InetSocketAddress remoteAddress();

  /** See {@link Endpoint#localAddress}. One that reconnects tells of its latest connection. */
  default InetSocketAddress localAddress() {
    throw new UnsupportedOperationException();
  }

  /** See {@link Endpoint#path}. One that reconnects tells of its latest connection. */
  default String path() {
    throw new UnsupportedOperationException();
  }

  /** Returns its counters as they are now. One that reconnects counts all its connections. */
  default EndpointStatistics statistics() {
    throw new UnsupportedOperationException();
  }

  /**
   * Sets who is told, once, when the connection ends other than by a close here. That is after its
   * requests have ended, or soon if it has happened already.
   */
  void onFailure(SharedFailureHandler handler);

  /**
   * Returns its byte stream, with this view's time-out.
   *
   * @throws UnsupportedOperationException if it reconnects, since no stream outlasts a connection
   */
  default SharedStream stream() {
    throw new UnsupportedOperationException();
  }

  /**
   * Sends a message, and returns when the memory may be reused. That can be before the peer has the
   * message, or only after the peer has posted a receive.
   */
  default void send(long tag, MemorySegment memory) throws InterruptedException {
    send(tag, List.of(memory));
  }

  /** Sends several segments, in order, as one message. */
  void send(long tag, List<MemorySegment> parts) throws InterruptedException;

  /** Starts {@link #send(long, MemorySegment)}. */
  default CompletableFuture<Void> sendAsync(long tag, MemorySegment memory) {
    return sendAsync(tag, List.of(memory));
  }

  /** Starts {@link #send(long, List)}. */
  CompletableFuture<Void> sendAsync(long tag, List<MemorySegment> parts);

  /**
   * Calls the peer's handler and returns its reply, which is the caller's to keep. The handler's
   * failure is {@link Status#REMOTE_ERROR}.
   */
  MemorySegment call(int handlerId, MemorySegment body) throws InterruptedException;

  /** Starts {@link #call(int, MemorySegment)}. */
  CompletableFuture<MemorySegment> callAsync(int handlerId, MemorySegment body);

  /**
   * Calls the peer's handler, puts its reply into the caller's own memory, and returns the part of
   * that which was filled. A reply that is too long fills it all and fails as {@link
   * Status#TRUNCATED}, with its length in {@link RequestFailedException#truncated}. The two
   * segments must not overlap.
   */
  default MemorySegment call(int handlerId, MemorySegment body, MemorySegment reply)
      throws InterruptedException {
    return reply.asSlice(0, call(handlerId, List.of(body), List.of(reply)));
  }

  /** Starts {@link #call(int, MemorySegment, MemorySegment)}. */
  default CompletableFuture<MemorySegment> callAsync(
      int handlerId, MemorySegment body, MemorySegment reply) {
    throw new UnsupportedOperationException();
  }

  /**
   * Calls with a body made of several segments, fills several with the reply, in order, and returns
   * the reply's length.
   */
  default long call(int handlerId, List<MemorySegment> body, List<MemorySegment> reply)
      throws InterruptedException {
    throw new UnsupportedOperationException();
  }

  /** Starts {@link #call(int, List, List)}. */
  default CompletableFuture<Long> callAsync(
      int handlerId, List<MemorySegment> body, List<MemorySegment> reply) {
    throw new UnsupportedOperationException();
  }

  /**
   * Writes a whole segment into the peer's exposed memory, and returns when its device has the
   * bytes; see {@link Endpoint#write}.
   *
   * @throws IndexOutOfBoundsException if the range is outside the region
   * @throws IllegalArgumentException if the region lacks the right
   */
  void write(MemorySegment memory, RemoteRegion region, long regionOffset)
      throws InterruptedException;

  /** Starts {@link #write}. */
  CompletableFuture<Void> writeAsync(MemorySegment memory, RemoteRegion region, long regionOffset);

  /** Fills a whole segment from the peer's exposed memory, with the checks of {@link #write}. */
  void read(MemorySegment memory, RemoteRegion region, long regionOffset)
      throws InterruptedException;

  /** Starts {@link #read}. */
  CompletableFuture<Void> readAsync(MemorySegment memory, RemoteRegion region, long regionOffset);

  /** Does {@link Endpoint#compareAndSwap}, and returns the value that it found. */
  long compareAndSwap(RemoteRegion region, long regionOffset, long expected, long update)
      throws InterruptedException;

  /** Starts {@link #compareAndSwap}. */
  CompletableFuture<Long> compareAndSwapAsync(
      RemoteRegion region, long regionOffset, long expected, long update);

  /** Does {@link Endpoint#fetchAndAdd}, and returns the value that it found. */
  long fetchAndAdd(RemoteRegion region, long regionOffset, long addend) throws InterruptedException;

  /** Starts {@link #fetchAndAdd}. */
  CompletableFuture<Long> fetchAndAddAsync(RemoteRegion region, long regionOffset, long addend);

  /** Waits until the peer's device holds all that earlier sends and writes delivered. */
  void flush() throws InterruptedException;

  /** Starts {@link #flush}. */
  CompletableFuture<Void> flushAsync();

  /**
   * Like {@link SharedWorker#expose}, but for this connection alone: {@link Endpoint#expose}.
   *
   * @throws UnsupportedOperationException if the device has no memory windows
   */
  SharedExposure expose(MemorySegment memory, Set<Right> rights);

  /**
   * Closes gracefully, as {@link Endpoint#close(Completion)} does, and waits for the end, whatever
   * it is; {@link #closeAsync} also tells whether everything was delivered. An interrupt turns it
   * into {@link #abort}, and the flag stays set. A callback does not wait. May be repeated.
   */
  @Override
  void close();

  /** Starts {@link #close}. The future succeeds if the peer's device holds everything sent. */
  CompletableFuture<Void> closeAsync();

  /**
   * Closes by force, and waits until pending requests have ended as {@link Status#CLOSED}. A
   * callback does not wait. May be repeated.
   */
  void abort();

  /** Starts {@link #abort}. */
  CompletableFuture<Void> abortAsync();
}
