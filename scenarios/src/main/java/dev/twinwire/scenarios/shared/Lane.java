package dev.twinwire.scenarios.shared;

import java.util.LinkedHashSet;
import java.util.Set;

/** Requests that start in order and share a limit: an endpoint's sends, or receives. */
final class Lane {
  private static final int ALLOWANCE = 1024;

  /** How many of them the engine takes at once. */
  final int width;

  final Set<Request> pending = new LinkedHashSet<>();

  /** How many of those count against the limit. */
  int counted;

  Lane(int width) {
    this.width = width;
  }

  boolean isFull() {
    return counted >= width + ALLOWANCE;
  }

  /**
   * Returns whether so many earlier requests are sure to be pending that it cannot have started.
   */
  boolean holdsBack(Request request, long now) {
    if (pending.size() < width) {
      return false;
    }
    int ahead = 0;
    for (Request other : pending) {
      if (other.id >= request.id || ahead == width) {
        break;
      }
      ahead += other.isSureToStay(now) ? 1 : 0;
    }
    return ahead == width;
  }
}
