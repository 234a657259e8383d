package dev.twinwire.core.front;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Operations in the order added, linked through their own fields. Progress thread only. */
class Chain {
  private @Nullable Operation<?> first;
  private @Nullable Operation<?> last;

  final @Nullable Operation<?> first() {
    return first;
  }

  final boolean isEmpty() {
    return first == null;
  }

  final void add(Operation<?> operation) {
    operation.chain = this;
    operation.previous = last;
    if (last == null) {
      first = operation;
    } else {
      last.next = operation;
    }
    last = operation;
  }

  final void remove(Operation<?> operation) {
    if (operation.previous == null) {
      first = operation.next;
    } else {
      operation.previous.next = operation.next;
    }
    if (operation.next == null) {
      last = operation.previous;
    } else {
      operation.next.previous = operation.previous;
    }
    operation.chain = null;
    operation.previous = null;
    operation.next = null;
  }

  final List<Operation<?>> toList() {
    List<Operation<?>> all = new ArrayList<>();
    for (Operation<?> operation = first; operation != null; operation = operation.next) {
      all.add(operation);
    }
    return all;
  }
}
