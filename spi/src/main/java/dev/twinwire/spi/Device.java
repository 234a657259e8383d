package dev.twinwire.spi;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An open context on one port. */
public interface Device extends AutoCloseable {
  /** Returns the device's name. */
  String name();

  /** Returns the local address that it listens and connects on. */
  InetAddress address();

  /** Returns what the device advertises. It may still refuse what is within these limits. */
  Limits limits();

  /** Returns the habits that it is known to have. */
  default Set<Trait> traits() {
    return Set.of();
  }

  /** Creates a protection domain. */
  Domain createDomain();

  /** Creates a completion queue that holds at least this many entries; overrunning it is fatal. */
  CompletionQueue createCompletionQueue(int entries);

  /**
   * Listens for {@link Event.ConnectRequested}.
   *
   * @param port the port, or 0 for any that is free
   * @throws TransportException {@code ADDRESS_IN_USE} if the port is taken
   */
  Acceptor listen(int port);

  /**
   * Like {@link #listen(int)}, on one address alone.
   *
   * @throws TransportException {@code INVALID} if the device cannot listen on that address
   */
  default Acceptor listen(InetSocketAddress local) {
    if (!address().equals(local.getAddress())) {
      throw new TransportException(
          TransportException.Reason.INVALID,
          "cannot listen on " + local + ": the address of " + name() + " is " + address());
    }
    return listen(local.getPort());
  }

  /**
   * Takes over a request that reached a device of the same backend and port. The caller answers it
   * before the next poll.
   *
   * @throws TransportException if it cannot; the connection has been ended then
   */
  default ConnectRequest adopt(DetachedRequest request) {
    throw new UnsupportedOperationException("this backend cannot take a connection over");
  }

  /**
   * Returns the next connection or asynchronous event, or null. Cheap enough for a polling loop: a
   * backend may ask the kernel only once a millisecond, but always does after {@link #await}. No
   * event is returned for an object that has been closed.
   *
   * @param nowNanos a recent reading of {@link Host#nanoTime}
   */
  @Nullable Event pollEvent(long nowNanos);

  /**
   * Sleeps until an armed completion queue fires, an event is pending, {@link #wake} is called or
   * the time is up. May return early. On a real host an interrupt should end it, and leave the flag
   * set.
   */
  void await(long timeoutNanos, Waiter waiter);

  /**
   * Ends the current {@link #await}, or else the next. Any thread, even after close; never blocks.
   */
  void wake();

  /**
   * Closes the context.
   *
   * @throws TransportException {@code BUSY}, naming it, if something made from it is still open
   */
  @Override
  void close();
}
