package dev.twinwire.core.front;

import dev.twinwire.AcceptHandler;
import dev.twinwire.Arrival;
import dev.twinwire.Endpoint;
import dev.twinwire.Incoming;
import dev.twinwire.Listener;
import dev.twinwire.SharedAcceptHandler;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedIncoming;
import dev.twinwire.Status;
import dev.twinwire.Worker;
import dev.twinwire.core.engine.FrontSupport;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/**
 * A port, with the connections that wait for an accept. Its methods are for the progress thread.
 */
final class Doorway {
  /** A connection that waits for an accept, and how this thread can tell that it has ended. */
  private record Guest(SharedEndpoint endpoint, BooleanSupplier hasEnded) {}

  final ProgressLoop loop;
  final Lane accepts;
  final Listener listener;
  final InetSocketAddress address;
  final InetSocketAddress reachableAddress;

  private final List<Links> takers;
  private final SharedAcceptHandler handler;
  private final Deque<Guest> arrivals = new ArrayDeque<>();
  private int nextTaker;
  private boolean closed;

  private Doorway(
      Links links,
      List<Links> takers,
      SharedAcceptHandler handler,
      Function<Doorway, Listener> opener) {
    this.takers = takers;
    this.handler = handler;
    loop = links.loop;
    accepts = new Lane(Lane.Kind.ACCEPTS, loop.settings);
    listener = opener.apply(this);
    address = listener.address();
    reachableAddress = listener.reachableAddress();
  }

  /** Opens one whose own worker takes the connections. */
  static Doorway of(
      Links links, SharedAcceptHandler handler, Function<AcceptHandler, Listener> opener) {
    return new Doorway(
        links, List.of(links), handler, self -> opener.apply(peer -> self.decide(links, peer)));
  }

  static Doorway distributing(
      Links links, InetSocketAddress local, List<Links> takers, SharedAcceptHandler handler) {
    return new Doorway(
        links, takers, handler, self -> links.loop.worker.distribute(local, self::handOver));
  }

  private void handOver(Arrival arrival) {
    for (int tries = 0; tries < takers.size(); tries++) {
      Links taker = takers.get(nextTaker);
      nextTaker = (nextTaker + 1) % takers.size();
      if (taker.loop.isRunning()) {
        arrival.handTo(taker.loop.worker, peer -> decide(taker, peer));
        return;
      }
    }
    arrival.reject();
  }

  /** Runs on the thread of the worker that has the connection. */
  private void decide(Links taker, Incoming incoming) {
    if (!taker.loop.isRunning()) {
      incoming.reject("the worker is closing");
    } else if (taker.loop.callbacks.areDiverted()) {
      incoming.reject("the worker is held up by a callback");
    } else {
      taker.loop.callbacks.run(
          "an accept handler", () -> handler.onConnect(new Knock(taker, incoming)));
    }
  }

  long accept(Operation<SharedEndpoint> operation) {
    if (closed) {
      throw Failures.unstarted(Status.CLOSED, "the listener is closed");
    }
    Guest next = arrivals.poll();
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
  private void keep(Guest guest) {
    if (closed) {
      return;
    }
    arrivals.add(guest);
    long most = (long) takers.size() * loop.settings.maxEndpoints();
    var oldestFirst = arrivals.iterator();
    while (arrivals.size() > most && oldestFirst.hasNext()) {
      if (oldestFirst.next().hasEnded.getAsBoolean()) {
        oldestFirst.remove();
      }
    }
  }

  private final class Knock implements SharedIncoming {
    private final Links taker;
    private final Incoming incoming;

    Knock(Links taker, Incoming incoming) {
      this.taker = taker;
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
      return taker.loop.reenter(this::admit);
    }

    private SharedEndpoint admit() {
      Endpoint bare = incoming.accept();
      SharedEndpoint endpoint = taker.endpoint(bare);
      if (taker.loop.equals(loop)) {
        keep(new Guest(endpoint, () -> bare.state() == Endpoint.State.CLOSED));
      } else {
        Link link = (Link) Objects.requireNonNull(FrontSupport.companion(bare));
        loop.execute(() -> keep(new Guest(endpoint, () -> link.ended)));
      }
      return endpoint;
    }

    @Override
    public void reject(String reason) {
      taker.loop.reenter(() -> {
        incoming.reject(reason);
        return true;
      });
    }
  }
}
