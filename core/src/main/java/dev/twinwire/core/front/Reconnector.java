package dev.twinwire.core.front;

import dev.twinwire.Claim;
import dev.twinwire.Completion;
import dev.twinwire.Effect;
import dev.twinwire.Endpoint;
import dev.twinwire.EndpointStatistics;
import dev.twinwire.Exposure;
import dev.twinwire.FailureHandler;
import dev.twinwire.Message;
import dev.twinwire.RemoteRegion;
import dev.twinwire.Result;
import dev.twinwire.Right;
import dev.twinwire.Status;
import dev.twinwire.Worker;
import dev.twinwire.core.engine.FrontSupport;
import dev.twinwire.core.stats.Readings;
import dev.twinwire.core.stats.Tally;
import dev.twinwire.core.util.Timers;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * One connection after another, behind the face of one bare endpoint. While it has none it answers
 * {@link Worker#BUSY}, so requests wait in their lanes with the order, limits, deadlines and
 * cancels of any back-pressure. A request that has started is never started again. Progress thread
 * only, apart from its addresses, path and statistics.
 */
final class Reconnector implements Endpoint, Dialer.Owner {
  /** The id of a close that had no connection to close. No request of the worker has it. */
  private static final long NO_REQUEST = -1;

  final Link link;

  private final ProgressLoop loop;
  private final Dialer dialer;
  private final Timers.Timer patience;
  private final long patienceNanos;

  /** Lost connections whose messages have not all been received, oldest first. */
  private final List<Endpoint> former = new ArrayList<>();

  private volatile InetSocketAddress address;
  private volatile @Nullable Endpoint latest;
  private @Nullable Endpoint current;
  private boolean sentOnCurrent;
  private boolean closeAskedFor;

  /** What the next flush or close reports, since sends that had succeeded may have been lost. */
  private @Nullable Ending doubt;

  Reconnector(Links links, InetSocketAddress peer, byte[] token) {
    loop = links.loop;
    address = peer;
    dialer = new Dialer(loop, peer, token, this);
    patience = loop.timers.newDeadline(this::endOverdue);
    patienceNanos = loop.settings.connectTimeout().toNanos();
    // Its receives wait apart, or they would hold up those of the whole worker.
    link =
        new Link(
            links,
            this,
            new Lane(Lane.Kind.INBOUND, loop.settings),
            new Tally(FrontSupport.counters(loop.worker)));
    link.sends.obstacle = this::describeOutage;
    link.receives.obstacle = this::describeOutage;
  }

  void start() {
    patience.start(patienceNanos);
    dialer.dial();
  }

  /** Says why it has no connection; empty if it has one. */
  String describeOutage() {
    return current == null && !closeAskedFor ? dialer.describe() : "";
  }

  @Override
  public void onTrying(Endpoint attempt) {
    FrontSupport.setCompanion(attempt, link);
    FrontSupport.setTally(attempt, link.tally);
  }

  @Override
  public void onConnected(Endpoint connection) {
    current = connection;
    latest = connection;
    address = connection.remoteAddress();
    sentOnCurrent = false;
    patience.stop();
    connection.onFailure(this::onLost);
  }

  /** A close that waits behind requests gives them only this one more round. */
  @Override
  public void onRoundFailed() {
    if (link.sends.waiting.toList().stream().anyMatch(Operation::isClosing)) {
      loop.dispatcher.endWaiting(
          link.sends, waiting -> !waiting.isClosing(), Status.CLOSED, describeOutage());
    }
  }

  private void onLost(Endpoint lost, Status status, String detail) {
    former.add(lost);
    former.removeIf(Reconnector::isSpent);
    if (closeAskedFor) {
      return;
    }
    if (sentOnCurrent && !FrontSupport.wasDelivered(lost)) {
      doubt = new Ending(status, "sends on a connection that was lost may not have arrived");
    }
    current = null;
    patience.start(patienceNanos);
    dialer.redial("the last one ended as " + status + " (" + detail + ")");
    link.tellOfLoss(status, detail);
  }

  /** First runs when the outage has lasted as long as a request may wait. */
  private void endOverdue() {
    long now = loop.host.nanoTime();
    long next = patienceNanos;
    for (Lane lane : List.of(link.sends, link.receives)) {
      loop.dispatcher.endWaiting(
          lane,
          waiting -> !waiting.isClosing() && now - waiting.waitingSince >= patienceNanos,
          Status.UNREACHABLE,
          describeOutage());
      for (Operation<?> waiting : lane.waiting.toList()) {
        if (!waiting.isClosing()) {
          next = Math.min(next, waiting.waitingSince + patienceNanos - now);
        }
      }
    }
    patience.start(next);
  }

  /** Returns the connection, unless there is none or it is breaking. */
  private @Nullable Endpoint open() {
    return current != null && current.state() == State.OPEN ? current : null;
  }

  private long startOn(@Nullable Endpoint connection, ToLongFunction<Endpoint> request) {
    if (closeAskedFor) {
      throw Failures.unstarted(Status.CLOSED, "the endpoint is closed");
    }
    return connection == null ? Worker.BUSY : request.applyAsLong(connection);
  }

  /** Returns the connection from which a receive should take its message. */
  private @Nullable Endpoint source(long tag, long mask) {
    former.removeIf(Reconnector::isSpent);
    for (Endpoint lost : former) {
      if (lost.peek(tag, mask) != null) {
        return lost;
      }
    }
    return current != null && current.peek(tag, mask) != null ? current : open();
  }

  private static boolean isSpent(Endpoint lost) {
    return lost.peek(0, ANY_TAG) == null;
  }

  @Override
  public State state() {
    if (closeAskedFor) {
      return current == null ? State.CLOSED : current.state();
    }
    return open() == null ? State.CONNECTING : State.OPEN;
  }

  @Override
  public InetSocketAddress remoteAddress() {
    return address;
  }

  @Override
  public InetSocketAddress localAddress() {
    Endpoint last = latest;
    return last == null ? new InetSocketAddress(loop.worker.address(), 0) : last.localAddress();
  }

  @Override
  public String path() {
    Endpoint last = latest;
    return last == null ? "" : last.path();
  }

  @Override
  public EndpointStatistics statistics() {
    Readings readings = new Readings();
    link.tally.addTo(readings);
    Endpoint last = latest;
    if (last != null) {
      FrontSupport.addDepths(last, readings);
    }
    return readings.ofEndpoint();
  }

  @Override
  public long connectRequest() {
    throw new UnsupportedOperationException("no one request connects it");
  }

  @Override
  public void onFailure(FailureHandler handler) {
    throw new UnsupportedOperationException("it never fails for good");
  }

  @Override
  public long send(long tag, MemorySegment memory, long offset, long length, Completion done) {
    sentOnCurrent = true;
    return startOn(open(), on -> on.send(tag, memory, offset, length, done));
  }

  @Override
  public long send(long tag, List<MemorySegment> parts, Completion done) {
    sentOnCurrent = true;
    return startOn(open(), on -> on.send(tag, parts, done));
  }

  @Override
  public long call(int handlerId, MemorySegment body, Completion done) {
    return startOn(open(), on -> on.call(handlerId, body, done));
  }

  @Override
  public long call(int handlerId, MemorySegment body, MemorySegment reply, Completion done) {
    return startOn(open(), on -> on.call(handlerId, body, reply, done));
  }

  @Override
  public long call(
      int handlerId, List<MemorySegment> body, List<MemorySegment> reply, Completion done) {
    return startOn(open(), on -> on.call(handlerId, body, reply, done));
  }

  @Override
  public long write(
      MemorySegment memory, long from, long length, RemoteRegion region, long at, Completion done) {
    return startOn(open(), on -> on.write(memory, from, length, region, at, done));
  }

  @Override
  public long read(
      MemorySegment memory, long to, long length, RemoteRegion region, long at, Completion done) {
    return startOn(open(), on -> on.read(memory, to, length, region, at, done));
  }

  @Override
  public long compareAndSwap(
      RemoteRegion region, long at, long expected, long update, Completion done) {
    return startOn(open(), on -> on.compareAndSwap(region, at, expected, update, done));
  }

  @Override
  public long fetchAndAdd(RemoteRegion region, long at, long addend, Completion done) {
    return startOn(open(), on -> on.fetchAndAdd(region, at, addend, done));
  }

  @Override
  public long flush(Completion done) {
    Ending lost = doubt;
    if (lost != null) {
      doubt = null;
      throw Failures.abandoned(lost.status(), lost.detail());
    }
    return startOn(open(), on -> on.flush(done));
  }

  @Override
  public Exposure expose(MemorySegment memory, Set<Right> rights) {
    Endpoint connection = open();
    if (connection == null) {
      throw new IllegalStateException(
          "there is no connection to expose memory to; flush() waits for one");
    }
    return connection.expose(memory, rights);
  }

  @Override
  public long receive(
      long tag, long mask, MemorySegment memory, long offset, long length, Completion done) {
    return startOn(source(tag, mask), on -> on.receive(tag, mask, memory, offset, length, done));
  }

  @Override
  public long receive(long tag, long mask, List<MemorySegment> parts, Completion done) {
    return startOn(source(tag, mask), on -> on.receive(tag, mask, parts, done));
  }

  @Override
  public long discard(long tag, long mask, Completion done) {
    return startOn(source(tag, mask), on -> on.discard(tag, mask, done));
  }

  @Override
  public long claim(long tag, long mask, Completion done) {
    return startOn(source(tag, mask), on -> on.claim(tag, mask, done));
  }

  @Override
  public @Nullable Message peek(long tag, long mask) {
    Endpoint source = source(tag, mask);
    return source == null ? null : source.peek(tag, mask);
  }

  @Override
  public @Nullable Claim tryClaim(long tag, long mask) {
    Endpoint source = source(tag, mask);
    return source == null ? null : source.tryClaim(tag, mask);
  }

  @Override
  public long close(Completion done) {
    Ending lost = doubt;
    return end(true, result -> done.onComplete(lost != null && result.isDone() ? lost : result));
  }

  @Override
  public long abort(Completion done) {
    return end(false, done);
  }

  @Override
  public void close() {
    close(Completion.IGNORE);
  }

  private long end(boolean gracefully, Completion done) {
    closeAskedFor = true;
    patience.stop();
    former.forEach(Endpoint::close);
    former.clear();
    Endpoint attempt = dialer.stop();
    if (attempt != null) {
      current = attempt;
    }
    if (current == null) {
      loop.dispatcher.deliver(() -> done.onComplete(new Ending(Status.DONE, "")));
      return NO_REQUEST;
    }
    return gracefully && attempt == null ? current.close(done) : current.abort(done);
  }

  /** The outcome of a close, where no connection gives it. */
  private record Ending(Status status, String detail) implements Result {
    @Override
    public long request() {
      return NO_REQUEST;
    }

    @Override
    public Effect effect() {
      return isDone() ? Effect.COMPLETE : Effect.UNKNOWN;
    }

    @Override
    public @Nullable Endpoint endpoint() {
      return null;
    }

    @Override
    public long tag() {
      return 0;
    }

    @Override
    public long length() {
      return 0;
    }

    @Override
    public long value() {
      return 0;
    }

    @Override
    public MemorySegment body() {
      throw new IllegalStateException("a close has no body");
    }

    @Override
    public Claim claim() {
      throw new IllegalStateException("a close has no claim");
    }

    @Override
    public Result copy() {
      return this;
    }
  }
}
