package dev.twinwire.core.engine;

import dev.twinwire.ByteStream;
import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.EndpointStatistics;
import dev.twinwire.Exposure;
import dev.twinwire.FailureHandler;
import dev.twinwire.RemoteRegion;
import dev.twinwire.Right;
import dev.twinwire.Worker;
import dev.twinwire.core.connection.Connection;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.message.AbstractInbox;
import dev.twinwire.core.message.Source;
import dev.twinwire.core.onesided.Descriptor;
import dev.twinwire.core.onesided.RemoteAccess;
import dev.twinwire.core.stats.Counter;
import dev.twinwire.core.stats.Readings;
import dev.twinwire.core.transmit.Flush;
import dev.twinwire.spi.Capability;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An endpoint: the user's calls, checked and passed on to the protocols. */
final class BareEndpoint extends AbstractInbox implements Endpoint {
  final Session session;

  /** See {@link FrontSupport#companion}. */
  @Nullable Object companion;

  private final Engine engine;
  private final InetSocketAddress remoteAddress;
  private final int maxQueued;
  private @Nullable FailureHandler failureHandler;
  private @Nullable ByteStream stream;
  private boolean failureUntold;
  private volatile String path = "";
  private volatile @Nullable InetSocketAddress localAddress;

  BareEndpoint(Engine engine, Session session, InetSocketAddress remoteAddress) {
    super(engine.matching);
    this.engine = engine;
    this.session = session;
    this.remoteAddress = remoteAddress;
    maxQueued = engine.settings.maxQueuedSends();
  }

  @Override
  protected Source source() {
    return session.source;
  }

  @Override
  public State state() {
    engine.door.checkThread();
    return session.connection.state();
  }

  @Override
  public InetSocketAddress remoteAddress() {
    return remoteAddress;
  }

  @Override
  public InetSocketAddress localAddress() {
    return Objects.requireNonNullElseGet(
        localAddress, () -> new InetSocketAddress(engine.nics.address(), 0));
  }

  @Override
  public String path() {
    return path;
  }

  @Override
  public EndpointStatistics statistics() {
    Readings readings = new Readings();
    session.connection.tally.addTo(readings);
    addDepthsTo(readings);
    return readings.ofEndpoint();
  }

  @Override
  public long connectRequest() {
    return session.handshake.connectRequest();
  }

  @Override
  public void onFailure(FailureHandler handler) {
    engine.door.checkOpen();
    failureHandler = Objects.requireNonNull(handler, "handler");
    if (session.connection.isClosed()) {
      tellFailure();
    }
  }

  @Override
  public long send(
      long tag, MemorySegment memory, long offset, long length, Completion completion) {
    return isFull(completion)
        ? Worker.BUSY
        : engine.sender.send(session.outbox, tag, memory, offset, length, completion);
  }

  @Override
  public long send(long tag, List<MemorySegment> parts, Completion completion) {
    return isFull(completion)
        ? Worker.BUSY
        : engine.sender.send(session.outbox, tag, parts, completion);
  }

  @Override
  public ByteStream stream() {
    engine.door.checkThread();
    if (stream == null) {
      stream = new BareStream(engine, session);
    }
    return stream;
  }

  @Override
  public long call(int handlerId, MemorySegment body, Completion completion) {
    return isFull(completion)
        ? Worker.BUSY
        : session.caller.call(handlerId, body, null, completion);
  }

  @Override
  public long call(int handlerId, MemorySegment body, MemorySegment reply, Completion completion) {
    Objects.requireNonNull(reply, "reply");
    return isFull(completion)
        ? Worker.BUSY
        : session.caller.call(handlerId, body, reply, completion);
  }

  @Override
  public long call(
      int handlerId, List<MemorySegment> body, List<MemorySegment> reply, Completion completion) {
    return isFull(completion)
        ? Worker.BUSY
        : session.caller.call(handlerId, body, reply, completion);
  }

