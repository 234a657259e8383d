package dev.twinwire.verbs;

import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.WorkRequest;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Posts a batch to one native queue, a chain at a time, under the rules of {@link QueuePair#post}.
 */
abstract class WorkQueue {
  private final RequestChain chain;
  private final MemorySegment function;
  private final long handle;
  private final EventQueue events;

  WorkQueue(RequestChain chain, MemorySegment function, long handle, EventQueue events) {
    this.chain = chain;
    this.function = function;
    this.handle = handle;
    this.events = events;
  }

  /**
   * Encodes valid requests from {@code start} into the chain, at most {@code limit}; returns how
   * many.
   */
  abstract int encode(WorkRequest[] batch, int start, int limit);

  /** Returns the exception for a request that {@link #encode} would not take. */
  abstract RuntimeException refusal(WorkRequest request);

  /** Hears that the driver took this request, the last of a chain. */
  void onChainPosted(WorkRequest last) {}

  final int post(WorkRequest[] batch, int count) {
    Objects.checkFromIndexSize(0, count, batch.length);
    int posted = 0;
    while (posted < count) {
      int encoded = encode(batch, posted, Math.min(count - posted, RequestChain.CAPACITY));
      if (encoded == 0) {
        if (posted == 0) {
          throw refusal(batch[0]);
        }
        break;
      }
      int error = chain.post(function, handle, encoded);
      if (error != 0) {
        return afterError(error, posted, encoded);
      }
      posted += encoded;
      onChainPosted(batch[posted - 1]);
    }
    return posted;
  }

  private int afterError(int error, int posted, int encoded) {
    int accepted = chain.accepted();
    if (accepted == RequestChain.UNKNOWN) {
      // The requests are queued, but the kernel could not be told. Their buffers stay lent.
      events.deviceFailed("posting failed: " + Result.describe(error));
      return posted + encoded;
    }
    if (posted + accepted == 0 && error != Abi.ENOMEM) {
      throw Result.failure("post the request", error);
    }
    return posted + accepted;
  }

  static TransportException invalid(WorkRequest request, @Nullable String objection) {
    return Result.invalid(
        "cannot post " + request.opcode() + " " + request.id() + ": " + objection);
  }
}
