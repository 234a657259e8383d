package dev.twinwire;

import dev.twinwire.spi.Capability;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A single-threaded messaging engine, with a device for each of its backends. Nothing happens
 * between calls: requests advance and callbacks run only inside {@link #progress}, {@link #await}
 * and {@link #close}.
 *
 * <p><b>Threads.</b> A worker, and everything that it hands out, belongs to the thread that created
 * it, and throws {@link WrongThreadException} on any other. The exceptions say so: {@link #wake},
 * {@link #invalidate}, {@link #statistics}, {@link Buffer#close} and plain getters.
 *
 * <p><b>Requests.</b> An operation returns an id that is never 0 and is not reused while anybody
 * could plausibly still hold it, or else {@link #BUSY}. Each request ends exactly once, by a call
 * of its {@link Completion}, never from inside the call that started it. Until then its memory
 * belongs to the library; afterwards neither the library, the device nor a peer touches it.
 *
 * <p><b>After the close</b>, whatever would start something throws {@link IllegalStateException}.
 *
 * <p><b>Callbacks</b> may start operations and close anything, the worker too, but may not call
 * {@code progress}, {@code await} or {@code awaitWork}. An exception that they throw is logged; an
 * {@link Error} comes out of {@code progress}, and leaves the worker intact.
 */
public interface Worker extends Inbox, AutoCloseable {
  /**
   * Returned in place of an id when too many requests are pending. Nothing was started and no
   * callback will run: call {@link #progress} and try again.
   */
  long BUSY = 0;

  /** Returns the local address that this worker listens and connects on. Any thread. */
  InetAddress address();

  /** Returns whether all its devices have a capability that some operations need. Any thread. */
  boolean supports(Capability capability);

  /**
   * Starts to take connections.
   *
   * @param port the port, or 0 for any that is free
   * @throws dev.twinwire.spi.TransportException if the port is taken
   */
  Listener listen(int port, AcceptHandler handler);

  /**
   * Starts to take connections on one address of this host. The wildcard stands for {@link
   * #address}. An RDMA device that does not have the address is left out.
   *
   * @throws dev.twinwire.spi.TransportException if the port is taken, or no device has the address
   */
  default Listener listen(InetSocketAddress local, AcceptHandler handler) {
    throw new UnsupportedOperationException();
  }

  /**
   * Listens like {@link #listen(InetSocketAddress, AcceptHandler)}, for several workers: the
   * handler gets each connection before its handshake, and chooses a worker for it.
   */
  default Listener distribute(InetSocketAddress local, ArrivalHandler handler) {
    throw new UnsupportedOperationException();
  }

  /**
   * Takes over a connection, and starts its handshake. The handler decides on it once its token has
   * come. The endpoint takes operations at once, and its failure handler is told if the peer gives
   * up first. If this throws one of the following, the peer is refused.
   *
   * @throws LimitException if the worker has no room for another endpoint
   * @throws dev.twinwire.spi.TransportException if the connection has been rejected or taken, or
   *     the device has failed
   */
  default Endpoint adopt(Arrival arrival, AcceptHandler handler) {
    throw new UnsupportedOperationException();
  }

  /**
   * Starts to connect, with no token. See {@link #connect(InetSocketAddress, byte[], Completion)}.
   */
  default Endpoint connect(InetSocketAddress peer) {
    return connect(peer, new byte[0], Completion.IGNORE);
  }

  /**
   * Starts to connect. The endpoint takes operations at once; they wait for the connection and
   * share its fate. Every call makes a new connection, also to the same peer.
   *
   * @param token up to 4096 bytes for the peer's {@link AcceptHandler}
   * @param completion ends the request {@link Endpoint#connectRequest}
   * @throws LimitException if the worker has no room for another endpoint
   * @throws dev.twinwire.spi.TransportException if its device has failed
   */
  Endpoint connect(InetSocketAddress peer, byte[] token, Completion completion);

  /**
   * Takes registered memory from the pool, for transfers without a copy. Its content is undefined.
   *
   * @throws LimitException if the memory cannot be pinned
   */
  Buffer allocate(long bytes);

  /**
   * Returns an arena of zeroed pool memory, confined to this thread. Unlike any other arena, it is
   * safe to close under a transfer: the memory is kept until the request ends. Needs native access.
   */
  Arena newArena();

  /**
   * Lets every peer of this worker reach native memory, under a key for exactly this range. The
   * caller keeps the memory's arena open until the exposure is revoked.
   *
   * @throws LimitException if the memory cannot be pinned
   * @throws UnsupportedOperationException for {@link Right#ATOMIC} on a device without atomics
   */
  Exposure expose(MemorySegment memory, Set<Right> rights);

  /** Sets the handler for calls with this id, or with null removes it. */
  void handle(int handlerId, @Nullable CallHandler handler);

  /**
   * Sets a handler whose calls have their bodies in pool memory, so that large ones arrive without
   * a copy and nothing is allocated. The body and the {@link Call} are lent until the handler has
   * both answered and returned, or the worker closes; after that they serve other calls. The reply
   * may be sent from the body.
   */
  default void handleLent(int handlerId, CallHandler handler) {
    throw new UnsupportedOperationException();
  }

  /**
   * Asks a request to end as {@link Status#CANCELLED}. If it is too far along it ends as it would
   * have. If that needs the peer, and the peer does not answer within {@link Settings#cancelGrace},
   * the endpoint fails.
   *
   * @return false if the request has already ended, in which case nothing happens
   */
  boolean cancel(long request);

  /**
   * Sets or replaces a request's deadline: after this long it is cancelled, as {@link
   * Status#TIMED_OUT}.
   *
   * @return false if the request has already ended, in which case nothing happens
   */
  boolean setTimeout(long request, long timeoutNanos);

  /** Does what can be done without waiting, runs callbacks, and returns 0 if there was nothing. */
  int progress();

  /**
   * Sleeps until {@link #progress} may have something to do, {@link #wake} is called, or the time
   * is up ({@link Long#MAX_VALUE} for no limit). May return early. No wake-up is lost.
   */
  void awaitWork(long timeoutNanos);

  /**
   * Makes progress, and sleeps in between, until a request whose callback has not yet run ends. If
   * the thread is interrupted, the request is cancelled and the flag stays set.
   *
   * @return a result that stays valid
   * @throws IllegalArgumentException if the request's callback has run, as it may have during the
   *     wait for another
   */
  Result await(long request);

  /** Ends the current {@link #awaitWork}, or else the next. Any thread, at any time. */
  void wake();

  /**
   * Forgets cached registrations that overlap this memory. With {@link Settings#cacheRawMemory},
   * call it before freeing such memory. Any thread, under any lock: it only marks and queues, and
   * no transfer that starts after it returns uses the old registration.
   */
  void invalidate(MemorySegment memory);

  /** Returns the counters as they are now. Any thread, at any time. */
  Statistics statistics();

  /**
   * Says what waits, a line each: every pending request, peers' calls that are unanswered or wait
   * for room, and unreceived messages that hold their sender up or have outlived it.
   */
  String describePending();

  /**
   * Closes every endpoint gracefully, within {@link Settings#closeTimeout}; ends all requests;
   * revokes all exposures; frees everything; and audits that nothing is left. From a callback, this
   * happens when the callback has returned. May be repeated.
   *
   * @throws LeakException after closing, if something was left, such as a buffer never freed
   */
  @Override
  void close();
}