  @Override
  public long write(
      MemorySegment memory,
      long offset,
      long length,
      RemoteRegion region,
      long regionOffset,
      Completion completion) {
    Descriptor.check(region, regionOffset, length, Right.WRITE);
    RemoteAccess write =
        isFull(completion)
            ? null
            : engine.accesses.tryStart(memory, offset, length, false, completion);
    return submit(write, RemoteAccess.Kind.WRITE, region, regionOffset, length);
  }

  @Override
  public long read(
      MemorySegment memory,
      long offset,
      long length,
      RemoteRegion region,
      long regionOffset,
      Completion completion) {
    Descriptor.check(region, regionOffset, length, Right.READ);
    RemoteAccess read =
        isFull(completion)
            ? null
            : engine.accesses.tryStart(memory, offset, length, true, completion);
    return submit(read, RemoteAccess.Kind.READ, region, regionOffset, length);
  }

  @Override
  public long compareAndSwap(
      RemoteRegion region, long regionOffset, long expected, long update, Completion completion) {
    RemoteAccess atomic = startAtomic(region, regionOffset, expected, update, completion);
    return submit(atomic, RemoteAccess.Kind.COMPARE_AND_SWAP, region, regionOffset, Long.BYTES);
  }

  @Override
  public long fetchAndAdd(
      RemoteRegion region, long regionOffset, long addend, Completion completion) {
    RemoteAccess atomic = startAtomic(region, regionOffset, addend, 0, completion);
    return submit(atomic, RemoteAccess.Kind.FETCH_AND_ADD, region, regionOffset, Long.BYTES);
  }

  @Override
  public long flush(Completion completion) {
    Flush flush = isFull(completion) ? null : engine.flushes.tryStart(completion);
    return flush == null ? Worker.BUSY : flush.submit(session.outbox);
  }

  @Override
  public Exposure expose(MemorySegment memory, Set<Right> rights) {
    return engine.exposures.expose(memory, rights, session.outbox);
  }

  @Override
  public long close(Completion completion) {
    engine.door.checkOpen(completion);
    return session.closing.request(true, completion);
  }

  @Override
  public long abort(Completion completion) {
    engine.door.checkOpen(completion);
    return session.closing.request(false, completion);
  }

  @Override
  public void close() {
    engine.door.checkThread();
    session.closing.begin();
  }

  @Override
  public String toString() {
    return session.toString();
  }

  /** Any thread. The worker counts its receives by itself, since many name no endpoint. */
  void addDepthsTo(Readings readings) {
    session.addDepthsTo(readings);
    readings.add(Counter.PENDING_RECEIVES, session.source.receives());
  }

  void onSettled(String backend) {
    path = backend;
  }

  void onLinked() {
    localAddress = session.connection.queuePair().localAddress();
  }

  void onClosed() {
    failureUntold = !session.connection.isCloseAskedFor();
    tellFailure();
  }

  private void tellFailure() {
    FailureHandler handler = failureHandler;
    failureHandler = null;
    if (failureUntold && handler != null) {
      failureUntold = false;
      Connection connection = session.connection;
      engine.requests.notice(
          _ -> handler.onFailure(this, connection.status(), connection.detail()));
    }
  }

  private @Nullable RemoteAccess startAtomic(
      RemoteRegion region, long offset, long operand, long swap, Completion completion) {
    Descriptor.check(region, offset, Long.BYTES, Right.ATOMIC);
    engine.nics.require(Capability.ATOMICS, "atomics");
    RemoteAccess atomic = isFull(completion) ? null : engine.accesses.tryStart(completion);
    if (atomic != null) {
      atomic.setOperands(operand, swap);
    }
    return atomic;
  }

  private long submit(
      @Nullable RemoteAccess access,
      RemoteAccess.Kind kind,
      RemoteRegion region,
      long at,
      long length) {
    return access == null ? Worker.BUSY : access.submit(session.outbox, kind, region, at, length);
  }

  boolean isFull(Completion completion) {
    engine.door.checkOpen(completion);
    boolean full = session.outbox.size() + session.caller.sent() >= maxQueued;
    if (full) {
      engine.counters.hit(Probe.BACK_PRESSURE);
    }
    return full;
  }
}
