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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A port, with the connections that wait for an accept. Its methods are for the progress thread.
 */
final class Doorway {
  final ProgressLoop loop;
  final Lane accepts;
  final Listener listener;
  final InetSocketAddress address;
  final InetSocketAddress reachableAddress;

  private final List<Links> takers;
  private final SharedAcceptHandler handler;
  private final Deque<Link> arrivals = new ArrayDeque<>();

  /** By backend: a peer with several may arrive on each, and those must not use up turns. */
  private final Map<String, Integer> turns = new HashMap<>();

  private boolean closed;
  private @Nullable String deviceFailure;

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
    FrontSupport.onDeviceFailure(listener, cause -> deviceFailure = cause);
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
      int turn = turns.merge(FrontSupport.backendOf(arrival), 1, Integer::sum) - 1;
      Links taker = takers.get(Math.floorMod(turn, takers.size()));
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
    Link next = arrivals.poll();
    if (next == null && deviceFailure != null) {
      throw Failures.unstarted(Status.DEVICE_FAILED, deviceFailure);
    }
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
  private void keep(Link guest) {
    if (closed) {
      return;
    }
    arrivals.add(guest);
    long most = (long) takers.size() * loop.settings.maxEndpoints();
    var oldestFirst = arrivals.iterator();
    while (arrivals.size() > most && oldestFirst.hasNext()) {
      if (oldestFirst.next().isSpent()) {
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
      Link link = (Link) Objects.requireNonNull(FrontSupport.companion(bare));
      if (taker.loop.equals(loop)) {
        keep(link);
      } else {
        loop.execute(() -> keep(link));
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
