package dev.twinwire.sim;

import java.util.Arrays;

/** The scheduled tasks: a binary heap by time, then by order of scheduling, with cheap removal. */
final class Agenda {
  private Task[] heap = new Task[32];
  private int size;
  private long scheduled;

  boolean isEmpty() {
    return size == 0;
  }

  Task first() {
    return heap[0];
  }

  void add(Task task, long due) {
    if (size == heap.length) {
      heap = Arrays.copyOf(heap, size * 2);
    }
    task.due = due;
    task.order = scheduled++;
    siftUp(task, size++);
  }

  void remove(Task task) {
    int hole = task.position;
    task.position = Task.UNSCHEDULED;
    if (hole < 0 || hole == --size) {
      return;
    }
    Task last = heap[size];
    siftDown(last, hole);
    if (last.position == hole) {
      siftUp(last, hole);
    }
  }

  boolean promisesChange() {
    return Arrays.stream(heap, 0, size).anyMatch(Task::promisesChange);
  }

  private void siftUp(Task task, int from) {
    int at = from;
    while (at > 0 && precedes(task, heap[(at - 1) / 2])) {
      place(heap[(at - 1) / 2], at);
      at = (at - 1) / 2;
    }
    place(task, at);
  }

  private void siftDown(Task task, int from) {
    int at = from;
    for (int child = 2 * at + 1; child < size; child = 2 * at + 1) {
      if (child + 1 < size && precedes(heap[child + 1], heap[child])) {
        child++;
      }
      if (!precedes(heap[child], task)) {
        break;
      }
      place(heap[child], at);
      at = child;
    }
    place(task, at);
  }

  private void place(Task task, int at) {
    heap[at] = task;
    task.position = at;
  }

  private static boolean precedes(Task a, Task b) {
    return a.due != b.due ? a.due < b.due : a.order < b.order;
  }
}
