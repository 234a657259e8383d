package dev.twinwire.tcp;

import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The send queue: requests from their post to the peer's acknowledgement. When the peer has no
 * receive it drops that request and all behind it, and they are sent again after a pause.
 */
final class Requester {
  private static final long MAX_DELAY_NANOS = 1_000_000_000;

  /** Endless retries slow down to this interval, since each sends the whole message again. */
  private static final long BACK_OFF_NANOS = 8_000_000;

  private static final int MAX_DOUBLINGS = 16;

  private final TcpDomain domain;
  private final Reactor reactor;
  private final WorkPool pool;
  private final int number;
  private final int depth;
  private final int rnrRetries;
  private final TcpCompletionQueue completions;
  private final Runnable enterErrorState;
  private final WorkList queue = new WorkList();

  /** The first request that has not been started. */
  private @Nullable Work unsent;

  /** Sequence numbers: of the next request to start, and of the oldest unacknowledged one. */
  private int started;

  private int acknowledged;
  private int fetches;

  /** How often the oldest request has found no receive. Until it does, it travels alone. */
  private int retries;

  private boolean paused;
  private long resumeNanos;

  Requester(
      TcpDomain domain,
      int number,
      QueuePairSpec spec,
      TcpCompletionQueue completions,
      Runnable enterErrorState) {
    this.domain = domain;
    this.reactor = domain.device().reactor();
    this.pool = domain.device().workPool();
    this.number = number;
    this.depth = spec.sendDepth();
    this.rnrRetries = spec.rnrRetries();
    this.completions = completions;
    this.enterErrorState = enterErrorState;
  }

  /** Queues a valid request, and returns whether there was room. */
  boolean add(WorkRequest request) {
    if (queue.size() == depth) {
      return false;
    }
    Work work = pool.take();
    work.copy(request, domain.keys());
    if (work.opcode == Opcode.BIND) {
      work.window = (TcpWindow) request.window();
    }
    queue.add(work);
    if (unsent == null) {
      unsent = work;
    }
    return true;
  }

  int outstanding() {
    return queue.size();
  }

  boolean hasUnsent() {
    return unsent != null;
  }

  /** Describes the next request that may be sent now in the frame, and returns it. */
  @Nullable Work start(Frame frame) {
    for (Work work = unsent; work != null && mayStart(work); work = unsent) {
      if (work.opcode == Opcode.BIND) {
        bind(work);
      } else if (work.isInline || work.scatter.isUsable(work.length)) {
        describe(work, frame);
        frame.sequence(started++);
        fetches += work.fetches() ? 1 : 0;
        work.scatter.rewind();
        work.stage = Work.Stage.SENDING;
        unsent = work.next;
        return work;
      } else {
        failInTurn(work, WorkStatus.LOCAL_PROTECTION_ERROR);
      }
    }
    return null;
  }

  /** Sends the next request as a {@link WholeSend} if it can, and returns whether it did. */
  boolean sendWhole(Output output, int acknowledgement) {
    Work work = unsent;
    if (work == null
        || work.opcode != Opcode.SEND
        || work.hasImmediate
        || !mayStart(work)
        || !output.writeWhole(work, started, acknowledgement)) {
      return false;
    }
    started++;
    work.stage = Work.Stage.SENT;
    unsent = work.next;
    return true;
  }

  private boolean mayStart(Work work) {
    return !paused
        && work.failure == null
        && (retries == 0 || started == acknowledged)
        && (!work.fenced || fetches == 0)
        && (!work.fetches() || fetches < Frame.MAX_FETCHES);
  }

  private void bind(Work work) {
    if (work.stage == Work.Stage.BOUND
        || Objects.requireNonNull(work.window).bind(domain, number)) {
      work.stage = Work.Stage.BOUND;
      unsent = work.next;
      settle();
    } else {
      failInTurn(work, WorkStatus.BIND_ERROR);
    }
  }

  private static void describe(Work work, Frame frame) {
    switch (work.opcode) {
      case SEND -> frame.start(FrameType.SEND, work.length);
      case WRITE -> frame.start(FrameType.WRITE, work.length);
      case READ -> frame.start(FrameType.READ, work.length);
      case COMPARE_AND_SWAP ->
          frame.start(FrameType.COMPARE_AND_SWAP, 0).operands(work.operand, work.swap);
      case FETCH_AND_ADD -> frame.start(FrameType.FETCH_AND_ADD, 0).operands(work.operand, 0);
      case PROBE -> frame.start(FrameType.PROBE, 0);
      case BIND, RECEIVE -> throw new AssertionError(work.opcode + " never travels");
    }
    frame.target(work.remoteAddress, work.remoteKey);
    if (work.hasImmediate) {
      frame.immediate(work.immediate);
    }
  }

