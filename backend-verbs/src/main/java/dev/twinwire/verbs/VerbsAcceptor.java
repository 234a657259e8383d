package dev.twinwire.verbs;

import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.TransportException;
import dev.twinwire.verbs.Structs.CmId;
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
  private final Set<VerbsRequest> unanswered = new LinkedHashSet<>();
  private final List<Long> ids = new ArrayList<>();
  private final List<InetAddress> hosts;
  private final InetSocketAddress address;

  VerbsAcceptor(VerbsDevice device, InetAddress host, int port) {
    super("acceptor");
    Result.requireRange("a port", port, 0, MAX_PORT);
    this.device = device;
    hosts = host.equals(device.address()) ? device.addresses() : List.of(host);
    address = new InetSocketAddress(host, listenOnAll(port, MOST_PORTS_TRIED));
    use(device);
  }

  /** Returns the port that it got. */
  private int listenOnAll(int wanted, int tries) {
    int port = wanted;
    try {
      for (InetAddress local : hosts) {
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
      VerbsRequest request = new VerbsRequest(device, event, unanswered::remove);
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
    unanswered.forEach(VerbsRequest::turnAway);
    unanswered.clear();
    ids.forEach(device.connections::destroyId);
  }

  @Override
  public String toString() {
    return "acceptor on port " + address.getPort();
  }
}
