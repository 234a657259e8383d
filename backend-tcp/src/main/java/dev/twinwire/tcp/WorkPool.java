package dev.twinwire.tcp;

import org.jspecify.annotations.Nullable;

/**
 * A device's spare {@link Work}. Memory follows the most work that was ever outstanding at once,
 * not the sum of the queue depths, so an idle queue pair holds none.
 */
final class WorkPool {
  private @Nullable Work spare;

  Work take() {
    Work work = spare;
    if (work == null) {
      return new Work();
    }
    spare = work.next;
    work.next = null;
    return work;
  }

  void give(Work work) {
    if (work.stage != Work.Stage.QUEUED) {
      // Skipping the store skips its write barrier.
      work.stage = Work.Stage.QUEUED;
    }
    work.failure = null;
    work.window = null;
    work.delegate = null;
    work.answered = 0;
    work.next = spare;
    spare = work;
  }
}
