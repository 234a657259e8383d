package dev.twinwire.core.engine;

import dev.twinwire.Completion;
import dev.twinwire.Exposure;
import dev.twinwire.Status;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.onesided.Descriptor;
import dev.twinwire.core.pin.PinnedRange;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.util.Chain;
import dev.twinwire.spi.Window;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One exposure: its own regions, and if it is for one endpoint, a window on each. */
final class ExposedMemory implements Exposure {
  private enum State {
    EXPOSED,
    REVOKING,
    REVOKED
  }

  final Chain.Link<ExposedMemory> link = new Chain.Link<>(this);

  private final Engine engine;
  private final @Nullable Block block;
  private final PinnedRange pins;
  private final List<Window> windows;
  private final Descriptor descriptor;
  private final Set<Request> binds = new LinkedHashSet<>();
  private final Chain<Request> revokes = new Chain<>();
  private MemorySegment memory;
  private State state = State.EXPOSED;

  ExposedMemory(
      Engine engine,
      MemorySegment memory,
      @Nullable Block block,
      PinnedRange pins,
      List<Window> windows,
      Descriptor descriptor) {
    this.engine = engine;
    this.memory = memory;
    this.block = block;
    this.pins = pins;
    this.windows = windows;
    this.descriptor = descriptor;
    if (block != null) {
      block.hold();
    }
  }

  /** Queues the binds, which later messages of that connection do not overtake. */
  void bindTo(Connection connection) {
    for (Window window : windows) {
      Request bind = engine.requests.start(Request.Kind.BIND, Completion.IGNORE);
      bind.subject = window;
      bind.onEnd =
          ended -> {
            binds.remove(ended);
            finishIfUnbound();
          };
      binds.add(bind);
      connection.submissions.submit(bind);
    }
  }

  boolean isMapped() {
    return memory.scope().isAlive();
  }

  @Override
  public byte[] descriptor() {
    return descriptor.toBytes();
  }

  @Override
  public long revoke(Completion completion) {
    engine.checkOpen(completion);
    Request request = engine.requests.start(Request.Kind.REVOKE, completion);
    revokes.add(request.ownerLink);
    close();
    return request.id();
  }

  @Override
  public void close() {
    engine.checkThread();
    if (state == State.EXPOSED) {
      state = State.REVOKING;
      for (Request bind : List.copyOf(binds)) {
        engine.counters.hit(Probe.REVOKED_WHILE_BINDING);
        // Nobody is in a hurry: one that is posted is waited for, with no grace to run out.
        bind.connection().oneSided.stop(bind, Status.CANCELLED);
      }
    }
    finishIfUnbound();
  }

  private void finishIfUnbound() {
    if (state == State.EXPOSED || !binds.isEmpty()) {
      return;
    }
    if (state == State.REVOKING) {
      state = State.REVOKED;
      link.unlink();
      windows.forEach(Window::close);
      pins.unpin();
      memory = MemorySegment.NULL;
      if (block != null) {
        block.release();
      }
    }
    for (Request request = revokes.first(); request != null; request = revokes.first()) {
      engine.requests.succeed(request);
    }
  }
}
