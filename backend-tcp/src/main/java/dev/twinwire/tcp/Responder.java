package dev.twinwire.tcp;

import dev.twinwire.spi.Access;
import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.WorkStatus;
import dev.twinwire.spi.internal.AtomicUnit;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the peer's requests in order, and queues the answers. A request counts as
 * acknowledged only when its data is placed, or its answer has been sent.
 */
final class Responder {
  /** About how many messages one read from a socket brings, at most. */
  private static final int LOW_RECEIVES = 64;

  private enum State {
    SERVING,
    /** A request found no receive or came too soon, and the peer has yet to be told. */
    NOT_READY,
    /** The peer was told. Requests are dropped until that one comes again. */
    AWAITING_RETRY,
    /** A request was refused for good. Earlier ones are still answered, later ones dropped. */
    REFUSING
  }

  private final KeyTable keys;
  private final @Nullable AtomicUnit atomics;
  private final TcpQueuePair queuePair;
  private final WorkPool pool;
  private final int number;
  private final int rnrDelayMicros;
  private final Receives receives;
  private final boolean shared;
  private final TcpCompletionQueue completions;
  private final Scatter target = new Scatter();

  /** Reads and atomics whose answer has not been sent in full. */
  private final WorkList answers = new WorkList();

  private State state = State.SERVING;
  private @Nullable Refusal refusal;

  /** The sequence number of the next request to carry out. */
  private int expected;

  /** Where the arriving send or write goes, or null if it is being dropped. */
  private @Nullable Scatter destination;

  /** The receive that the arriving request uses up. */
  private @Nullable Work receive;

  private boolean tookReceive;
  private int retryMicros;

  /** The newest atomic that another device was given. They end in order. */
  private @Nullable DelegatedAtomic delegated;

  Responder(
      TcpDomain domain,
      int number,
      QueuePairSpec spec,
      Receives receives,
      TcpCompletionQueue completions,
      TcpQueuePair queuePair) {
    this.queuePair = queuePair;
    this.atomics = domain.atomics();
    this.keys = domain.keys();
    this.pool = domain.device().workPool();
    this.number = number;
    this.rnrDelayMicros =
        Math.clamp(TimeUnit.MICROSECONDS.convert(spec.rnrDelay()), 0, Integer.MAX_VALUE);
    this.receives = receives;
    this.shared = spec.sharedReceiveQueue() != null;
    this.completions = completions;
  }

  void begin(Frame frame) throws WireException {
    if (state == State.AWAITING_RETRY && frame.sequence() == expected) {
      state = State.SERVING;
    }
    if (state != State.SERVING) {
      return;
    }
    if (frame.sequence() != expected) {
      throw new WireException("request " + frame.sequence() + " in place of " + expected);
    }
    if (isDelegating() && (frame.type() == FrameType.SEND || frame.type() == FrameType.WRITE)) {
      // It must not overtake the atomic. The peer repeats it at once when that has its answer.
      state = State.NOT_READY;
      retryMicros = 0;
      return;
    }
    switch (frame.type()) {
      case SEND -> beginSend(frame);
      case WRITE -> beginWrite(frame);
      case READ -> read(frame);
      case COMPARE_AND_SWAP, FETCH_AND_ADD -> atomic(frame);
      default -> expected++;
    }
  }

  /** Carries out a send that is all there. If anything is amiss, it returns false instead. */
  boolean takeWhole(int sequence, MemorySegment from, long at, int bytes) {
    Work next = receives.peek();
    if (state != State.SERVING
        || sequence != expected
        || next == null
        || bytes > next.length
        || isDelegating()) {
      return false;
    }
    if (!next.scatter.fill(from, at, bytes)) {
      next.scatter.rewind();
      return false;
    }
    receives.take();
    next.length = bytes;
    expected++;
    complete(next, WorkStatus.SUCCESS);
    tookReceive = true;
    return true;
  }

  private void beginSend(Frame frame) {
    Work taken = takeReceive(frame);
    if (taken == null) {
      return;
    }
    if (frame.length() > taken.length) {
      taken.failure = WorkStatus.LOCAL_LENGTH_ERROR;
      refuse(Refusal.INVALID);
    } else {
      taken.length = frame.length();
      destination = taken.scatter;
    }
  }

  private void beginWrite(Frame frame) {
    aim(target, frame, frame.length(), Access.REMOTE_WRITE);
    if (!target.isUsable(frame.length())) {
      refuse(Refusal.ACCESS);
      return;
    }
    if (frame.hasImmediate()) {
      Work taken = takeReceive(frame);
      if (taken == null) {
        return;
      }
      taken.length = frame.length();
    }
    destination = target;
  }

  private @Nullable Work takeReceive(Frame frame) {
    receive = receives.take();
    if (receive == null) {
      state = State.NOT_READY;
      retryMicros = rnrDelayMicros;
    } else {
      receive.hasImmediate = frame.hasImmediate();
      receive.immediate = frame.immediate();
    }
    return receive;
  }

