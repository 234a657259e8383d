package dev.twinwire.scenarios.stream;

import dev.twinwire.AcceptHandler;
import dev.twinwire.Arrival;
import dev.twinwire.Endpoint;
import dev.twinwire.Incoming;
import dev.twinwire.LimitException;
import dev.twinwire.Listener;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.spi.TransportException;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/** A storm's connections: its listener, which pauses and hands over, and the ends that result. */
final class Reception {
  /** Both ends of every connection, in the order that they came to be. */
  final List<End> ends = new ArrayList<>();

  private final List<Node> servers;
  private final Memories memories;
  private final Dice dice;
  private final Listener listener;
  private final List<End> clients = new ArrayList<>();
  private final Queue<Arrival> held = new ArrayDeque<>();
  private boolean paused;

  /** Whether connects that are under way may fail; an arrival does not say whose it is. */
  private boolean mayRefuse;

  Reception(List<Node> servers, Memories memories) {
    this.servers = servers;
    this.memories = memories;
    dice = memories.dice;
    Node boss = servers.getFirst();
    InetSocketAddress local = new InetSocketAddress(boss.worker().address(), 0);
    listener =
        servers.size() == 1 && dice.oneIn(2)
            ? boss.worker().listen(local, incoming -> unlessPaused(() -> accept(boss, incoming)))
            : boss.worker().distribute(local, arrival -> unlessPaused(() -> onArrival(arrival)));
  }

  void dial(Node client) {
    Node.Attempt attempt;
    try {
      attempt = client.dial(listener.address(), new byte[] {(byte) clients.size()});
    } catch (LimitException e) {
      Check.atLeast(1, client.statistics().liveBuffers(), "the buffers that account for: " + e);
      return;
    }
    End end = add(client, attempt.side().endpoint(), new End.Fate());
    clients.add(end);
    end.fate.broken = mayRefuse;
    attempt
        .op()
        .then(result -> {
          Check.that(!result.isDone() || end.peer != null, "a connect succeeds only if accepted");
          if (!result.isDone()) {
            end.requireCause(result.status(), "a connect (" + result.detail() + ")");
          }
        });
  }

  void togglePause() {
    paused = !paused;
    if (paused) {
      listener.pause();
    } else {
      listener.resume();
    }
  }

  /** Finds a worker for the oldest arrival that has none, or now and then rejects it. */
  void passOn(boolean mayReject) {
    Arrival arrival = held.poll();
    if (arrival == null) {
      return;
    }
    Node taker = dice.of(servers);
    AcceptHandler handler = incoming -> taker.cluster().guarded(() -> accept(taker, incoming));
    if (mayReject && dice.oneIn(8)) {
      doubtConnects();
      arrival.reject();
    } else if (dice.oneIn(2)) {
      arrival.handTo(taker.worker(), handler);
    } else {
      try {
        taker.adopt(taker.worker().adopt(arrival, handler));
      } catch (TransportException e) {
        Check.that(mayRefuse, "an arrival can be adopted: " + e.getMessage());
      }
    }
  }

  /** Lets every connect go on. */
  void open() {
    if (paused) {
      togglePause();
    }
    while (!held.isEmpty()) {
      passOn(false);
    }
  }

  void close() {
    mayRefuse = true;
    doubtConnects();
    listener.close();
  }

  /** Notes a fault that may strike any connection, now or later. */
  void doubtAll() {
    mayRefuse = true;
    ends.forEach(end -> end.fate.broken = true);
  }

  private void doubtConnects() {
    clients.stream().filter(end -> end.peer == null).forEach(end -> end.fate.broken = true);
  }

  private void unlessPaused(Runnable handler) {
    servers
        .getFirst()
        .cluster()
        .guarded(() -> {
          Check.that(!paused, "a paused listener does not call its handler");
          handler.run();
          if (dice.oneIn(6)) {
            togglePause();
          }
        });
  }

  private void onArrival(Arrival arrival) {
    held.add(arrival);
    if (dice.oneIn(2)) {
      passOn(false);
    }
  }

  private void accept(Node taker, Incoming incoming) {
    End client = clients.get(incoming.token()[0]);
    Check.that(client.peer == null, "a connection is offered once");
    client.peer = add(taker, taker.adopt(incoming.accept()).endpoint(), client.fate);
    client.peer.peer = client;
  }

  private End add(Node node, Endpoint endpoint, End.Fate fate) {
    ends.add(new End(node, endpoint, fate, 1000L * ends.size(), memories));
    return ends.getLast();
  }
}
