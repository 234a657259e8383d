package dev.twinwire.tcp;

import org.jspecify.annotations.Nullable;

/** A first-in, first-out queue through {@link Work#next}. */
final class WorkList {
  private @Nullable Work head;
  private @Nullable Work tail;
  private int size;

  void add(Work work) {
    if (tail == null) {
      head = work;
    } else {
      tail.next = work;
    }
    tail = work;
    size++;
  }

  @Nullable Work peek() {
    return head;
  }

  @Nullable Work poll() {
    Work work = head;
    if (work != null) {
      head = work.next;
      work.next = null;
      if (--size == 0) {
        tail = null;
      }
    }
    return work;
  }

  int size() {
    return size;
  }

  void drainTo(WorkPool pool) {
    for (Work work = poll(); work != null; work = poll()) {
      pool.give(work);
    }
  }
}
