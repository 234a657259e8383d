package dev.twinwire.cli.perf;

import dev.twinwire.Twinwire;
import dev.twinwire.spi.Host;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Runs a server on a second thread of this process, and a client against it. */
public final class BothEnds {
  /** An end that fails closes the connection, so neither can be left waiting. */
  private static final Duration NO_TIMEOUT = ChronoUnit.FOREVER.getDuration();

  private final Host host;
  private final Server server;
  private final Thread caller = Thread.currentThread();
  private volatile @Nullable InetSocketAddress address;
  private volatile @Nullable RuntimeException serverFailure;
  private volatile boolean serverEnded;

  private BothEnds(Twinwire context) {
    host = context.host();
    server = new Server(context, NO_TIMEOUT);
  }

  /** Like {@link Client#run}. */
  public static void run(Twinwire context, Plan plan, Schedule schedule, Pace pace) {
    BothEnds ends = new BothEnds(context);
    ends.host.startThread("perf-server", ends::serve);
    try {
      Client.run(
          context,
          ends.awaitAddress(),
          Duration.ZERO,
          Patience.of(ends.host, NO_TIMEOUT),
          plan,
          schedule,
          pace);
    } catch (PerfException e) {
      ends.join();
      RuntimeException other = ends.serverFailure;
      throw other == null
          ? e
          : new PerfException(
              e.getMessage() + "; at the server: " + other.getMessage(),
              e.getCause() != null ? e : other);
    } finally {
      ends.join();
    }
  }

  private void serve() {
    try {
      server.run(
          0,
          bound -> {
            address = bound;
            host.unpark(caller);
          });
    } catch (RuntimeException e) {
      serverFailure = e;
    } finally {
      serverEnded = true;
      host.unpark(caller);
    }
  }

  private InetSocketAddress awaitAddress() {
    while (address == null && !serverEnded) {
      host.park(Host.UNLIMITED, () -> "the server to listen");
    }
    InetSocketAddress bound = address;
    if (bound == null) {
      throw Objects.requireNonNull(serverFailure);
    }
    return bound;
  }

  private void join() {
    server.abandon();
    while (!serverEnded) {
      host.park(Host.UNLIMITED, () -> "the server to end");
    }
  }
}
