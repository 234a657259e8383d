package dev.twinwire.core.onesided;

import dev.twinwire.Completion;
import dev.twinwire.Exposure;
import dev.twinwire.Status;
import dev.twinwire.core.device.Keys;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.operation.Door;
import dev.twinwire.core.operation.Request;
import dev.twinwire.core.operation.Requests;
import dev.twinwire.core.operation.Wait;
import dev.twinwire.core.pin.PinnedRange;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.transmit.Outbox;
import dev.twinwire.core.transmit.Packets;
import dev.twinwire.core.transmit.SendQueue;
import dev.twinwire.core.util.Chain;
import dev.twinwire.spi.Mapping;
import dev.twinwire.spi.Window;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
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

  private final Requests requests;
  private final Door door;
  private final @Nullable Block block;

  /** What is pinned in place of a file that cannot be. */
  private final @Nullable Mapping copy;

  private final PinnedRange pins;
  private final List<Window> windows;
  private final Descriptor descriptor;
  private final Set<Bind> binds = new LinkedHashSet<>();
  private final Queue<Request> revokes = new ArrayDeque<>();
  private MemorySegment memory;
  private State state = State.EXPOSED;

  ExposedMemory(
      Requests requests,
      Door door,
      MemorySegment memory,
      @Nullable Block block,
      @Nullable Mapping copy,
      PinnedRange pins,
      List<Window> windows,
      Descriptor descriptor) {
    this.requests = requests;
    this.door = door;
    this.memory = memory;
    this.block = block;
    this.copy = copy;
    this.pins = pins;
    this.windows = windows;
    this.descriptor = descriptor;
    if (block != null) {
      block.hold();
    }
  }

  /** Queues the binds, which later messages of that connection do not overtake. */
  void bindTo(Outbox outbox, Keys keys) {
    for (Window window : windows) {
      Bind bind = requests.start(new Bind(outbox, window, keys), Completion.IGNORE);
      binds.add(bind);
      outbox.submit(bind);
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
    door.checkOpen(completion);
    Request request =
        requests.start(new Wait(requests, null, "revoke", "the device", _ -> {}), completion);
    revokes.add(request);
    close();
    return request.id();
  }

  @Override
  public void close() {
    door.checkThread();
    if (state == State.EXPOSED) {
      state = State.REVOKING;
      List.copyOf(binds).forEach(Bind::revoke);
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
      if (copy != null) {
        copy.close();
      }
      if (block != null) {
        block.release();
      }
    }
    while (!revokes.isEmpty()) {
      revokes.remove().succeed();
    }
  }

  private final class Bind extends OneSided {
    private final Window window;
    private final Keys keys;

    Bind(Outbox outbox, Window window, Keys keys) {
      super(requests);
      this.keys = keys;
      this.window = window;
      concern(outbox.connection, 0, 0);
    }

    void revoke() {
      hit(Probe.REVOKED_WHILE_BINDING);
      // Nobody is in a hurry: one that is posted is waited for, with no grace to run out.
      stop(Status.CANCELLED);
    }

    /** Soft-RoCE binds again whenever it resends earlier work, which fails the connection. */
    @Override
    protected boolean needsIdleQueue() {
      return true;
    }

    @Override
    protected boolean step() {
      Packets packets = outbox().packets;
      SendQueue queue = packets.queue;
      if (packets.flush()) {
        packets.askForConfirmation();
      }
      return !packets.isOpen()
          && queue.isEmpty()
          && postOnly(
              packets,
              queue
                  .blank()
                  .bind(queue.workId, keys.toBind(window, outbox().connection.outfit().nic())));
    }

    @Override
    protected void onEnded() {
      super.onEnded();
      binds.remove(this);
      finishIfUnbound();
    }

    @Override
    protected String kind() {
      return "bind";
    }
  }
}
