package dev.twinwire.core.engine;

import dev.twinwire.Status;
import dev.twinwire.core.connection.Connection;
import dev.twinwire.core.device.Outfit;
import dev.twinwire.core.device.ReceiveRing;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.lifecycle.Redial;
import dev.twinwire.core.wire.Greeting;
import org.jspecify.annotations.Nullable;

/**
 * A connection's place on a path: how it gets there, and how it leaves. Until it has
 * <em>settled</em>, it holds the outfit of its first attempt, and gets no completions or events.
 */
final class Route {
  private final Engine engine;
  private final Session session;
  private final Connection connection;
  private Greeting greeting;
  private Path path;
  private boolean settled;
  private int queuePairNumber;
  private @Nullable Redial redial;
  private @Nullable PathRace race;

  Route(Engine engine, Session session, Path path, Greeting greeting) {
    this.engine = engine;
    this.session = session;
    this.path = path;
    this.greeting = greeting;
    connection = session.connection;
  }

  /** Its packet window is right once it has settled. */
  Greeting greeting() {
    return greeting;
  }

  boolean isOn(Path some) {
    return settled && path.equals(some);
  }

  /** Connects over the path that it has settled on. */
  void dial() {
    redial =
        new Redial(
            connection.queuePair(),
            session.endpoint.remoteAddress(),
            greeting.toBytes(),
            engine.timers,
            cause ->
                session.fail(
                    Status.UNREACHABLE,
                    "cannot reach " + connection.describePeer() + ": " + cause));
    redial.connect();
  }

  /** Connects over the path that wins. */
  void dial(PathRace paths) {
    race = paths;
    paths.start(session);
  }

  /** Puts it on a path for good, where it greets with this packet window. */
  void settle(Path chosen, Outfit outfit, int packetWindow) {
    if (!outfit.equals(connection.outfit())) {
      path.outfitter.destroy(connection.outfit());
    }
    path = chosen;
    race = null;
    settled = true;
    queuePairNumber = outfit.queuePair().number();
    greeting = greeting.withPacketWindow(packetWindow);
    connection.settle(outfit, packetWindow);
    session.newestPacket = chosen.poller.newestPacket();
    chosen.sessions.put(queuePairNumber, session);
    session.endpoint.onSettled(chosen.nic.backend());
    ReceiveRing ring = outfit.ring();
    if (ring != null) {
      chosen.poller.supply(ring);
    }
  }

  void onEstablished(byte[] privateData) {
    session.endpoint.onLinked();
    session.handshake.onEstablished(privateData);
  }

  void onUnreachable(String cause) {
    if (redial != null && redial.tryAgain()) {
      engine.counters.hit(Probe.STALE_CONNECT_REPEATED);
    } else {
      session.fail(
          connection.isHandshakeDone() ? Status.PEER_FAILED : Status.UNREACHABLE,
          connection.describePeer() + ": " + cause);
    }
  }

  void onConnectDeadline(long timeoutNanos) {
    if (race != null) {
      race.limitTo(timeoutNanos);
    }
  }

  /** Returns what to add about the paths that were tried, to a connect that ends unlinked. */
  String explain(Status cause) {
    boolean missed = cause.equals(Status.UNREACHABLE) || cause.equals(Status.TIMED_OUT);
    String remark = engine.nics.remark.isEmpty() ? "" : "; " + engine.nics.remark;
    if (race != null
        && (missed || cause.equals(Status.REFUSED) || cause.equals(Status.OVER_LIMIT))) {
      return " (" + race.describe() + remark + ")";
    }
    return missed && redial != null ? " (tried " + path.nic.backend() + remark + ")" : "";
  }

  void stopDialing() {
    if (redial != null) {
      redial.stop();
    }
    if (race != null) {
      race.stop();
      race = null;
    }
  }

  /** Gives its place back, once its queue pair is destroyed; see {@link Poller#onDestroyed}. */
  void leave(boolean drained, boolean peerHadFinished) {
    if (settled) {
      path.sessions.remove(queuePairNumber);
    }
    path.outfitter.takeBack(connection.outfit());
    path.poller.onDestroyed(drained, peerHadFinished);
  }
}
