package dev.twinwire.core.front;

import dev.twinwire.Endpoint;
import dev.twinwire.Result;
import dev.twinwire.core.util.Timers;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Gets a connection to a named host. Each round resolves the name and tries its addresses in turn,
 * and rounds are ever longer apart. Progress thread only.
 */
final class Dialer {
  private static final long SHORTEST_PAUSE_NANOS = 50_000_000;
  private static final long LONGEST_PAUSE_NANOS = 2_000_000_000;

  /** However many addresses share the connect time-out, each gets this much of it. */
  private static final long SHORTEST_TRY_NANOS = 2_000_000_000;

  /** Whom it dials for. */
  interface Owner {
    /** Is shown each endpoint before anything can arrive on it. */
    void onTrying(Endpoint attempt);

    void onConnected(Endpoint connection);

    void onRoundFailed();
  }

  private final ProgressLoop loop;
  private final InetSocketAddress peer;
  private final byte[] token;
  private final Owner owner;
  private final Timers.Timer timer;
  private final long timeoutNanos;
  private final long longestPauseNanos;
  private final Queue<InetAddress> untried = new ArrayDeque<>();
  private final List<String> reasons = new ArrayList<>();

  private String lastRound = "";
  private @Nullable Endpoint attempt;
  private long tryNanos;
  private long pauseNanos;
  private long connectedAt;
  private boolean resolving;
  private boolean stopped;

  Dialer(ProgressLoop loop, InetSocketAddress peer, byte[] token, Owner owner) {
    this.loop = loop;
    this.peer = peer;
    this.token = token;
    this.owner = owner;
    timer = loop.timers.newDeadline(this::dial);
    timeoutNanos = loop.settings.connectTimeout().toNanos();
    // A request waits for one connect time-out, and should see several rounds meanwhile.
    longestPauseNanos = Math.clamp(timeoutNanos / 4, SHORTEST_PAUSE_NANOS, LONGEST_PAUSE_NANOS);
  }

  /** Starts a round now. */
  void dial() {
    resolving = true;
    try {
      loop.host.startThread("twinwire-resolver", this::resolve);
    } catch (OutOfMemoryError noThread) {
      onResolved(List.of(), noThread.toString());
    }
  }

  /** Starts again after a loss. A peer that accepts and drops at once earns no shorter pause. */
  void redial(String cause) {
    lastRound = cause;
    if (loop.host.nanoTime() - connectedAt >= longestPauseNanos) {
      pauseNanos = 0;
    }
    pause();
  }

  /** Stops for good, and returns the endpoint that is connecting, for the caller to close. */
  @Nullable Endpoint stop() {
    stopped = true;
    timer.stop();
    Endpoint unfinished = attempt;
    attempt = null;
    return unfinished;
  }

  /** Says why there is no connection. */
  String describe() {
    List<String> parts = new ArrayList<>(lastRound.isEmpty() ? reasons : List.of(lastRound));
    if (resolving) {
      parts.add("resolving the name now");
    } else if (attempt != null) {
      parts.add("trying " + name(attempt.remoteAddress().getAddress()) + " now");
    }
    String target = "no connection to " + peer.getHostString() + ":" + peer.getPort();
    return parts.isEmpty() ? target : target + ": " + String.join("; ", parts);
  }

  /** Runs on a thread of its own, since a name service may take long. */
  private void resolve() {
    try {
      List<InetAddress> found = List.copyOf(loop.host.resolve(peer.getHostString()));
      loop.execute(() -> onResolved(found, "it has no address"));
    } catch (UnknownHostException | RuntimeException e) {
      loop.execute(() -> onResolved(List.of(), e.toString()));
    }
  }

  private void onResolved(List<InetAddress> addresses, String ifNone) {
    resolving = false;
    if (stopped || loop.isOver()) {
      return;
    }
    if (addresses.isEmpty()) {
      reasons.add("cannot resolve the name: " + ifNone);
    } else {
      tryNanos = Math.max(SHORTEST_TRY_NANOS, timeoutNanos / addresses.size());
      untried.addAll(addresses);
    }
    tryNext();
  }

  private void tryNext() {
    for (InetAddress address = untried.poll(); address != null; address = untried.poll()) {
      if (tryAddress(address)) {
        return;
      }
    }
    lastRound = String.join("; ", reasons);
    reasons.clear();
    pause();
    owner.onRoundFailed();
  }

  private boolean tryAddress(InetAddress address) {
    Endpoint started;
    try {
      started =
          loop.worker.connect(new InetSocketAddress(address, peer.getPort()), token, this::onEnd);
    } catch (RuntimeException refused) {
      reasons.add(name(address) + " " + refused);
      return false;
    }
    attempt = started;
    owner.onTrying(started);
    if (tryNanos < timeoutNanos) {
      loop.worker.setTimeout(started.connectRequest(), tryNanos);
    }
    return true;
  }

  private void onEnd(Result result) {
    Endpoint ended = attempt;
    attempt = null;
    if (ended == null) {
      return;
    }
    if (result.isDone()) {
      untried.clear();
      reasons.clear();
      lastRound = "";
      connectedAt = loop.host.nanoTime();
      owner.onConnected(ended);
    } else {
      String address = name(ended.remoteAddress().getAddress());
      reasons.add(address + " " + result.status() + " (" + result.detail() + ")");
      tryNext();
    }
  }

  /** The jitter keeps the clients of one server from all coming back at the same moment. */
  private void pause() {
    pauseNanos = Math.clamp(2 * pauseNanos, SHORTEST_PAUSE_NANOS, longestPauseNanos);
    timer.start(pauseNanos - Math.floorMod(loop.host.newIncarnation(), pauseNanos / 2));
  }

  private static String name(InetAddress address) {
    return address.getHostAddress();
  }
}
