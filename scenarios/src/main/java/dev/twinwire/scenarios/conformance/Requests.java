package dev.twinwire.scenarios.conformance;

import dev.twinwire.spi.WorkRequest;
import java.util.Arrays;
import java.util.function.IntFunction;

/** Work requests that name no memory. */
final class Requests {
  /** More scatter entries than any case adds. */
  private static final int ROOM = 8;

  private Requests() {}

  static WorkRequest blank() {
    return new WorkRequest(ROOM);
  }

  static WorkRequest probe(long id) {
    return blank().probe(id);
  }

  static WorkRequest emptySend(long id) {
    return blank().send(id);
  }

  static WorkRequest emptyReceive(long id) {
    return blank().receive(id);
  }

  /** Returns requests with the ids 0, 1, 2 and so on. */
  static WorkRequest[] numbered(int count, IntFunction<WorkRequest> request) {
    WorkRequest[] batch = new WorkRequest[count];
    Arrays.setAll(batch, request);
    return batch;
  }
}
