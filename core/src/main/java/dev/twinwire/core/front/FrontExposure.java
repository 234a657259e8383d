package dev.twinwire.core.front;

import dev.twinwire.Exposure;
import dev.twinwire.SharedExposure;
import java.lang.foreign.MemorySegment;
import java.util.function.Function;

/** Exposed memory that any thread may revoke. */
final class FrontExposure implements SharedExposure {
  private final ProgressLoop loop;
  private final Exposure bare;

  private FrontExposure(ProgressLoop loop, Exposure bare) {
    this.loop = loop;
    this.bare = bare;
  }

  static SharedExposure open(
      ProgressLoop loop, MemorySegment memory, Function<MemorySegment, Exposure> expose) {
    Segments.requireUsable(memory);
    Segments.requireShared(memory, loop);
    return loop.query(
        "expose", () -> new FrontExposure(loop, expose.apply(loop.buffers.resolve(memory))));
  }

  @Override
  public byte[] descriptor() {
    return bare.descriptor();
  }

  @Override
  public RequestFuture<Void> revokeAsync() {
    return Operation.submitClosing(loop, () -> "revocation", bare::revoke);
  }

  @Override
  public void close() {
    revokeAsync().awaitUnlessInCallback();
  }
}
