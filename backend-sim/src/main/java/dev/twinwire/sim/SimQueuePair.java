package dev.twinwire.sim;

import dev.twinwire.spi.Capability;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The host's side of a queue pair: checks what is posted and holds the state. */
final class SimQueuePair extends Resource implements QueuePair {
  private enum State {
    UNCONNECTED,
    CONNECTED,
    ERROR,
    /** In error with no event or completion to say so. Receives are flushed once the host acts. */
    QUIET_ERROR,
    /** Closed, or its device has gone: nothing moves or completes. */
    SILENT
  }

  /** What a post to a full queue takes on a device that frees places without being polled. */
  private static final long FULL_QUEUE_NANOS = 1_000_000;

  final SimDomain domain;
  final QueuePairSpec spec;
  final Receives receives;
  final Requester requester;
  final Responder responder;
  final Connector connector;

  private final int number;
  private final long pinnedBytes;
  private final Slots sendSlots;
  private final Completer sendCompleter;
  private final Completer receiveCompleter;
  private final @Nullable SimSharedQueue shared;
  private State state = State.UNCONNECTED;
  private @Nullable Route route;

  SimQueuePair(
      SimDomain domain,
      QueuePairSpec spec,
      SimCompletionQueue sendQueue,
      SimCompletionQueue receiveQueue,
      @Nullable SimSharedQueue shared) {
    super(domain.process, "queue pair");
    this.domain = domain;
    this.spec = spec;
    this.shared = shared;
    int receiveDepth = shared == null ? spec.receiveDepth() : 0;
    pinnedBytes =
        process.queueMemory.ofQueuePair(
            spec.sendDepth(), receiveDepth, spec.maxScatter(), maxInlineBytes());

    process.pin(pinnedBytes);
    number = process.takeQueuePairNumber();
    sendSlots = new Slots(process.temper().capacity(spec.sendDepth()));
    receives =
        shared != null
            ? shared.receives
            : new Receives(domain, spec.receiveDepth(), spec.maxScatter());
    sendCompleter = new Completer(this, sendQueue, sendSlots);
    receiveCompleter = new Completer(this, receiveQueue, receives.slots);
    requester = new Requester(this, sendCompleter);
    responder = new Responder(this, receiveCompleter);
    connector = new Connector(this);
    countUse(1);
    domain.device.queuePairs.add(this);
    trace(TraceEvent.Kind.QUEUE_PAIR, "created");
  }

  private void countUse(int change) {
    domain.queuePairs += change;
    sendCompleter.target.users += change;
    if (!receiveCompleter.target.equals(sendCompleter.target)) {
      receiveCompleter.target.users += change;
    }
    if (shared != null) {
      shared.users += change;
    }
  }

  @Override
  public int number() {
    return number;
  }

  @Override
  public int maxInlineBytes() {
    return Math.min(spec.inlineBytes(), process.node.profile().maxInlineBytes());
  }

  @Override
  public void connect(InetSocketAddress remote, byte[] privateData) {
    synchronized (world) {
      enter();
      connector.connect(remote, privateData);
    }
  }

  @Override
  public @Nullable InetSocketAddress localAddress() {
    synchronized (world) {
      return connector.localAddress();
    }
  }

  @Override
  public boolean mayConnectAgain() {
    synchronized (world) {
      enter();
      return connector.wasStale() && isUnconnected();
    }
  }

  /** Like a NIC, it tells nothing of the peer. A frozen one does not answer. */
  @Override
  public boolean isKeptUp() {
    synchronized (world) {
      enter();
      return isConnected() && !process.node.faults.stalled;
    }
  }

  @Override
  public int post(WorkRequest[] batch, int count) {
    Objects.checkFromIndexSize(0, count, batch.length);
    synchronized (world) {
      enter();
      if (state == State.UNCONNECTED) {
        throw invalid("queue pair " + number + " is not connected");
      }
      refuseInError();
      if (sendSlots.isFull()) {
        letDeviceCatchUp();
      }
      int accepted = 0;
      while (accepted < count && accept(batch[accepted], accepted == 0)) {
        accepted++;
      }
      return accepted;
    }
  }

