package dev.twinwire.core.operation;

import dev.twinwire.Completion;
import dev.twinwire.core.memory.Payload;
import dev.twinwire.core.pool.Block;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The reused requests of one kind. Each {@code tryStart} checks a user's call before anything
 * changes, and returns null if the worker is at its limit.
 */
public final class RequestPool<T extends Request> {
  private final Requests requests;
  private final Function<Requests, T> factory;
  private Request[] spare = new Request[16];
  private int spareCount;
  private int made;

  public RequestPool(Requests requests, Function<Requests, T> factory) {
    this.requests = requests;
    this.factory = factory;
  }

  /** Starts a request that must not be refused, and whose number something else bounds. */
  public T start(Completion completion) {
    T request = take();
    requests.issue(request, completion, false);
    return request;
  }

  public @Nullable T tryStart(Completion completion) {
    requests.door.checkOpen(completion);
    return startUnlessFull(completion);
  }

  public @Nullable T tryStart(
      MemorySegment memory, long offset, long length, boolean written, Completion completion) {
    requests.door.checkOpen(completion);
    Block block = requests.memory.check(memory, offset, length, written);
    T request = startUnlessFull(completion);
    if (request != null) {
      request.payload.set(memory, offset, length, block);
    }
    return request;
  }

  public @Nullable T tryStart(
      List<MemorySegment> segments, boolean written, Completion completion) {
    requests.door.checkOpen(completion);
    List<Payload.Part> parts = requests.memory.check(segments, written);
    T request = startUnlessFull(completion);
    if (request != null) {
      request.payload.set(parts);
    }
    return request;
  }

  /** For a call that has been checked. */
  private @Nullable T startUnlessFull(Completion completion) {
    return requests.isFull() ? null : startCounted(completion);
  }

  /** For a call that has been checked, against the worker's limit too. */
  public T startCounted(Completion completion) {
    T request = take();
    requests.issue(request, completion, true);
    return request;
  }

  public int inUse() {
    return made - spareCount;
  }

  @SuppressWarnings("ReferenceEquality") // Skips a store; see Request.
  void give(Request request) {
    if (spareCount == spare.length) {
      spare = Arrays.copyOf(spare, 2 * spareCount);
    }
    if (spare[spareCount] != request) {
      spare[spareCount] = request;
    }
    spareCount++;
  }

  @SuppressWarnings("unchecked") // Only what the factory made comes back.
  private T take() {
    if (spareCount > 0) {
      return (T) spare[--spareCount];
    }
    T request = factory.apply(requests);
    made++;
    request.belongTo(this);
    requests.seat(request);
    return request;
  }
}
