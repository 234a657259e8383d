package dev.twinwire;

import dev.twinwire.spi.Capability;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A thread-safe messaging engine: a {@link Worker} on a progress thread of its own. Any thread may
 * use it and all that it hands out. An operation means what its namesake on the bare worker means,
 * and comes in two forms.
 *
 * <p><b>Blocking calls</b> return when the request is done, or throw {@link
 * RequestFailedException}. They suit virtual threads, and take memory that is confined to the
 * caller (which needs native access). An interrupt cancels the request, and {@link
 * InterruptedException} is thrown once it has ended; if it was too far along, the call ends as it
 * would have, with the flag set.
 *
 * <p><b>Asynchronous calls</b> return a future that completes only when the request has ended. Its
 * {@code cancel} cancels the request and waits for that end (in a callback it only asks), and its
 * {@code orTimeout} sets the request's deadline; it cannot be completed from outside. The call
 * throws {@link WrongThreadException} for confined memory, and {@link LimitException} if those that
 * are pending exceed an endpoint's {@link Settings#maxQueuedSends}, or receives {@link
 * Settings#maxRequests}, by 1,024. What only the worker can find wrong, such as a claim used twice
 * or a missing capability, fails the future with the exception that the blocking call throws.
 *
 * <p>Either way, once the outcome is known neither the library, the device nor a peer touches the
 * memory. Receives start in the order of the calls, and so does all that one endpoint sends.
 *
 * <p><b>Callbacks</b> (handlers, and a future's dependent actions) run on the progress thread. They
 * may make asynchronous calls, use this worker's methods that need no peer, and close anything; a
 * call that would wait throws {@link IllegalStateException}. What a handler throws is logged.
 *
 * <p>After the close, requests end as {@link Status#CLOSED}, and other calls that need the worker
 * throw {@link IllegalStateException}.
 *
 * <p><b>Back-pressure.</b> At {@link Settings#maxQueuedSends} or {@link Settings#maxRequests},
 * requests wait in order. Each endpoint's sends have their own queue, so a stuck peer holds up no
 * other. A blocking call always waits, and never throws for a full queue. A waiting request that is
 * cancelled or times out ends with {@link Effect#NONE}.
 *
 * <p><b>Failures of futures.</b> A cancelled future has a {@link
 * java.util.concurrent.CancellationException}, and one that ends by {@code orTimeout} has a {@link
 * java.util.concurrent.TimeoutException}. Their cause is the {@link RequestFailedException} with
 * the effect, as is that of the {@link InterruptedException} of a request that had been submitted.
 * {@code completeOnTimeout} sets a deadline too. {@code cancel} returns false if the request was
 * too far along, and the future then has its real outcome. A timed {@code get} leaves the request
 * pending and its memory in use. So does a cancel or time-out of a dependent stage.
 *
 * <p><b>Confined memory</b> reaches the engine as a raw address range, so its registration is not
 * kept between calls. Use pool memory for large, repeated transfers. Confined memory and {@link
 * #newArena} use a restricted method of the JDK. Without {@code --enable-native-access} for {@code
 * dev.twinwire.core} the JVM warns, or throws under {@code --illegal-native-access=deny}.
 *
 * <p><b>Other workers.</b> A callback may use another worker's asynchronous calls, replies, {@link
 * #statistics} and {@link #invalidate}. It may call methods such as {@link #allocate}, {@link
 * #peek}, {@code listen} and {@link #expose} only on its own worker, because on another they would
 * wait.
 *
 * <p><b>A callback that does not return.</b> A second thread, the <em>deputy</em>, then logs where
 * the callback is stuck and runs the worker in its place. Requests, cancels and closes end as
 * usual. The deputy steps in:
 *
 * <ul>
 *   <li>after 0.1 s, if the callback is in {@code System.exit}, so that a shutdown hook can close
 *       gracefully;
 *   <li>after 0.1 s, if the worker's close has used up {@link Settings#closeTimeout};
 *   <li>after {@code closeTimeout}, if any close or cancel is pending;
 *   <li>otherwise after the longer of {@link Settings#peerTimeout} and {@code closeTimeout}. At
 *       that time it also fails all connections as {@link Status#DEVICE_FAILED}.
 * </ul>
 *
 * <p>Both settings count as at least 1 s here, and the deputy may need another second to notice the
 * callback. While it stands in, new connections are rejected and call handlers wait. Failure
 * handlers and dependent actions run on other threads, at the same time as the stuck callback. They
 * run in order, unless one takes over 0.1 s or the close is running out of time.
 *
 * <p><b>An error on the progress thread.</b> An {@link Error} or unexpected exception inside the
 * library or the device, such as an {@link OutOfMemoryError}, ends the worker. The deputy destroys
 * the connections, and then ends every request as {@link Status#DEVICE_FAILED}. Later calls give
 * that error as their reason. What a handler or a logger throws does not end the worker. While the
 * heap stays full or the device does not destroy a connection, started requests stay pending,
 * because their memory may be in use.
 */
public interface SharedWorker extends SharedInbox, AutoCloseable {
  /**
   * Returns a view of this worker whose requests end as {@link Status#TIMED_OUT} this long after
   * their call. Endpoints, listeners and claims do not inherit the time-out. A view needs no close
   * of its own: closing it closes the worker.
   */
  @Override
  SharedWorker withTimeout(Duration timeout);

  /** Returns the local address that this worker listens and connects on. */
  InetAddress address();

  /** Returns whether the device has a capability that some operations need. */
  boolean supports(Capability capability);

  /** Starts to take every connection. See {@link #listen(int, SharedAcceptHandler)}. */
  default SharedListener listen(int port) {
    return listen(port, SharedIncoming::accept);
  }

  /**
   * Starts to take connections.
   *
   * @param port the port, or 0 for any that is free
   * @throws dev.twinwire.spi.TransportException if the port is taken
   */
  SharedListener listen(int port, SharedAcceptHandler handler);

  /** Listens on one address, as {@link Worker#listen(InetSocketAddress, AcceptHandler)} does. */
  default SharedListener listen(InetSocketAddress local, SharedAcceptHandler handler) {
    throw new UnsupportedOperationException();
  }

  /**
   * Listens for several workers of this context, which may include this one. Each new connection
   * goes to the next of them that is open, before its handshake. The handler runs on the thread of
   * that worker, so on several at once, and the endpoint belongs to it. A pause or close of the
   * listener does not hold back a connection that a worker already has.
   */
  default SharedListener distribute(
      InetSocketAddress local, List<SharedWorker> workers, SharedAcceptHandler handler) {
    throw new UnsupportedOperationException();
  }

  /** Makes a new connection, with no token. */
  default SharedEndpoint connect(InetSocketAddress peer) throws InterruptedException {
    return connect(peer, new byte[0]);
  }

  /**
   * Makes a new connection.
   *
   * @param token up to 4096 bytes for the peer's accept handler
   * @throws LimitException if the worker has no room for another endpoint
   */
  SharedEndpoint connect(InetSocketAddress peer, byte[] token) throws InterruptedException;

  /** Starts {@link #connect(InetSocketAddress)}. */
  default CompletableFuture<SharedEndpoint> connectAsync(InetSocketAddress peer) {
    return connectAsync(peer, new byte[0]);
  }

  /** Starts {@link #connect(InetSocketAddress, byte[])}. */
  CompletableFuture<SharedEndpoint> connectAsync(InetSocketAddress peer, byte[] token);

  /** Returns an endpoint as {@link #reconnecting(String, int, byte[])} does, with no token. */
  default SharedEndpoint reconnecting(String host, int port) {
    return reconnecting(host, port, new byte[0]);
  }

  /**
   * Returns, at once, an endpoint that connects by itself until it is closed, and again whenever it
   * loses its connection. Each attempt resolves the name anew and tries each of its addresses.
   *
   * <p>Requests made while it has no connection wait in order, for their deadline or {@link
   * Settings#connectTimeout} at most, and then fail with {@link Effect#NONE}. Those that had
   * started on a connection that is lost fail with it, and are never repeated; see {@link
   * RequestFailedException#isSafeToRetry}. Its failure handler is told of every loss.
   *
   * <p><b>Attempts.</b> The name is resolved on a separate thread, through the JVM's cache of
   * names. Its addresses are tried in order. They share {@code connectTimeout}, but each may take 2
   * s even if its share is less. The pause between attempts doubles from 50 ms to 2 s, or to a
   * quarter of {@code connectTimeout} if that is less. A random part of up to half is taken off
   * each pause. A peer that rejects the token is tried again, like one that is down.
   *
   * <p><b>Differences from other endpoints:</b>
   *
   * <ul>
   *   <li>A request that has waited for {@code connectTimeout} fails as {@link Status#UNREACHABLE},
   *       with the reason for each address. Receives that wait for a connection do not hold up the
   *       worker's other receives.
   *   <li>A receive that had started fails with its connection, like any other request. Messages
   *       that had arrived can still be received, before those of the next connection.
   *   <li>If a send succeeded but may not have arrived, the next {@link SharedEndpoint#flush} fails
   *       with {@link Effect#UNKNOWN}. If there is no flush, {@link SharedEndpoint#closeAsync}
   *       does.
   *   <li>{@link SharedEndpoint#state} is {@code CONNECTING} while there is no connection, and
   *       {@link #describePending} says why.
   *   <li>{@link SharedEndpoint#remoteAddress} is that of the latest connection. It is unresolved
   *       before the first.
   *   <li>{@link SharedEndpoint#expose} lasts for one connection, and throws {@link
   *       IllegalStateException} while there is none. A flush waits for a connection.
   *   <li>{@link SharedEndpoint#close} gives the waiting sends one more attempt, within {@link
   *       Settings#closeTimeout}.
   * </ul>
   *
   * @param host a name or a literal address
   * @param token up to 4096 bytes for the peer's accept handler, presented each time
   */
  default SharedEndpoint reconnecting(String host, int port, byte[] token) {
    throw new UnsupportedOperationException();
  }

  /**
   * Takes registered memory from the pool, for transfers without a copy. Its content is undefined.
   * Any thread may close it.
   *
   * @throws LimitException if the memory cannot be pinned
   */
  Buffer allocate(long bytes);

  /**
   * Returns a shared arena of zeroed pool memory. Unlike any other arena, it is safe to close under
   * a transfer: the memory is kept until the request ends. Needs native access.
   */
  Arena newArena();

  /**
   * Lets every peer reach native memory, as {@link Worker#expose} does.
   *
   * @throws WrongThreadException if the memory is confined
   * @throws LimitException if the memory cannot be pinned
   */
  SharedExposure expose(MemorySegment memory, Set<Right> rights);

  /**
   * Sets the handler for calls with this id, or with null removes it. See {@link Worker#handle} for
   * the order of calls, and for what their bodies cost.
   */
  void handle(int handlerId, @Nullable SharedCallHandler handler);

  /**
   * Sets a handler whose calls have their bodies in pool memory, so that large ones arrive without
   * a copy. The body is lent until the handler has both answered and returned, or the worker
   * closes. The reply may be sent from the body.
   */
  default void handleLent(int handlerId, SharedCallHandler handler) {
    throw new UnsupportedOperationException();
  }

  /**
   * Sets a handler that may block. Each call gets a thread from {@link
   * dev.twinwire.spi.Host#startTask}, so calls run side by side. Bodies are lent, as by {@link
   * #handleLent}. The worker's close interrupts the handlers that still run, and waits for them
   * within {@link Settings#closeTimeout}.
   *
   * <p>Handlers start in the order that {@link Worker#handle} describes. Each call costs two more
   * hand-overs between threads than with {@link #handleLent}.
   */
  default void handleBlocking(int handlerId, BlockingCallHandler handler) {
    throw new UnsupportedOperationException();
  }

  /** Forgets cached registrations, as {@link Worker#invalidate} does. Never waits. */
  void invalidate(MemorySegment memory);

  /** Returns the counters as they are now. Never waits, and works after the close. */
  Statistics statistics();

  /**
   * Says what waits, a line each: every pending request, peers' calls that are unanswered or wait
   * for room, and unreceived messages that hold their sender up or have outlived it.
   */
  String describePending();

  /**
   * Closes as {@link Worker#close} does, after all that was submitted before, and waits for that
   * even if interrupted. A callback does not wait, and leaves the audit's verdict to a later call.
   * May be repeated. It takes at most {@link Settings#closeTimeout} and five seconds, even if the
   * progress thread has died or is stuck in a callback.
   *
   * <p>Stop the threads that own buffers or arenas first, or the audit reports those as leaks.
   *
   * <p>If callbacks keep the worker busy for 2 s past {@code closeTimeout}, it aborts its
   * connections and serves no more calls. The remaining callbacks then run on another thread. They
   * may own buffers, so such a close logs leaks instead of throwing.
   *
   * @throws LeakException once, after closing, if something was left, such as a buffer never freed
   * @throws IllegalStateException if the device has not let go of the requests' memory by then
   */
  @Override
  void close();
}
