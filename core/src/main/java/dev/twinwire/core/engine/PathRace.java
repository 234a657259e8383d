package dev.twinwire.core.engine;

import dev.twinwire.LimitException;
import dev.twinwire.Status;
import dev.twinwire.core.device.Outfit;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.lifecycle.Redial;
import dev.twinwire.core.util.Timers;
import dev.twinwire.core.wire.Greeting;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.TransportException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds the best path that works, for one connect of a worker that has several.
 *
 * <p>The next path is tried as soon as one is refused, or beside one that is silent. Silence alone
 * proves nothing, since the peer may be busy. Once it has answered on a worse path it is not, and
 * the better one gets a last grace; or none, if that is a NIC and the answer says that the peer has
 * no NIC. A peer speaks only after our hello, so the attempts that lose have carried nothing.
 */
final class PathRace {
  private static final long HEAD_START_NANOS = 250_000_000;
  private static final long GRACE_NANOS = 2_000_000_000;

  private enum State {
    /** It cannot reach the peer's host, so it is not tried, and not missed. */
    OUT_OF_REACH,
    UNTRIED,
    PENDING,
    ANSWERED,
    FAILED
  }

  /** The try of one path. */
  final class Attempt {
    final Path path;
    private State state = State.UNTRIED;
    private @Nullable Outfit outfit;
    private @Nullable Redial redial;
    private int packetWindow;
    private byte[] answer = {};
    private Status status = Status.UNREACHABLE;
    private String reason = "not tried";

    private Attempt(Path path) {
      this.path = path;
    }

    Outfit outfit() {
      return Objects.requireNonNull(outfit);
    }

    /** Takes an event of its queue pair. */
    void handle(Event event) {
      switch (event) {
        case Event.Established(int _, byte[] data) -> {
          state = State.ANSWERED;
          answer = data;
          reason = "it answered";
        }
        case Event.Rejected(int _, boolean _, byte[] data) when Greeting.isDeclined(data) -> {
          fail(Status.REFUSED, Greeting.explainRejection(data));
          giveUp();
          return;
        }
        case Event.Rejected(int _, boolean nobodyListens, byte[] data) ->
            fail(
                nobodyListens ? Status.UNREACHABLE : Status.REFUSED,
                nobodyListens ? "nobody listens there" : Greeting.explainRejection(data));
        case Event.Unreachable(int _, String cause) -> {
          if (Objects.requireNonNull(redial).tryAgain()) {
            engine.counters.hit(Probe.STALE_CONNECT_REPEATED);
          } else {
            fail(Status.UNREACHABLE, cause);
          }
        }
        case Event.QueuePairFailed(int _, String cause) -> fail(Status.UNREACHABLE, cause);
        default -> fail(Status.UNREACHABLE, "it died or aborted the connection");
      }
      advance();
    }

    private void start() {
      try {
        outfit = outfit != null ? outfit : path.outfitter.make(session().connection.serial);
      } catch (LimitException | TransportException e) {
        fail(Status.OVER_LIMIT, String.valueOf(e.getMessage()));
        return;
      }
      state = State.PENDING;
      reason = "no answer";
      packetWindow = path.firstPacketWindow(outfit.queues().packetWindow(), true);
      path.attempts.put(outfit.queuePair().number(), this);
      byte[] greeting = session().route.greeting().withPacketWindow(packetWindow).toBytes();
      redial = new Redial(outfit.queuePair(), peer, greeting, engine.timers, this::onRefusedHere);
      redial.connect();
    }

    /** Its last reason stands until there is a new one. */
    private void retry() {
      String last = reason;
      start();
      reason = state == State.PENDING ? last : reason;
    }

    /** It may come within {@link #start}, so the next step waits for the timer. */
    private void onRefusedHere(String cause) {
      fail(Status.UNREACHABLE, cause);
      headStart.stop();
      prompt.start(0);
    }

    private void fail(Status outcome, String cause) {
      outwaited |= state == State.ANSWERED;
      state = State.FAILED;
      status = outcome;
      reason = cause;
      release();
    }

    /** Hears no more, and destroys its queue pair unless the session holds that. */
    private void release() {
      Outfit own = outfit;
      outfit = null;
      if (redial != null) {
        redial.stop();
      }
      if (own != null) {
        path.attempts.remove(own.queuePair().number());
        if (!own.equals(session().connection.outfit())) {
          path.outfitter.destroy(own);
        }
      }
    }

    @Override
    public String toString() {
      return path.nic.backend() + ": " + reason;
    }
  }

  private final Engine engine;
  private final InetSocketAddress peer;
  private final List<Attempt> attempts = new ArrayList<>();
  private final Timers.Timer prompt;
  private final Timers.Timer headStart;
  private final Timers.Timer grace;
  private @Nullable Session session;
  private long connectNanos;

  /** Set once the peer has dropped an answer that waited: it has less patience than the grace. */
  private boolean outwaited;

