package dev.twinwire.spi;

/**
 * Receives for several queue pairs. When one of them fails, only the receive that it was filling is
 * flushed, and {@link Event.LastReceiveReached} follows.
 */
public interface SharedReceiveQueue extends ReceiveQueue, AutoCloseable {
  /**
   * Destroys the queue; its receives vanish.
   *
   * @throws TransportException {@code BUSY} if a queue pair uses it
   */
  @Override
  void close();
}