  private void refuseInError() {
    if (state == State.ERROR && process.temper().has(Quirk.REFUSES_POSTS_IN_ERROR)) {
      throw invalid("queue pair " + number + " is in the error state");
    }
  }

  /** Soft-RoCE works while its host posts, so a loop of posts that never polls finds room. */
  private void letDeviceCatchUp() {
    if (domain.device.advancesOnPoll() && !process.temper().holdsSlotsUntilPolled()) {
      long end = world.now() + FULL_QUEUE_NANOS;
      while (sendSlots.isFull() && world.nanosToNext() <= end - world.now()) {
        world.runNext();
      }
      enter();
    }
  }

  private boolean accept(WorkRequest request, boolean first) {
    String flaw = flawOf(request, first);
    if (flaw != null && first) {
      throw invalid(flaw);
    }
    if (flaw != null || sendSlots.isFull()) {
      return false;
    }
    if (process.node.faults.posts.strikes()) {
      process.node.trace(TraceEvent.Kind.FAULT, number, request.id(), 0, "post refused");
      return false;
    }
    if (state == State.QUIET_ERROR) {
      enterError();
    }
    Work work = process.fabric.newWork().copyOf(request);
    if (work.window != null && process.temper().checksWindowsEarly()) {
      work.window.holdRegion();
    }
    sendSlots.take();
    process.node.trace(TraceEvent.Kind.POST, number, work.id, work.length, work.opcode.name());
    world.stir();
    if (state == State.CONNECTED) {
      requester.add(work);
    } else if (state == State.ERROR) {
      sendCompleter.finish(work, WorkStatus.FLUSHED);
    }
    return true;
  }

  private @Nullable String flawOf(WorkRequest request, boolean first) {
    Opcode opcode = request.opcode();
    if ((request.isInline() || request.hasImmediate())
        && opcode != Opcode.SEND
        && opcode != Opcode.WRITE) {
      return "only a send or a write takes inline data or an immediate";
    }
    if ((opcode == Opcode.BIND || opcode == Opcode.PROBE) && request.entries() > 0) {
      return "a bind or a probe takes no scatter list";
    }
    if (request.isInline()) {
      return flawOfInline(request);
    }
    if (request.totalLength() > domain.device.limits().maxMessageBytes()) {
      return request.totalLength() + " bytes are above the device's largest message";
    }
    String flaw =
        switch (opcode) {
          case RECEIVE -> "a send queue takes no receives";
          case COMPARE_AND_SWAP, FETCH_AND_ADD -> flawOfAtomic(request, first);
          case BIND -> flawOfBind(request);
          default -> null;
        };
    return flaw != null ? flaw : flawOfScatter(request, spec.maxScatter());
  }

  private @Nullable String flawOfBind(WorkRequest request) {
    if (!(request.window() instanceof SimWindow window && window.process.equals(process))) {
      return "the window belongs to another device";
    }
    return process.temper().checksWindowsEarly() && !window.isFreshFor(this)
        ? "the window is closed, of another domain, or has been bound before"
        : null;
  }

  private @Nullable String flawOfInline(WorkRequest request) {
    if (request.inlineLength() > maxInlineBytes()) {
      return request.inlineLength() + " inline bytes are above the limit of " + maxInlineBytes();
    }
    MemorySegment memory = request.inlineMemory();
    return memory.isNative() && memory.scope().isAlive()
        ? null
        : "inline data must be live native memory";
  }

  private @Nullable String flawOfAtomic(WorkRequest request, boolean first) {
    if (!domain.device.limits().has(Capability.ATOMICS)) {
      if (first) {
        domain.device.require(Capability.ATOMICS);
      }
      return "this device has no atomics";
    }
    if (request.entries() != 1 || request.totalLength() != Long.BYTES) {
      return "an atomic needs one scatter entry of 8 bytes";
    }
    boolean misaligned = request.remoteAddress() % Long.BYTES != 0;
    return misaligned && process.temper().checksAtomicAlignmentAtPost()
        ? "an atomic needs an address aligned to 8 bytes"
        : null;
  }

