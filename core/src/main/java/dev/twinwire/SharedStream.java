package dev.twinwire;

import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.nio.channels.ByteChannel;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * The {@link ByteStream} of a {@link SharedEndpoint}. The rules of {@link SharedWorker} apply.
 *
 * <p>Its three views block, as those of a socket do, and keep no bytes of their own. They report a
 * time-out as {@link java.net.SocketTimeoutException}, an interrupt as {@link
 * java.io.InterruptedIOException} with the flag set, a close here as {@link
 * java.nio.channels.ClosedChannelException}, and any other failure as {@link java.io.IOException}.
 * A close waits for pending writes, as {@link SharedEndpoint#close} does; {@link
 * SharedEndpoint#abort} releases a writer at once.
 *
 * <p>Each call is a hand-over to the progress thread. To move a few bytes at a time, wrap the views
 * in buffered streams.
 */
public interface SharedStream {
  /** Returns a view whose requests end as {@link Status#TIMED_OUT} this long after their call. */
  SharedStream withTimeout(Duration timeout);

  /** Appends bytes, and returns when the memory may be reused. */
  void write(MemorySegment memory) throws InterruptedException;

  /** Starts {@link #write}. */
  CompletableFuture<Void> writeAsync(MemorySegment memory);

  /** Waits for at least one byte, and returns how many it read, or {@link ByteStream#END}. */
  long read(MemorySegment memory) throws InterruptedException;

  /** Starts {@link #read}. */
  CompletableFuture<Long> readAsync(MemorySegment memory);

  /** Ends the outgoing stream behind all that was written, and leaves the incoming one open. */
  void shutdownOutput() throws InterruptedException;

  /** Starts {@link #shutdownOutput}. */
  CompletableFuture<Void> shutdownOutputAsync();

  /** Returns a channel for both directions. Closing it closes the endpoint, gracefully. */
  ByteChannel asChannel();

  /** Returns the incoming bytes. Closing this closes the endpoint, gracefully. */
  InputStream asInputStream();

  /**
   * Returns the outgoing bytes. Closing this only shuts the output down; but if its last write
   * timed out or was interrupted, it aborts the endpoint, so that the peer sees no clean end.
   */
  OutputStream asOutputStream();
}
