package dev.twinwire.verbs;

import dev.twinwire.spi.Event;
import dev.twinwire.spi.Limits;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.WorkRequest;
import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A reliable-connected queue pair. Its handshake is the business of {@link Connection}. */
final class VerbsQueuePair extends Resource implements QueuePair {
  private enum State {
    /** Receives can be posted, but nothing arrives. */
    INITIAL,
    /** Halfway to active. It stays here only if the second half fails. */
    RECEIVING,
    ACTIVE,
    /** Known to be in the error state. The device may get there first. */
    FAILED
  }

  final VerbsDomain domain;
  final Timers timers;
  final Set<VerbsWindow> windows = new LinkedHashSet<>();
  private final NativeQueuePair pair;
  private final SendWorkQueue sends;

  /** Null on a shared receive queue. */
  private final @Nullable ReceiveWorkQueue receives;

  private final Connection connection;
  private State state = State.INITIAL;
  private boolean lastReceiveReported;

  VerbsQueuePair(VerbsDomain domain, QueuePairSpec spec) {
    super("queue pair");
    this.domain = domain;
    VerbsDevice device = domain.device();
    check(spec, device.limits());
    timers = Timers.of(spec);
    VerbsCompletionQueue sent = domain.sibling(spec.sendCompletions(), VerbsCompletionQueue.class);
    VerbsCompletionQueue received =
        domain.sibling(spec.receiveCompletions(), VerbsCompletionQueue.class);
    VerbsSharedReceiveQueue shared =
        spec.sharedReceiveQueue() == null
            ? null
            : domain.sibling(spec.sharedReceiveQueue(), VerbsSharedReceiveQueue.class);
    pair =
        NativeQueuePair.create(
            domain, spec, sent.handle, received.handle, shared == null ? 0 : shared.handle);
    sends =
        new SendWorkQueue(
            this,
            device,
            pair.handle(),
            new SendRules(
                spec.maxScatter(), pair.maxInlineBytes(), device.limits().maxMessageBytes()));
    receives =
        shared != null
            ? null
            : new ReceiveWorkQueue(
                device.receives,
                device.operations.postReceive(),
                pair.handle(),
                device.events,
                spec.maxScatter());
    connection = new Connection(this, device, spec.trafficClass());
    device.queuePairs.add(pair.number(), this);
    use(domain);
    use(sent);
    use(received);
    if (shared != null) {
      use(shared);
    }
  }

  private static void check(QueuePairSpec spec, Limits limits) {
    Result.requireRange("sendDepth", spec.sendDepth(), 1, limits.maxQueueDepth());
    if (spec.sharedReceiveQueue() == null) {
      Result.requireRange("receiveDepth", spec.receiveDepth(), 1, limits.maxQueueDepth());
    }
    Result.requireRange("maxScatter", spec.maxScatter(), 1, limits.maxScatter());
    Result.requireRange("inlineBytes", spec.inlineBytes(), 0, Integer.MAX_VALUE);
    Result.requireRange("trafficClass", spec.trafficClass(), 0, 255);
  }

  @Override
  public int number() {
    return pair.number();
  }

  @Override
  public int maxInlineBytes() {
    return pair.maxInlineBytes();
  }

  @Override
  public void connect(InetSocketAddress remote, byte[] privateData) {
    requireUnused();
    connection.connect(remote, privateData);
  }

  @Override
  public @Nullable InetSocketAddress localAddress() {
    return connection.localAddress();
  }

  @Override
  public boolean mayConnectAgain() {
    requireOpen();
    return state == State.INITIAL && connection.wasStale();
  }

  @Override
  public boolean isKeptUp() {
    requireOpen();
    return state == State.ACTIVE && pair.isReadyToSend();
  }

  @Override
  public int post(WorkRequest[] batch, int count) {
    requireOpen();
    if (state != State.ACTIVE && state != State.FAILED) {
      // A hardware driver would ring the doorbell all the same.
      throw Result.invalid("the " + this + " is not connected yet");
    }
    return sends.post(batch, count);
  }

  @Override
  public int postReceives(WorkRequest[] batch, int count) {
    requireOpen();
    if (receives == null) {
      throw Result.invalid("the " + this + " takes its receives from a shared receive queue");
    }
    int posted = receives.post(batch, count);
    if (state == State.FAILED) {
      // Soft-RoCE flushes its receive queue only on entering the error state.
      fail();
    }
    return posted;
  }

  @Override
  public void fail() {
    requireOpen();
    int error = pair.enterErrorState();
    if (error != 0 && state != State.FAILED) {
      // Nothing will be flushed, and whoever is draining must hear of it.
      device()
          .events
          .deviceFailed("the " + this + " cannot enter the error state: " + Result.describe(error));
    }
    if (state == State.INITIAL) {
      // It cannot have taken a receive, and a device need not say so of one that never ran.
      onLastReceive();
    }
    state = State.FAILED;
  }

  @Override
  public void disconnect() {
    fail();
    connection.disconnect();
  }

  void requireUnused() {
    requireOpen();
    if (state != State.INITIAL || !connection.isUnused()) {
      throw Result.invalid(
          "the " + this + " has been used or has failed; it connects at most once");
    }
  }

  void activate(long id, int initiatorDepth, int responderResources) {
    if (state == State.FAILED) {
      throw Result.invalid("the " + this + " failed while it was connecting");
    }
    pair.advance(Abi.IBV_QPS_INIT, id, timers, initiatorDepth, responderResources);
    pair.advance(Abi.IBV_QPS_RTR, id, timers, initiatorDepth, responderResources);
    state = State.RECEIVING;
    pair.advance(Abi.IBV_QPS_RTS, id, timers, initiatorDepth, responderResources);
    state = State.ACTIVE;
  }

  Connection connection() {
    return connection;
  }

  boolean sharesReceives() {
    return receives == null;
  }

  void onFailedCompletion() {
    // Before it is active, the completion is that of a closed queue pair with the same number.
    if (state == State.ACTIVE) {
      state = State.FAILED;
    }
  }

  void onFailure(String cause) {
    state = State.FAILED;
    device().events.add(this, new Event.QueuePairFailed(number(), cause));
  }

  /** Soft-RoCE repeats this event, hardware does not. */
  void onLastReceive() {
    if (sharesReceives() && !lastReceiveReported) {
      lastReceiveReported = true;
      device().events.add(this, new Event.LastReceiveReached(number()));
    }
  }

  @Override
  VerbsDevice device() {
    return domain.device();
  }

  @Override
  void destroy() {
    if (!windows.isEmpty()) {
      // A bound window holds on to its queue pair, on soft-RoCE and wherever windows are type 2A.
      fail();
      windows.forEach(VerbsWindow::revoke);
    }
    pair.destroy();
    connection.release();
    device().queuePairs.remove(number());
  }

  @Override
  public String toString() {
    return "queue pair " + pair.number();
  }
}
