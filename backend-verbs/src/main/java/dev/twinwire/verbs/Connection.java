package dev.twinwire.verbs;

import dev.twinwire.spi.Event;
import dev.twinwire.spi.TransportException;
import dev.twinwire.verbs.Structs.ConnParam;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * One queue pair's handshake and farewell. Each step is driven by an event, so no call waits for
 * the peer. librdmacm never sees the queue pair, which lives in another context, only its number.
 */
final class Connection {
  private enum State {
    UNUSED,
    /** Finding the route, or waiting for the answer to our request. */
    CONNECTING,
    /** Waiting for the peer to confirm our answer. */
    ACCEPTED,
    ESTABLISHED,
    /**
     * Turned down as the successor of a connection that the peer still has.
     *
     * <p>qedr and ionic reuse QP numbers, and any driver does after a reboot. A peer that remembers
     * the number rejects the request as stale. The library then connects again, until {@code
     * connectTimeout}. If the reused number is the listener's, the kernel repeats the request after
     * about 4 s.
     */
    STALE,
    ENDED
  }

  private static final int RESOLVE_TIMEOUT_MILLIS = 5000;

  // Reasons for a rejection, from the InfiniBand specification. No user-space header has them.
  private static final int INVALID_SERVICE_ID = 8;
  private static final int STALE_CONNECTION = 10;
  private static final int CONSUMER_REJECT = 28;

  private final VerbsQueuePair pair;
  private final VerbsDevice device;
  private final int trafficClass;
  private State state = State.UNUSED;
  private long id;
  private @Nullable InetSocketAddress localAddress;
  private byte[] privateData = new byte[0];
  private int initiatorDepth;
  private int responderResources;

  Connection(VerbsQueuePair pair, VerbsDevice device, int trafficClass) {
    this.pair = pair;
    this.device = device;
    this.trafficClass = trafficClass;
    initiatorDepth = device.attributes.initiatorDepth();
    responderResources = device.attributes.responderResources();
  }

  boolean isUnused() {
    return state == State.UNUSED || wasStale();
  }

  @Nullable InetSocketAddress localAddress() {
    return localAddress;
  }

  boolean wasStale() {
    return state == State.STALE;
  }

  void connect(InetSocketAddress remote, byte[] data) {
    ConnectionManager.checkPrivateData(data);
    if (remote.isUnresolved()) {
      throw Result.invalid("the host name " + remote.getHostString() + " is not resolved");
    }
    id = device.connections.createId(this::onEvent);
    privateData = data.clone();
    state = State.CONNECTING;
    attempt(() -> resolveAddress(remote));
  }

  /** Takes over the id of a request. From here on, a failure is an event. */
  void accept(CmEvent request, byte[] data) {
    id = request.id();
    device.connections.handle(id, this::onEvent);
    privateData = data.clone();
    state = State.ACCEPTED;
    attempt(() -> {
      activate(request);
      send(CFunction.RDMA_ACCEPT, "accept the connection");
    });
    if (state == State.ENDED) {
      // The caller may post as soon as it has accepted, and that work must end.
      pair.fail();
    }
  }

  void disconnect() {
    if (state == State.ESTABLISHED) {
      // This fails only if the connection has ended, and then an event is on its way.
      CFunction.RDMA_DISCONNECT.call(id);
    } else {
      // rdma_disconnect does nothing during a handshake, while destroying the id tells the peer.
      release();
    }
  }

  /** Data has overtaken the peer's confirmation, which may be lost. */
  void onFirstData() {
    if (state == State.ACCEPTED) {
      CFunction.RDMA_NOTIFY.call(id, Abi.IBV_EVENT_COMM_EST);
    }
  }

  void release() {
    if (id != 0) {
      device.connections.destroyId(id);
      id = 0;
    }
    state = State.ENDED;
  }

  private void onEvent(CmEvent event) {
    switch (event.type()) {
      case Abi.RDMA_CM_EVENT_ADDR_RESOLVED -> attempt(this::resolveRoute);
      case Abi.RDMA_CM_EVENT_ROUTE_RESOLVED ->
          attempt(() -> send(CFunction.RDMA_CONNECT, "send the connection request"));
      case Abi.RDMA_CM_EVENT_CONNECT_RESPONSE -> attempt(() -> confirm(event));
      case Abi.RDMA_CM_EVENT_ESTABLISHED -> establish(new byte[0]);
      case Abi.RDMA_CM_EVENT_REJECTED -> onRejected(event);
      case Abi.RDMA_CM_EVENT_DISCONNECTED -> onDisconnected();
      case Abi.RDMA_CM_EVENT_ADDR_ERROR ->
          lose("no RDMA device answers at the peer's address: " + event.describeStatus());
      case Abi.RDMA_CM_EVENT_ROUTE_ERROR ->
          lose("there is no route to the peer: " + event.describeStatus());
      case Abi.RDMA_CM_EVENT_UNREACHABLE, Abi.RDMA_CM_EVENT_CONNECT_ERROR ->
          lose("the peer did not finish the handshake: " + event.describeStatus());
      case Abi.RDMA_CM_EVENT_DEVICE_REMOVAL -> release();
      default -> {} // A bond's failover and the end of time-wait need nothing from us.
    }
  }

