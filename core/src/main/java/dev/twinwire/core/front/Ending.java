package dev.twinwire.core.front;

import dev.twinwire.Claim;
import dev.twinwire.Effect;
import dev.twinwire.Endpoint;
import dev.twinwire.RequestFailedException;
import dev.twinwire.Result;
import dev.twinwire.Status;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The result of a request that the front ended without the worker. */
record Ending(Status status, Effect effect, String detail) implements Result {
  static RequestFailedException unstarted(Status status, String detail) {
    return new RequestFailedException(new Ending(status, Effect.NONE, detail));
  }

  @Override
  public long request() {
    return 0;
  }

  @Override
  public @Nullable Endpoint endpoint() {
    return null;
  }

  @Override
  public long tag() {
    return 0;
  }

  @Override
  public long length() {
    return 0;
  }

  @Override
  public long value() {
    return 0;
  }

  @Override
  public MemorySegment body() {
    return MemorySegment.NULL;
  }

  @Override
  public Claim claim() {
    throw new IllegalStateException("this request claimed nothing: it ended as " + status);
  }

  @Override
  public Result copy() {
    return this;
  }
}
