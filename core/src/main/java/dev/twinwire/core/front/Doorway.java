package dev.twinwire.core.front;

import dev.twinwire.Endpoint;
import dev.twinwire.Incoming;
import dev.twinwire.Listener;
import dev.twinwire.SharedAcceptHandler;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedIncoming;
import dev.twinwire.Status;
import dev.twinwire.Worker;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * A port, with the connections that wait for an accept. Its methods are for the progress thread.
 */
final class Doorway {
  private record Arrival(Endpoint bare, SharedEndpoint endpoint) {}

  final ProgressLoop loop;
  final Lane accepts;
  final InetSocketAddress address;
  final InetSocketAddress reachableAddress;
  private final Links links;
  private final Listener listener;
  private final Deque<Arrival> arrivals = new ArrayDeque<>();
  private boolean closed;

  Doorway(Links links, int port, SharedAcceptHandler handler) {
    this.links = links;
    loop = links.loop;
    accepts = new Lane(Lane.Kind.ACCEPTS, loop.settings);
    listener = loop.worker.listen(port, incoming -> decide(incoming, handler));
    address = listener.address();
    reachableAddress = listener.reachableAddress();
  }

  private void decide(Incoming incoming, SharedAcceptHandler handler) {
    if (!loop.isRunning()) {
      incoming.reject("the worker is closing");
    } else if (loop.callbacks.areDiverted()) {
      incoming.reject("the worker is held up by a callback");
    } else {
      loop.callbacks.run("an accept handler", () -> handler.onConnect(new Knock(incoming)));
    }
  }

  long accept(Operation<SharedEndpoint> operation) {
    if (closed) {
      throw Failures.unstarted(Status.CLOSED, "the listener is closed");
    }
    Arrival next = arrivals.poll();
    return next == null ? Worker.BUSY : operation.endWith(next.endpoint);
  }

  @SuppressWarnings("NullAway") // Null is the one value of Void.
  long close(Operation<Void> operation) {
    closed = true;
    arrivals.clear();
    listener.close();
    loop.dispatcher.endWaiting(accepts, _ -> true, Status.CLOSED, "the listener is closed");
    return operation.endWith(null);
  }

  /** A server that never calls accept must not collect ended connections for ever. */
  private void makeRoom() {
    var oldestFirst = arrivals.iterator();
    while (arrivals.size() > loop.settings.maxEndpoints() && oldestFirst.hasNext()) {
      if (oldestFirst.next().bare.state() == Endpoint.State.CLOSED) {
        oldestFirst.remove();
      }
    }
  }

  private final class Knock implements SharedIncoming {
    private final Incoming incoming;

    Knock(Incoming incoming) {
      this.incoming = incoming;
    }

    @Override
    public InetSocketAddress remoteAddress() {
      return incoming.remoteAddress();
    }

    @Override
    public byte[] token() {
      return incoming.token();
    }

    @Override
    public SharedEndpoint accept() {
      return loop.reenter(this::admit);
    }

    private SharedEndpoint admit() {
      Endpoint bare = incoming.accept();
      SharedEndpoint endpoint = links.endpoint(bare);
      arrivals.add(new Arrival(bare, endpoint));
      makeRoom();
      return endpoint;
    }

    @Override
    public void reject(String reason) {
      loop.reenter(() -> {
        incoming.reject(reason);
        return true;
      });
    }
  }
}
