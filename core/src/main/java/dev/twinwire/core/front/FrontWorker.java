package dev.twinwire.core.front;

import dev.twinwire.BlockingCallHandler;
import dev.twinwire.Buffer;
import dev.twinwire.CallHandler;
import dev.twinwire.Right;
import dev.twinwire.Settings;
import dev.twinwire.SharedAcceptHandler;
import dev.twinwire.SharedCallHandler;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedExposure;
import dev.twinwire.SharedListener;
import dev.twinwire.SharedWorker;
import dev.twinwire.Statistics;
import dev.twinwire.Worker;
import dev.twinwire.core.wire.Wire;
import dev.twinwire.spi.Capability;
import dev.twinwire.spi.Host;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A view of a shared worker. */
public final class FrontWorker extends FrontInbox implements SharedWorker {
  private FrontWorker(Links links, long timeoutNanos) {
    super(links, null, timeoutNanos);
  }

  /**
   * Starts a progress thread and waits until it has its worker.
   *
   * @param factory makes the bare worker, on that thread; what it throws is thrown here
   */
  public static FrontWorker start(Host host, Settings settings, Supplier<Worker> factory) {
    Callbacks.requireMayWait();
    HostFuture<ProgressLoop> ready = new HostFuture<>(host, null, () -> "a shared worker to start");
    Thread creator = Thread.currentThread();
    Runnable body =
        () -> {
          ProgressLoop loop;
          try {
            loop = ProgressLoop.open(factory.get(), host, settings, creator);
          } catch (RuntimeException | Error thrown) {
            ready.completeExceptionally(thrown);
            return;
          }
          ready.complete(loop);
          loop.run();
        };
    host.startThread("twinwire-progress", () -> Callbacks.runAsProgressThread(body));
    return new FrontWorker(ready.joinUnwrapped().links, Host.UNLIMITED);
  }

  /** Returns whether it has closed, and a further close would have nothing to report. */
  public boolean isFinished() {
    return loop.isFinished();
  }

  /** Starts the close, and waits for it no longer than this. {@link #close} has the verdict. */
  public void startClose(long waitNanos) {
    loop.startClose();
    if (Callbacks.mayWait()) {
      loop.deputy.dismissed.awaitUninterruptibly(waitNanos);
    }
  }

  @Override
  public SharedWorker withTimeout(Duration timeout) {
    return new FrontWorker(links, Operation.toNanos(timeout));
  }

  @Override
  public InetAddress address() {
    return loop.worker.address();
  }

  @Override
  public boolean supports(Capability capability) {
    return loop.worker.supports(capability);
  }

  @Override
  public SharedListener listen(int port, SharedAcceptHandler handler) {
    Objects.requireNonNull(handler, "handler");
    return loop.query(
        "listen", () -> view(Doorway.of(links, handler, bare -> loop.worker.listen(port, bare))));
  }

  @Override
  public SharedListener listen(InetSocketAddress local, SharedAcceptHandler handler) {
    Objects.requireNonNull(handler, "handler");
    return loop.query(
        "listen", () -> view(Doorway.of(links, handler, bare -> loop.worker.listen(local, bare))));
  }

  @Override
  public SharedListener distribute(
      InetSocketAddress local, List<SharedWorker> workers, SharedAcceptHandler handler) {
    Objects.requireNonNull(handler, "handler");
    if (workers.isEmpty() || !workers.stream().allMatch(FrontWorker.class::isInstance)) {
      throw new IllegalArgumentException(
          "give at least one worker, and only those from Twinwire.newSharedWorker");
    }
    List<Links> takers = workers.stream().map(each -> ((FrontWorker) each).links).toList();
    return loop.query("listen", () -> view(Doorway.distributing(links, local, takers, handler)));
  }

  private static SharedListener view(Doorway doorway) {
    return new FrontListener(doorway, Host.UNLIMITED);
  }

  @Override
  public SharedEndpoint connect(InetSocketAddress peer, byte[] token) throws InterruptedException {
    return connecting(peer, token).block();
  }

  @Override
  public CompletableFuture<SharedEndpoint> connectAsync(InetSocketAddress peer, byte[] token) {
    return connecting(peer, token).async();
  }

  private Operation<SharedEndpoint> connecting(InetSocketAddress peer, byte[] token) {
    Objects.requireNonNull(peer, "peer");
    byte[] copy = token.clone();
    return new Operation<SharedEndpoint>(
            loop,
            () -> "connect to " + peer,
            op -> loop.worker.connect(peer, copy, op).connectRequest(),
            done -> links.endpoint(done.endpoint()))
        .in(loop.connects)
        .within(timeoutNanos);
  }

  @Override
  public SharedEndpoint reconnecting(String host, int port, byte[] token) {
    if (host.isBlank() || port < 1 || port > 0xFFFF) {
      throw new IllegalArgumentException(
          "cannot connect to " + host + ":" + port + "; give a host and a port from 1 to 65535");
    }
    if (token.length > Wire.LONGEST_TOKEN_BYTES) {
      throw new IllegalArgumentException(
          "a token has at most " + Wire.LONGEST_TOKEN_BYTES + " bytes, not " + token.length);
    }
    byte[] copy = token.clone();
    return loop.query(
        "connect", () -> links.reconnecting(InetSocketAddress.createUnresolved(host, port), copy));
  }

  @Override
  public Buffer allocate(long bytes) {
    return loop.query(
        "allocate",
        () -> loop.buffers.add(new FrontBuffer(loop, loop.worker.allocate(bytes), null)));
  }

  @Override
  public Arena newArena() {
    return loop.query("open an arena", () -> loop.buffers.open(new FrontArena(loop)));
  }

  @Override
  public SharedExposure expose(MemorySegment memory, Set<Right> rights) {
    return FrontExposure.open(loop, memory, view -> loop.worker.expose(view, rights));
  }

  @Override
  public void handle(int handlerId, @Nullable SharedCallHandler handler) {
    CallHandler bare = handler == null ? null : call -> new FrontCall(links, call).serve(handler);
    setHandler(() -> loop.worker.handle(handlerId, bare));
  }

  @Override
  public void handleLent(int handlerId, SharedCallHandler handler) {
    Objects.requireNonNull(handler, "handler");
    setHandler(
        () -> loop.worker.handleLent(handlerId, call -> new FrontCall(links, call).serve(handler)));
  }

  @Override
  public void handleBlocking(int handlerId, BlockingCallHandler handler) {
    Objects.requireNonNull(handler, "handler");
    setHandler(
        () -> loop.worker.handleLent(handlerId, call -> loop.blockingCalls.start(call, handler)));
  }

  private void setHandler(Runnable change) {
    loop.query(
        "set a handler",
        () -> {
          change.run();
          return true;
        });
  }

  @Override
  public void invalidate(MemorySegment memory) {
    loop.worker.invalidate(memory);
  }

  @Override
  public Statistics statistics() {
    return loop.worker.statistics();
  }

  @Override
  public String describePending() {
    return loop.query(
        "describe its requests",
        () -> {
          List<String> lines = new ArrayList<>(loop.worker.describePending().lines().toList());
          lines.addAll(links.describeOutages());
          lines.addAll(loop.dispatcher.describeWaiting());
          return String.join("\n", lines);
        });
  }

  @Override
  public void close() {
    loop.close();
  }
}
