package dev.twinwire.sim;

import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.ConnectRequest;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.QueuePair;
import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.Set;

/** A listening port, and the requests that it has not answered yet. */
final class SimAcceptor extends Resource implements Acceptor {
  private enum Answer {
    NONE,
    GIVEN,
    /** The acceptor closed and rejected it. */
    FORCED
  }

  private final SimDevice device;
  private final int port;
  private final Set<Request> unanswered = new LinkedHashSet<>();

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
    Request request = new Request(caller, source, data, back);
    unanswered.add(request);
    Event event = new Event.ConnectRequested(this, request);
    device.announce(new Mailbox(world, () -> false), event, this, 0);
  }

  void stopListening() {
    process.acceptors.remove(port, this);
    for (Request request : unanswered) {
      request.answer = Answer.FORCED;
      request.caller.reject(request.back, process, new byte[0]);
    }
    unanswered.clear();
  }

  @Override
  void destroy() {
    stopListening();
    device.acceptors.remove(this);
  }

  private final class Request implements ConnectRequest {
    private final Connector caller;
    private final InetSocketAddress source;
    private final byte[] data;
    private final Connector.Line back;
    private Answer answer = Answer.NONE;

    Request(Connector caller, InetSocketAddress source, byte[] data, Connector.Line back) {
      this.caller = caller;
      this.source = source;
      this.data = data;
      this.back = back;
    }

    @Override
    public InetSocketAddress remoteAddress() {
      return source;
    }

    @Override
    public byte[] privateData() {
      return data.clone();
    }

    @Override
    public void accept(QueuePair queuePair, byte[] privateData) {
      synchronized (world) {
        enter();
        device.requireWorking();
        requireUnanswered();
        if (!(queuePair instanceof SimQueuePair own) || !own.domain.device.equals(device)) {
          throw invalid("the queue pair belongs to another device");
        }
        own.requireOpen();
        own.connector.accept(address(), caller, back, privateData);
        answered();
      }
    }

    @Override
    public void reject(byte[] privateData) {
      synchronized (world) {
        world.enter();
        if (answer != Answer.FORCED) {
          requireUnanswered();
          caller.reject(back, process, privateData);
          process.node.trace(TraceEvent.Kind.CONNECTION, 0, 0, 0, "reject");
          answered();
        }
      }
    }

    private void requireUnanswered() {
      if (answer != Answer.NONE) {
        throw new IllegalStateException("the connection request has been answered");
      }
    }

    private void answered() {
      answer = Answer.GIVEN;
      unanswered.remove(this);
    }
  }
}
