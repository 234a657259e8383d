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
 *
 * <p><b>Memory.</b> Any segment can be sent, received, read or written. Its kind decides the cost,
 * and what happens if it is freed under a request.
 *
 * <ul>
 *   <li>Pool memory ({@link #allocate}, {@link #newArena}) needs no copy, and is kept until the
 *       request ends. Another worker treats it as the application's own memory, and cannot see it
 *       freed.
 *   <li>Memory of another arena, or a mapped file, is sent without a copy through a cached memory
 *       region (MR). It is filled by copying, unless {@link Settings#zeroCopyReceives} is on. See
 *       {@link Status#MEMORY_LOST} for a close under a request.
 *   <li>A raw address, memory of {@code Arena.global()} and a direct byte buffer are registered for
 *       each transfer, unless {@link Settings#cacheRawMemory} is on. The worker cannot see them
 *       freed.
 *   <li>Heap memory is always copied.
 * </ul>
 *
 * <p>Messages of up to {@link Settings#eagerBytes} are normally copied at both ends, which is
 * faster than a round trip. A read or write that fits a packet is copied too, unless it is in pool
 * memory. In a list of segments, those that fit a packet are always copied.
 */
public interface Worker extends Inbox, AutoCloseable {
  /**
   * Returned in place of an id when too many requests are pending. Nothing was started and no
   * callback will run: call {@link #progress} and try again.
   */
  long BUSY = 0;

  /** Returns the local address that this worker listens and connects on. Any thread. */
  InetAddress address();

  /**
   * Returns whether all its devices have a capability that some operations need. Any thread.
   *
   * <p>A worker that has {@code verbs} therefore supports only what its NIC does, even for peers
   * over TCP.
   */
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
   * <p>Buffers of up to 1 MiB are cut from registered slabs, in powers of two from 64 bytes. A slab
   * that has been idle for one to two seconds goes back to the host. A larger buffer is mapped and
   * registered on its own, and released when it is freed.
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
   * <p>If the arena is closed earlier, peers can overwrite the next owner of its addresses. The
   * worker notices the close only at its next sweep, within about a second.
   *
   * <p>An exposure has its own memory region (MR), and Linux counts a page once for each MR. So
   * exposed pool memory counts twice against the pin limit. A file on disk can be exposed for
   * reading only.
   *
   * @throws LimitException if the memory cannot be pinned
   * @throws UnsupportedOperationException for {@link Right#ATOMIC} on a device without atomics
   */
  Exposure expose(MemorySegment memory, Set<Right> rights);

  /**
   * Sets the handler for calls with this id, or with null removes it.
   *
   * <p>Each body is new native memory that the handler may keep. Only the garbage collector frees
   * it, and until then it counts against {@code -XX:MaxDirectMemorySize}. A process that drops
   * large bodies grows up to that limit, and needs explicit collections to be enabled. {@link
   * #handleLent} avoids this.
   *
   * <p>A call is <em>small</em> up to 32 KiB, or a sixteenth of {@link Settings#maxCallBytes} if
   * that is less. One endpoint's small calls reach their handlers in the order sent, and may
   * overtake a large call. No call overtakes an earlier one-sided write.
   */
  void handle(int handlerId, @Nullable CallHandler handler);

  /**
   * Sets a handler whose calls have their bodies in pool memory, so that large ones arrive without
   * a copy and nothing is allocated. The body and the {@link Call} are lent until the handler has
   * both answered and returned, or the worker closes; after that they serve other calls. The reply
   * may be sent from the body.
   *
   * <p>If a body would take the last quarter of the pin limit, it is received by copying into
   * unpinned memory instead.
   */
  default void handleLent(int handlerId, CallHandler handler) {
    throw new UnsupportedOperationException();
  }

  /**
   * Asks a request to end as {@link Status#CANCELLED}. What happens depends on how far it has come:
   *
   * <ul>
   *   <li>A request that is still queued, an unmatched receive and a flush end at once, with {@link
   *       Effect#NONE}.
   *   <li>A send whose last byte has not left is withdrawn, with {@link Effect#NONE}. A receive or
   *       claim that had matched it ends as {@link Status#WITHDRAWN}.
   *   <li>A receive that has matched gets half of {@link Settings#cancelGrace} to finish. Then its
   *       message is lost, and a send that is still under way ends as {@link Status#WITHDRAWN}.
   *   <li>A read or write that is partly posted stops there, with {@link Effect#UNKNOWN}.
   *   <li>A request that is wholly with the device ends as it would have.
   *   <li>A call ends without its reply. The handler may run anyway; see {@link Call#isCancelled}.
   *   <li>A connect or a graceful close aborts the endpoint.
   * </ul>
   *
   * <p>A request ends only when nothing can touch its memory. If that needs the peer, and the peer
   * does not answer within {@link Settings#cancelGrace}, the endpoint fails. The device then has up
   * to a second to drain.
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
   * <p>Before each sleep it polls for {@link Settings#spinTime}, without yielding its core.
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
