package dev.twinwire.sim;

/** The places in a work queue. */
final class Slots {
  private final int capacity;
  private int used;

  Slots(int capacity) {
    this.capacity = capacity;
  }

  boolean isFull() {
    return used == capacity;
  }

  void take() {
    used++;
  }

  void free(int count) {
    used -= count;
  }
}