  private void read(Frame frame) throws WireException {
    if (frame.length() == 0) {
      expected++;
      return;
    }
    // Checked now, and not only when it is answered, so that no request behind a bad one runs.
    aim(target, frame, frame.length(), Access.REMOTE_READ);
    if (target.isUsable(frame.length())) {
      Work answer = queueAnswer(Opcode.READ);
      answer.length = frame.length();
      aim(answer.scatter, frame, frame.length(), Access.REMOTE_READ);
    } else {
      refuse(Refusal.ACCESS);
    }
  }

  private void atomic(Frame frame) throws WireException {
    boolean compare = frame.type() == FrameType.COMPARE_AND_SWAP;
    Opcode opcode = compare ? Opcode.COMPARE_AND_SWAP : Opcode.FETCH_AND_ADD;
    aim(target, frame, Long.BYTES, Access.REMOTE_ATOMIC);
    if (frame.address() % Long.BYTES != 0) {
      refuse(Refusal.INVALID);
    } else if (atomics != null && target.isUsable(Long.BYTES)) {
      Work answer = queueAnswer(opcode);
      aim(answer.scatter, frame, Long.BYTES, Access.REMOTE_ATOMIC);
      delegated = new DelegatedAtomic(answer, frame, queuePair);
      answer.delegate = delegated;
      atomics.submit(delegated);
    } else if (atomics == null && target.update(compare, frame.operand(), frame.swap())) {
      queueAnswer(opcode).operand = target.fetched();
    } else {
      refuse(Refusal.ACCESS);
    }
  }

  private boolean isDelegating() {
    return delegated != null && delegated.isAwaited();
  }

  private void aim(Scatter scatter, Frame frame, int length, Access right) {
    scatter.reset(keys, right, number);
    scatter.add(frame.address(), length, frame.key());
  }

  private Work queueAnswer(Opcode opcode) throws WireException {
    if (answers.size() == Frame.MAX_FETCHES) {
      throw new WireException("more than " + Frame.MAX_FETCHES + " reads and atomics at once");
    }
    Work answer = pool.take();
    answer.opcode = opcode;
    answer.isInline = false;
    answer.sequence = expected++;
    answers.add(answer);
    return answer;
  }

  @Nullable Scatter destination() {
    return destination;
  }

  void destinationLost() {
    if (receive != null && destination == receive.scatter) {
      receive.failure = WorkStatus.LOCAL_PROTECTION_ERROR;
      refuse(Refusal.OPERATION);
    } else {
      refuse(Refusal.ACCESS);
    }
  }

  /** Finishes the send or write whose last byte has been placed, if that is what ended. */
  void end() {
    if (destination != null) {
      destination = null;
      expected++;
      if (receive != null) {
        complete(receive, WorkStatus.SUCCESS);
        receive = null;
        tookReceive = true;
      }
    }
  }

  /** Returns whether messages since the last call have left the shared queue nearly empty. */
  boolean isShortOfReceives() {
    boolean took = tookReceive;
    tookReceive = false;
    return took && shared && receives.size() < LOW_RECEIVES;
  }

  private void refuse(Refusal why) {
    state = State.REFUSING;
    refusal = why;
    destination = null;
  }

  /** Returns how many of the peer's requests are done. */
  int acknowledged() {
    Work oldest = answers.peek();
    return oldest == null ? expected : oldest.sequence;
  }

  /** Returns whether more than an acknowledgement is ready for the peer. */
  boolean hasAnswer() {
    Work oldest = answers.peek();
    return oldest != null
        ? oldest.delegate == null
        : state == State.NOT_READY || state == State.REFUSING;
  }

  /** Returns the oldest read or atomic that has not been answered in full. */
  @Nullable Work nextAnswer() {
    return answers.peek();
  }

  void answerSent() {
    pool.give(Objects.requireNonNull(answers.poll()));
  }

  /**
   * Refuses the request that is being answered, whose memory has gone, and forgets what followed.
   */
  void answerLost() {
    expected = acknowledged();
    answers.drainTo(pool);
    refuse(Refusal.ACCESS);
  }

  /** Returns the refusal that follows the last answer, if there is one. */
  @Nullable Refusal refusal() {
    return refusal;
  }

  /** Describes the frame that says that a receive was missing. */
  void describeNotReady(Frame frame) {
    state = State.AWAITING_RETRY;
    frame.start(FrameType.NOT_READY, 0).immediate(retryMicros);
  }

  /** Returns whether a receive's completion will tell the owner of the refusal. */
  boolean hasFailedReceive() {
    return receive != null && receive.failure != null;
  }

  /** Stops serving, and completes the receive that was being filled. */
  void flushCurrent() {
    if (receive != null) {
      complete(receive, receive.failure == null ? WorkStatus.FLUSHED : receive.failure);
      receive = null;
    }
    discard();
  }

  void flushPosted() {
    for (Work work = receives.take(); work != null; work = receives.take()) {
      complete(work, WorkStatus.FLUSHED);
    }
  }

  /** Stops serving, with no completion. */
  void discard() {
    if (receive != null) {
      pool.give(receive);
      receive = null;
    }
    destination = null;
    refusal = null;
    answers.drainTo(pool);
  }

  private void complete(Work work, WorkStatus status) {
    completions.add(work, status, number);
    pool.give(work);
  }
}