  private void resolveAddress(InetSocketAddress remote) {
    InetAddress local = device.addressFor(remote.getAddress());
    String action =
        "reach " + remote.getAddress().getHostAddress() + " from " + local.getHostAddress();
    if ((local instanceof Inet6Address) != (remote.getAddress() instanceof Inet6Address)) {
      throw Result.invalid(
          "cannot " + action + "; open the device on an address of the same IP version");
    }
    try (Arena arena = Arena.ofConfined()) {
      long source = SocketAddresses.encode(arena, local, 0, local);
      long target = SocketAddresses.encode(arena, remote.getAddress(), remote.getPort(), local);
      CFunction.RDMA_RESOLVE_ADDR.call(id, source, target, RESOLVE_TIMEOUT_MILLIS).check(action);
    }
  }

  /** The class becomes part of the route, which the request then tells the peer. */
  private void resolveRoute() {
    if (trafficClass != 0) {
      try (Arena arena = Arena.ofConfined()) {
        long value = Memory.allocate(arena, Byte.BYTES);
        Memory.putByte(value, trafficClass);
        CFunction.RDMA_SET_OPTION
            .call(id, Abi.RDMA_OPTION_ID, Abi.RDMA_OPTION_ID_TOS, value, Byte.BYTES)
            .check("set the traffic class");
      }
    }
    CFunction.RDMA_RESOLVE_ROUTE.call(id, RESOLVE_TIMEOUT_MILLIS).check("look for a route");
  }

  private void confirm(CmEvent answer) {
    activate(answer);
    CFunction.RDMA_ESTABLISH.call(id).check("confirm the connection");
    establish(answer.privateData());
  }

  /**
   * More reads in flight than the peer can serve would break the connection, so take the lesser.
   */
  private void activate(CmEvent offer) {
    localAddress = SocketAddresses.decode(id + Structs.CmId.SRC_STORAGE);
    initiatorDepth = Math.min(initiatorDepth, offer.initiatorDepth());
    responderResources = Math.min(responderResources, offer.responderResources());
    pair.activate(id, initiatorDepth, responderResources);
  }

  private void send(CFunction function, String action) {
    try (Arena arena = Arena.ofConfined()) {
      long parameters = Memory.allocate(arena, ConnParam.SIZE);
      Memory.putLong(
          parameters + ConnParam.PRIVATE_DATA,
          arena.allocateFrom(ValueLayout.JAVA_BYTE, privateData).address());
      Memory.putByte(parameters + ConnParam.PRIVATE_DATA_LEN, privateData.length);
      Memory.putByte(parameters + ConnParam.RESPONDER_RESOURCES, responderResources);
      Memory.putByte(parameters + ConnParam.INITIATOR_DEPTH, initiatorDepth);
      Memory.putByte(parameters + ConnParam.FLOW_CONTROL, 1);
      Memory.putByte(parameters + ConnParam.RETRY_COUNT, pair.timers.retries());
      Memory.putByte(parameters + ConnParam.RNR_RETRY_COUNT, pair.timers.rnrRetries());
      Memory.putByte(parameters + ConnParam.SRQ, pair.sharesReceives() ? 1 : 0);
      Memory.putInt(parameters + ConnParam.QP_NUM, pair.number());
      function.call(id, parameters).check(action);
    }
  }

  private void establish(byte[] data) {
    if (state != State.ESTABLISHED) {
      state = State.ESTABLISHED;
      device.events.add(pair, new Event.Established(pair.number(), data));
    }
  }

  private void onRejected(CmEvent event) {
    if (state == State.CONNECTING && event.status() == CONSUMER_REJECT) {
      abort(new Event.Rejected(pair.number(), false, event.privateData()));
    } else if (state == State.CONNECTING && event.status() == INVALID_SERVICE_ID) {
      abort(new Event.Rejected(pair.number(), true, new byte[0]));
    } else if (event.status() == STALE_CONNECTION) {
      boolean asked = state == State.CONNECTING;
      lose("the peer still had a connection to an earlier queue pair of this number");
      state = asked ? State.STALE : state;
    } else {
      lose("the peer gave up the handshake: " + event.describeStatus());
    }
  }

  private void onDisconnected() {
    // The peer may send, and hang up, with its confirmation lost or still on the way.
    establish(new byte[0]);
    // Destroying the id answers the peer's farewell, which it would otherwise repeat for a minute.
    release();
    device.events.add(pair, new Event.Disconnected(pair.number()));
  }

  private void attempt(Runnable step) {
    try {
      step.run();
    } catch (TransportException e) {
      lose(String.valueOf(e.getMessage()));
    }
  }

  private void lose(String cause) {
    if (state == State.ESTABLISHED) {
      onDisconnected();
    } else {
      abort(new Event.Unreachable(pair.number(), cause));
    }
  }

  private void abort(Event outcome) {
    release();
    device.events.add(pair, outcome);
  }
}