  PathRace(Engine engine, InetSocketAddress peer) {
    this.engine = engine;
    this.peer = peer;
    connectNanos = engine.settings.connectTimeout().toNanos();
    prompt = engine.timers.newDeadline(this::advance);
    headStart = engine.timers.newRoutine(this::onSilence);
    grace = engine.timers.newDeadline(this::onGraceOver);
    for (Path path : engine.paths.all) {
      Attempt attempt = new Attempt(path);
      attempts.add(attempt);
      if (!path.nic.reaches(peer.getAddress())) {
        attempt.state = State.OUT_OF_REACH;
        attempt.reason = "it does not reach that address";
      }
    }
    if (first(State.UNTRIED) == null) {
      // Their devices can say it best.
      attempts.forEach(attempt -> attempt.state = State.UNTRIED);
    }
  }

  /** Outfits the first attempt that there is room for, which the session holds until one wins. */
  Attempt prepare(long serial) {
    RuntimeException shortage = null;
    for (Attempt next = first(State.UNTRIED); next != null; next = first(State.UNTRIED)) {
      try {
        next.outfit = next.path.outfitter.make(serial);
        return next;
      } catch (LimitException | TransportException e) {
        next.fail(Status.OVER_LIMIT, String.valueOf(e.getMessage()));
        shortage = e;
      }
    }
    throw Objects.requireNonNull(shortage);
  }

  void start(Session owner) {
    session = owner;
    advance();
  }

  /** Fits its waits into a deadline that the application has set. */
  void limitTo(long timeoutNanos) {
    if (timeoutNanos > 0 && timeoutNanos < connectNanos) {
      connectNanos = timeoutNanos;
      headStart.stop();
      grace.stop();
      prompt.start(0);
    }
  }

  private void advance() {
    Attempt answered = first(State.ANSWERED);
    if (answered != null && (outwaited || !isBetterExpected(answered))) {
      choose(answered);
      return;
    }
    while (first(State.PENDING) == null && first(State.UNTRIED) != null) {
      Objects.requireNonNull(first(State.UNTRIED)).start();
    }
    if (first(State.PENDING) == null) {
      giveUp();
      return;
    }
    boolean peerHasSpoken = answered != null || attempts.getLast().status.equals(Status.REFUSED);
    keepRunning(grace, peerHasSpoken, Math.min(GRACE_NANOS, connectNanos / 5));
    keepRunning(headStart, !peerHasSpoken, Math.min(HEAD_START_NANOS, connectNanos / 10));
  }

  private static void keepRunning(Timers.Timer timer, boolean wanted, long nanos) {
    if (!wanted) {
      timer.stop();
    } else if (!timer.isRunning()) {
      timer.start(nanos);
    }
  }

  private void giveUp() {
    session().fail(worstStatus(), "no path leads to " + session().connection.describePeer());
  }

  /**
   * Tries the next path. When all have been, those below the silent one are tried again where
   * nobody listened: the peer may be starting, and lack the silent one.
   */
  private void onSilence() {
    Attempt silent = Objects.requireNonNull(first(State.PENDING));
    Attempt next = first(State.UNTRIED);
    if (next != null) {
      next.start();
    } else {
      attempts.subList(attempts.indexOf(silent), attempts.size()).stream()
          .filter(each -> each.state == State.FAILED && each.status.equals(Status.UNREACHABLE))
          .forEach(Attempt::retry);
    }
    advance();
  }

  private boolean isBetterExpected(Attempt answered) {
    boolean peerHasNic = Greeting.says(answered.answer, Greeting.HAS_NIC);
    return better(answered).stream()
        .anyMatch(
            each -> each.state == State.PENDING && (peerHasNic || !each.path.nic.isHardware()));
  }

  private void onGraceOver() {
    engine.counters.hit(Probe.SILENT_PATH_GIVEN_UP);
    Attempt answered = first(State.ANSWERED);
    if (answered != null) {
      choose(answered);
    } else {
      giveUp();
    }
  }

  private void choose(Attempt winner) {
    List<Attempt> missed =
        better(winner).stream().filter(each -> each.state != State.OUT_OF_REACH).toList();
    if (!missed.isEmpty()) {
      engine.fallbacks.note(
          session().connection.describePeer(), winner.path.nic.backend(), describe(missed));
    }
    Outfit won = winner.outfit();
    winner.path.attempts.remove(won.queuePair().number());
    winner.outfit = null;
    stop();
    winner.path.poller.provideFor(winner.path.sessions.size() + 1);
    session().route.settle(winner.path, won, winner.packetWindow);
    session().route.onEstablished(winner.answer);
  }

  /** Ends all attempts. What the session holds is left to it. */
  void stop() {
    prompt.stop();
    headStart.stop();
    grace.stop();
    attempts.forEach(Attempt::release);
  }

  /** Says how each path stands. */
  String describe() {
    return describe(attempts);
  }

  private static String describe(List<Attempt> some) {
    return some.stream().map(Attempt::toString).collect(Collectors.joining("; "));
  }

  /** A refusal says more than that some other path is closed. */
  private Status worstStatus() {
    return List.of(Status.REFUSED, Status.OVER_LIMIT).stream()
        .filter(status -> attempts.stream().anyMatch(each -> each.status.equals(status)))
        .findFirst()
        .orElse(Status.UNREACHABLE);
  }

  private List<Attempt> better(Attempt than) {
    return attempts.subList(0, attempts.indexOf(than));
  }

  private @Nullable Attempt first(State state) {
    return attempts.stream().filter(each -> each.state == state).findFirst().orElse(null);
  }

  private Session session() {
    return Objects.requireNonNull(session);
  }
}
