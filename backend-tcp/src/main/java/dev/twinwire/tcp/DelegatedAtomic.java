package dev.twinwire.tcp;

import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.WorkStatus;
import dev.twinwire.spi.internal.AtomicUnit;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A peer's atomic that another device carries out. Its answer waits, and those behind it. */
final class DelegatedAtomic implements AtomicUnit.Job {
  private final Work answer;
  private final TcpQueuePair queuePair;
  private final boolean compares;
  private final long operand;
  private final long swap;

  /** The answer's scatter list is the word. */
  DelegatedAtomic(Work answer, Frame request, TcpQueuePair queuePair) {
    this.answer = answer;
    this.queuePair = queuePair;
    compares = request.type() == FrameType.COMPARE_AND_SWAP;
    operand = request.operand();
    swap = request.swap();
  }

  @Override
  public @Nullable MemorySegment word() {
    return isAwaited() ? answer.scatter.word() : null;
  }

  @Override
  public QueuePair queuePair() {
    return queuePair;
  }

  @Override
  public boolean compares() {
    return compares;
  }

  @Override
  public long operand() {
    return operand;
  }

  @Override
  public long swap() {
    return swap;
  }

  @Override
  public void succeed(long found) {
    end(found, null);
  }

  @Override
  public void fail() {
    end(0, WorkStatus.REMOTE_ACCESS_ERROR);
  }

  private void end(long found, @Nullable WorkStatus failure) {
    if (isAwaited()) {
      answer.delegate = null;
      answer.operand = found;
      answer.failure = failure;
      queuePair.onAnswerReady();
    }
  }

  /** Once its connection has ended, the answer's object serves other work. */
  boolean isAwaited() {
    return equals(answer.delegate);
  }
}
