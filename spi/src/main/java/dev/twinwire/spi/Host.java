package dev.twinwire.spi;

import dev.twinwire.spi.internal.SystemHost;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Time, pages, threads and identity. The library takes these from nowhere else, so that a simulator
 * can own them all. Thread-safe.
 */
public interface Host {
  /** A time-out that never ends, or a limit that does not exist. */
  long UNLIMITED = Long.MAX_VALUE;

  /** Returns the host that this JVM runs on, with no pin limit. */
  static Host system() {
    return new SystemHost();
  }

  /** Returns monotonic time. Only differences mean anything, and the value may wrap. */
  long nanoTime();

  /**
   * Returns a clock that is much cheaper to read than {@link #nanoTime}, if there is one. Its value
   * only has to change at least every 10 ms. One thread at a time reads it.
   */
  default Optional<LongSupplier> newCoarseClock() {
    return Optional.empty();
  }

  /** Returns the time of day, for applications. The library itself goes by {@link #nanoTime}. */
  default InstantSource clock() {
    return InstantSource.system();
  }

  /** Returns the size of a page, a power of two. */
  int pageBytes();

  /** Returns how many bytes this process may pin, or {@link #UNLIMITED}. */
  long pinLimitBytes();

  /**
   * Maps zeroed, page-aligned memory that every thread may use.
   *
   * @throws TransportException {@code NO_RESOURCES} if there is not enough
   */
  Mapping map(long bytes);

  /** Starts a daemon thread. */
  Thread startThread(String name, Runnable body);

  /** Starts a thread for one short piece of a user's work: a virtual one on a real host. */
  default Thread startTask(String name, Runnable body) {
    return startThread(name, body);
  }

  /**
   * Runs work that may wait for the garbage collector, and for nothing else. A real host runs it on
   * another thread. The default, for hosts whose time stands still meanwhile, runs it at once.
   */
  default void offload(Runnable work) {
    work.run();
  }

  /**
   * Blocks the calling thread until it is unparked or interrupted, or the time is up. May return
   * early, and leaves the interrupt flag as it is.
   */
  void park(long timeoutNanos, Waiter waiter);

  /** Ends the thread's current {@link #park}, or else its next. */
  void unpark(Thread thread);

  /**
   * Is told that the calling thread is about to hand work to a thread of the library's. A simulator
   * learns from it which threads take part in a run. It throws nothing.
   */
  default void onHandOver() {}

  /**
   * Is told of a shared worker's request before it starts, for a simulator's record of the run.
   *
   * @param subject says what is requested
   * @param outcome completes when the request has ended
   */
  default void onRequest(Supplier<String> subject, CompletionStage<?> outcome) {}

  /** Returns the addresses of a host name or literal, in the order to try. May block for long. */
  default List<InetAddress> resolve(String name) throws UnknownHostException {
    return List.of(InetAddress.getAllByName(name));
  }

  /** Returns how long a thread should poll before it sleeps; 0 where that cannot help. */
  long spinNanos();

  /**
   * Returns a number, never 0, that no earlier call in this or another process is likely to have.
   */
  long newIncarnation();
}