  static @Nullable String flawOfScatter(WorkRequest request, int maxScatter) {
    if (request.entries() > maxScatter) {
      return request.entries() + " scatter entries are above the queue's " + maxScatter;
    }
    for (int i = 0; i < request.entries(); i++) {
      if (request.length(i) < 0) {
        return "a scatter entry has a negative length";
      }
    }
    return null;
  }

  @Override
  public int postReceives(WorkRequest[] batch, int count) {
    synchronized (world) {
      enter();
      if (shared != null) {
        throw invalid("queue pair " + number + " takes its receives from a shared queue");
      }
      refuseInError();
      int accepted = receives.post(batch, count, number);
      if (state == State.ERROR) {
        flushReceives();
      }
      return accepted;
    }
  }

  @Override
  public void fail() {
    synchronized (world) {
      enter();
      enterError();
    }
  }

  @Override
  public void disconnect() {
    synchronized (world) {
      enter();
      enterError();
      connector.hangUp();
    }
  }

  @Override
  void destroy() {
    silence();
    countUse(-1);
    domain.device.queuePairs.remove(this);
    process.unpin(pinnedBytes);
    process.freeQueuePairNumber(number);
    trace(TraceEvent.Kind.QUEUE_PAIR, "closed");
  }

  boolean isUnconnected() {
    return state == State.UNCONNECTED;
  }

  boolean isConnected() {
    return state == State.CONNECTED;
  }

  boolean losesHalfFilledReceive() {
    return shared != null && process.temper().losesHalfFilledSharedReceives();
  }

  boolean isSilent() {
    return state == State.SILENT;
  }

  void open(Route newRoute) {
    route = newRoute;
    state = State.CONNECTED;
  }

  Route route() {
    return Objects.requireNonNull(route, "never connected");
  }

  /** Enters the error state for a reason that no completion tells. */
  void failWith(String cause) {
    if (state == State.UNCONNECTED || state == State.CONNECTED) {
      domain.device.report(new Event.QueuePairFailed(number, cause), this);
      enterError();
    }
  }

  void failQuietly() {
    boolean unnoticed = shared == null && receives.isEmpty() && requester.isEmpty();
    enterError();
    if (unnoticed) {
      state = State.QUIET_ERROR;
    }
  }

  void enterError() {
    if (state == State.ERROR || state == State.SILENT) {
      return;
    }
    trace(TraceEvent.Kind.QUEUE_PAIR, "error state");
    stop(State.ERROR);
    if (shared == null) {
      flushReceives();
    } else if (reportsLastReceive()) {
      receiveCompleter.reportWhenDrained(new Event.LastReceiveReached(number));
    }
  }

  private boolean reportsLastReceive() {
    Temper temper = process.temper();
    return temper.has(Quirk.SOMETIMES_REPORTS_LAST_RECEIVE)
        ? world.dice.below(2) == 0
        : !temper.has(Quirk.NEVER_REPORTS_LAST_RECEIVE);
  }

  void silence() {
    if (state != State.SILENT) {
      stop(State.SILENT);
      sendCompleter.discard();
      receiveCompleter.discard();
      connector.hangUp();
    }
  }

  private void stop(State next) {
    state = next;
    world.progress();
    requester.flush();
    responder.flush();
    if (route != null) {
      route.peer().requester.rouse();
    }
  }

  private void flushReceives() {
    for (Work work = receives.take(); work != null; work = receives.take()) {
      receiveCompleter.finish(work, WorkStatus.FLUSHED);
    }
  }

  void trace(TraceEvent.Kind kind, String text) {
    process.node.trace(kind, number, 0, 0, text);
  }
}