  /** Notes that a request's last byte has left, unless it has been called back meanwhile. */
  static void sent(Work work) {
    if (work.stage == Work.Stage.SENDING) {
      work.stage = Work.Stage.SENT;
    }
  }

  /** Fails a request once those before it have completed. */
  void failInTurn(Work work, WorkStatus status) {
    work.failure = status;
    settle();
  }

  /** Fails the oldest request now, and with it the queue pair. */
  void failOldest(WorkStatus status) {
    Work oldest = queue.peek();
    if (oldest != null) {
      failInTurn(oldest, status);
    }
  }

  /** Completes the requests before the one with this sequence number. */
  void acknowledge(int count) throws WireException {
    while (acknowledged != count) {
      Work work = queue.peek();
      if (work == null
          || work.stage != Work.Stage.SENT
          || (work.fetches() && work.answered < work.length)) {
        throw new WireException("an acknowledgement of work that is not done");
      }
      acknowledged++;
      retries = 0;
      fetches -= work.fetches() ? 1 : 0;
      succeed(work);
      if (!settle()) {
        return;
      }
    }
  }

  /** Ends the oldest requests as far as they need no answer; returns false if one failed. */
  private boolean settle() {
    Work work = queue.peek();
    for (; work != null && work.stage == Work.Stage.BOUND; work = queue.peek()) {
      if (unsent == work) {
        unsent = work.next;
      }
      succeed(work);
    }
    if (work != null && work.failure != null) {
      enterErrorState.run();
      return false;
    }
    return true;
  }

  private void succeed(Work oldest) {
    queue.poll();
    if (oldest.signaled) {
      completions.add(oldest, WorkStatus.SUCCESS, number);
    }
    pool.give(oldest);
  }

  void beginReadData(int length) throws WireException {
    Work work = oldestStarted();
    if (work.opcode != Opcode.READ || length > work.length - work.answered) {
      throw new WireException("read data that was not asked for");
    }
    work.answered += length;
  }

  /** Returns where the read data that is arriving goes. */
  Scatter destination() {
    return Objects.requireNonNull(queue.peek()).scatter;
  }

  void atomicData(long value) throws WireException {
    Work work = oldestStarted();
    if (!work.isAtomic() || work.answered > 0) {
      throw new WireException("the result of an atomic that was not asked for");
    }
    work.answered = Long.BYTES;
    if (!work.scatter.fill(reactor.buffers().word(value), 0, Long.BYTES)) {
      failOldest(WorkStatus.LOCAL_PROTECTION_ERROR);
    }
  }

  void refused(Refusal refusal) throws WireException {
    failInTurn(oldestStarted(), refusal.status);
  }

  /** Calls back all that was started, to send it again after the delay that the peer asks for. */
  void notReady(int delayMicros) throws WireException {
    Work oldest = oldestStarted();
    if (!oldest.carriesData()) {
      throw new WireException("no receive for a request that needs none");
    }
    boolean endless = rnrRetries == QueuePairSpec.RETRY_FOR_EVER;
    if (!endless && retries == rnrRetries) {
      failOldest(WorkStatus.RNR_RETRY_EXCEEDED);
      return;
    }
    long delayNanos = Math.clamp(Integer.toUnsignedLong(delayMicros) * 1000, 1000, MAX_DELAY_NANOS);
    if (endless) {
      delayNanos = Math.max(delayNanos, Math.min(delayNanos << retries, BACK_OFF_NANOS));
    }
    retries = Math.min(retries + 1, MAX_DOUBLINGS);
    paused = true;
    resumeNanos = reactor.nowNanos() + delayNanos;
    reactor.tickBy(resumeNanos);
    for (Work work = oldest; work != null; work = work.next) {
      if (work.stage != Work.Stage.BOUND) {
        work.stage = Work.Stage.QUEUED;
      }
    }
    unsent = oldest;
    started = acknowledged;
    fetches = 0;
  }

  boolean isPaused() {
    return paused;
  }

  /** Ends the pause and returns true, or else asks for a tick at its end. */
  boolean resumeIfDue() {
    paused = reactor.nowNanos() < resumeNanos;
    if (paused) {
      reactor.tickBy(resumeNanos);
    }
    return !paused;
  }

  private Work oldestStarted() throws WireException {
    Work work = queue.peek();
    if (work == null || started == acknowledged) {
      throw new WireException("an answer without a request");
    }
    return work;
  }

  /**
   * Completes everything: the oldest request with its failure, if it has one, the rest as flushed.
   */
  void flush() {
    unsent = null;
    boolean oldest = true;
    for (Work work = queue.poll(); work != null; work = queue.poll()) {
      completions.add(
          work, oldest && work.failure != null ? work.failure : WorkStatus.FLUSHED, number);
      pool.give(work);
      oldest = false;
    }
  }

  void discard() {
    unsent = null;
    queue.drainTo(pool);
  }
}
