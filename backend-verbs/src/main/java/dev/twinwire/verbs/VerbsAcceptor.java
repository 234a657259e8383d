package dev.twinwire.verbs;

import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.ConnectRequest;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.TransportException;
import dev.twinwire.verbs.Structs.CmId;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * A listening {@code rdma_cm_id} for each address of a device. It owns the ids of its requests
 * until they are answered. The kernel's own wildcard would bring requests for other devices too.
 */
final class VerbsAcceptor extends Resource implements Acceptor {
  private static final int MAX_PORT = 0xFFFF;

  /** The kernel lowers this to {@code net.rdma_ucm.max_backlog}. */
  private static final int BACKLOG = Integer.MAX_VALUE;

  /** A free port of one address may be taken on the next. */
  private static final int MOST_PORTS_TRIED = 16;

  private final VerbsDevice device;
  private final Set<Request> unanswered = new LinkedHashSet<>();
  private final List<Long> ids = new ArrayList<>();
  private final InetSocketAddress address;

  VerbsAcceptor(VerbsDevice device, int port) {
    super("acceptor");
    Result.requireRange("a port", port, 0, MAX_PORT);
    this.device = device;
    address = new InetSocketAddress(device.address(), listenOnAll(port, MOST_PORTS_TRIED));
    use(device);
  }

  /** Returns the port that it got. */
  private int listenOnAll(int wanted, int tries) {
    int port = wanted;
    try {
      for (InetAddress local : device.addresses()) {
        long id = device.connections.createId(this::onEvent);
        ids.add(id);
        String action = "listen on " + local.getHostAddress() + " port " + port;
        ConnectionManager.bind(id, local, port).check(action);
        CFunction.RDMA_LISTEN.call(id, BACKLOG).check(action);
        port = SocketAddresses.decode(id + CmId.SRC_STORAGE).getPort();
      }
      return port;
    } catch (TransportException e) {
      ids.forEach(device.connections::destroyId);
      ids.clear();
      if (port != wanted && tries > 1 && e.reason() == TransportException.Reason.ADDRESS_IN_USE) {
        return listenOnAll(wanted, tries - 1);
      }
      throw e;
    }
  }

  @Override
  public InetSocketAddress address() {
    return address;
  }

  private void onEvent(CmEvent event) {
    if (event.type() == Abi.RDMA_CM_EVENT_CONNECT_REQUEST) {
      Request request = new Request(event);
      unanswered.add(request);
      device.events.add(this, new Event.ConnectRequested(this, request));
    }
  }

  @Override
  VerbsDevice device() {
    return device;
  }

  @Override
  void destroy() {
    unanswered.forEach(request -> request.refuse(new byte[0]));
    unanswered.clear();
    ids.forEach(device.connections::destroyId);
  }

  @Override
  public String toString() {
    return "acceptor on port " + address.getPort();
  }

  private final class Request implements ConnectRequest {
    private final CmEvent event;
    private final InetSocketAddress remoteAddress;

    Request(CmEvent event) {
      this.event = event;
      remoteAddress = SocketAddresses.decode(event.id() + CmId.DST_STORAGE);
    }

    @Override
    public InetSocketAddress remoteAddress() {
      return remoteAddress;
    }

    @Override
    public byte[] privateData() {
      return event.privateData().clone();
    }

    @Override
    public void accept(QueuePair queuePair, byte[] privateData) {
      requireOpen();
      requireUnanswered();
      ConnectionManager.checkPrivateData(privateData);
      VerbsQueuePair pair = sibling(queuePair, VerbsQueuePair.class);
      pair.requireUnused();
      unanswered.remove(this);
      pair.connection().accept(event, privateData);
    }

    @Override
    public void reject(byte[] privateData) {
      ConnectionManager.checkPrivateData(privateData);
      // Closing the acceptor has rejected it already.
      if (isOpen()) {
        requireUnanswered();
        unanswered.remove(this);
        refuse(privateData);
      }
    }

    private void requireUnanswered() {
      if (!unanswered.contains(this)) {
        throw new IllegalStateException("the request from " + remoteAddress + " has been answered");
      }
    }

    private void refuse(byte[] privateData) {
      try (Arena arena = Arena.ofConfined()) {
        // This fails only if the peer has gone.
        CFunction.RDMA_REJECT.call(
            event.id(),
            arena.allocateFrom(ValueLayout.JAVA_BYTE, privateData).address(),
            privateData.length);
      }
      device.connections.destroyId(event.id());
    }
  }
}
