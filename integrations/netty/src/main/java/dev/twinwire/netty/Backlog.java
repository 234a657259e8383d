package dev.twinwire.netty;

import dev.twinwire.Arrival;
import dev.twinwire.LimitException;
import dev.twinwire.Listener;
import dev.twinwire.spi.TransportException;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A server channel's listener, and the connections that it has not accepted yet.
 *
 * <p>Normally an arrival goes to its child's loop, which makes the handshake. But a socket's
 * clients can connect and write while the server does not accept. For that, {@link #hold} makes the
 * handshakes on the server's own loop, which then stays the home of those connections.
 */
final class Backlog {
  private final Loop home;
  private final Runnable onNext;
  private final Listener listener;
  private final Queue<Arrival> arrivals = new ArrayDeque<>();
  private final Set<Connection> greeting = new LinkedHashSet<>();
  private final Queue<Connection> held = new ArrayDeque<>();

  Backlog(Loop home, InetSocketAddress local, Runnable onNext) {
    this.home = home;
    this.onNext = onNext;
    listener =
        home.worker()
            .distribute(
                local,
                arrival -> {
                  arrivals.add(arrival);
                  onNext.run();
                });
  }

  Loop home() {
    return home;
  }

  InetSocketAddress address() {
    return listener.address();
  }

  boolean hasNext() {
    return !held.isEmpty() || !arrivals.isEmpty();
  }

  /** Returns the connection that has waited longest. */
  TwinwireChannel next(TwinwireServerChannel parent) {
    listener.resume();
    return held.isEmpty()
        ? new TwinwireChannel(parent, arrivals.remove())
        : new TwinwireChannel(parent, held.remove());
  }

  /** Returns whether {@link #hold} has anything to do. */
  boolean hasArrivals() {
    return !arrivals.isEmpty();
  }

  /** Lets up to so many clients connect. The others wait in the listener. */
  void hold(int most) {
    while (greeting.size() + held.size() < most && !arrivals.isEmpty()) {
      Connection connection = tryAdopt(arrivals.remove());
      if (connection != null) {
        greeting.add(connection);
        connection.observe(() -> onChange(connection));
      }
    }
    if (greeting.size() + held.size() >= most) {
      listener.pause();
    }
  }

  private @Nullable Connection tryAdopt(Arrival arrival) {
    try {
      return new Connection(home, arrival);
    } catch (LimitException | TransportException e) {
      Loop.LOG.log(Level.DEBUG, () -> arrival.remoteAddress() + " is refused", e);
      return null;
    }
  }

  private void onChange(Connection connection) {
    if (!greeting.remove(connection)) {
      return;
    }
    if (connection.isOpen()) {
      held.add(connection);
    } else {
      connection.close(Pipe.Farewell.RESET);
      listener.resume();
    }
    onNext.run();
  }

  void close() {
    listener.close();
    arrivals.clear();
    held.addAll(greeting);
    greeting.clear();
    for (Connection unaccepted; (unaccepted = held.poll()) != null; ) {
      unaccepted.close(Pipe.Farewell.RESET);
    }
  }
}
