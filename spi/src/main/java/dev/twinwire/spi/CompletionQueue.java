package dev.twinwire.spi;

/** Where work ends. Each work queue completes in order; different queues have no mutual order. */
public interface CompletionQueue extends AutoCloseable {
  /** Fills the array's objects from the start, and returns how many. Fewer means none was left. */
  int poll(WorkCompletion[] into);

  /**
   * Makes the next completion end a {@link Device#await}, once. Those already queued need not, so
   * arm, poll again, and only then wait; and arm again before every wait.
   */
  void arm();

  /**
   * Destroys the queue.
   *
   * @throws TransportException {@code BUSY} if a queue pair uses it
   */
  @Override
  void close();
}
