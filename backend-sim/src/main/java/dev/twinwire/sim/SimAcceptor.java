package dev.twinwire.sim;

import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.Event;
import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.Set;

/** A listening port, and the requests that it has not answered yet. */
final class SimAcceptor extends Resource implements Acceptor {
  private final SimDevice device;
  private final int port;
  private final Set<SimRequest> unanswered = new LinkedHashSet<>();

  SimAcceptor(SimDevice device, int port) {
    super(device.process, "acceptor");
    this.device = device;
    this.port = port;
    process.acceptors.put(port, this);
    device.acceptors.add(this);
  }

  @Override
  public InetSocketAddress address() {
    return new InetSocketAddress(device.address(), port);
  }

  void offer(Connector caller, InetSocketAddress source, byte[] data, Connector.Line back) {
    SimRequest.Knock knock = new SimRequest.Knock(caller, source, address(), data, back);
    SimRequest request = new SimRequest(device, knock, unanswered::remove);
    unanswered.add(request);
    Event event = new Event.ConnectRequested(this, request);
    device.announce(new Mailbox(world, () -> false), event, this, 0);
  }

  void stopListening() {
    process.acceptors.remove(port, this);
    unanswered.forEach(SimRequest::turnAway);
    unanswered.clear();
  }

  @Override
  void destroy() {
    stopListening();
    device.acceptors.remove(this);
  }
}
