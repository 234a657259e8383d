package dev.twinwire.scenarios.interop;

import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.Access;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.ConnectRequest;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.Mapping;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.Region;
import dev.twinwire.spi.WorkCompletion;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One end's queue pair and buffers, with blocking steps that each end within the time-out. */
final class RpingLink implements AutoCloseable {
  /** Registered memory. */
  record Buffer(MemorySegment memory, Region region) {
    Advertisement advertise() {
      return new Advertisement(region.address(), region.remoteKey(), (int) region.length());
    }

    WorkRequest addTo(WorkRequest request, int length) {
      return request.add(region.address(), length, region.localKey());
    }
  }

  private static final int COMPLETION_ENTRIES = 64;
  private static final long RECEIVE = 1;
  private static final long SEND = 2;
  private static final long TRANSFER = 3;

  private final Host host;
  private final Device device;
  private final Duration timeout;
  private final Deque<Runnable> teardown = new ArrayDeque<>();
  private final WorkCompletion[] polled = WorkCompletion.array(1);
  private final Domain domain;
  private final CompletionQueue completions;
  private final QueuePair pair;
  private final Buffer inbox;
  private final Buffer outbox;

  private @Nullable ConnectRequest request;
  private @Nullable Advertisement received;
  private boolean established;
  private boolean transferred;
  private boolean disconnected;

  RpingLink(Backend backend, @Nullable InetAddress address, Duration timeout) {
    this.timeout = timeout;
    host = backend.host();
    device = backend.open(address);
    teardown.push(device::close);
    try {
      domain = device.createDomain();
      teardown.push(domain::close);
      completions = device.createCompletionQueue(COMPLETION_ENTRIES);
      teardown.push(completions::close);
      inbox = allocate(Advertisement.BYTES, Set.of(Access.LOCAL_WRITE));
      outbox = allocate(Advertisement.BYTES, Set.of());
      pair = domain.createQueuePair(QueuePairSpec.builder(completions).build());
      teardown.push(pair::close);
      postReceive();
    } catch (RuntimeException e) {
      teardown.forEach(Runnable::run);
      throw e;
    }
  }

  Buffer allocate(int bytes, Set<Access> access) {
    Mapping mapping = host.map(bytes);
    teardown.push(mapping::close);
    MemorySegment memory = mapping.segment().asSlice(0, bytes);
    Region region = domain.register(memory, access);
    teardown.push(region::close);
    return new Buffer(memory, region);
  }

  void connect(InetSocketAddress server) {
    pair.connect(server, new byte[0]);
    require("the connection", () -> established);
  }

  void acceptOne(int port, Consumer<InetSocketAddress> onListening) {
    try (Acceptor acceptor = device.listen(port)) {
      onListening.accept(acceptor.address());
      require("a client", () -> request != null);
      Objects.requireNonNull(request).accept(pair, new byte[0]);
    }
  }

  /** Sends. The peer's answer, which must come before the next send, frees the outbox. */
  void send(Advertisement message) {
    message.write(outbox.memory());
    post(outbox.addTo(new WorkRequest(1).send(SEND), Advertisement.BYTES));
  }

  /** Returns the next message, or null if the peer hangs up instead. */
  @Nullable Advertisement receiveOrEnd() {
    await("a message", () -> received != null);
    Advertisement message = received;
    received = null;
    return message;
  }

  Advertisement receive() {
    require("a message", () -> received != null);
    return Objects.requireNonNull(receiveOrEnd());
  }

  void read(Advertisement source, Buffer into) {
    transfer(
        into.addTo(
            new WorkRequest(1).read(TRANSFER, source.address(), source.key()), source.length()));
  }

  void write(Buffer from, Advertisement sink) {
    transfer(
        from.addTo(new WorkRequest(1).write(TRANSFER, sink.address(), sink.key()), sink.length()));
  }

  private void transfer(WorkRequest work) {
    transferred = false;
    post(work);
    require("the end of a " + work.opcode(), () -> transferred);
  }

  private void post(WorkRequest work) {
    if (pair.post(new WorkRequest[] {work}, 1) != 1) {
      throw new RpingException("the send queue refused a " + work.opcode());
    }
  }

  private void postReceive() {
    WorkRequest work = inbox.addTo(new WorkRequest(1).receive(RECEIVE), Advertisement.BYTES);
    if (pair.postReceives(new WorkRequest[] {work}, 1) != 1) {
      throw new RpingException("the receive queue refused a receive");
    }
  }

  private void require(String what, BooleanSupplier done) {
    await(what, done);
    if (!done.getAsBoolean()) {
      throw new RpingException("the peer hung up before " + what);
    }
  }

  /** Returns when the condition holds or the peer has hung up. */
  private void await(String what, BooleanSupplier done) {
    long start = host.nanoTime();
    while (!done.getAsBoolean()) {
      completions.arm();
      if (progress()) {
        continue;
      }
      if (disconnected) {
        return;
      }
      long left = TimeUnit.NANOSECONDS.convert(timeout) - (host.nanoTime() - start);
      if (left <= 0) {
        throw new RpingException("waited " + timeout.toMillis() + " ms in vain for " + what);
      }
      device.await(left, () -> "rping waits for " + what);
    }
  }

  private boolean progress() {
    if (completions.poll(polled) == 1) {
      onCompletion(polled[0]);
      return true;
    }
    Event event = device.pollEvent(host.nanoTime());
    if (event != null) {
      onEvent(event);
    }
    return event != null;
  }

  private void onCompletion(WorkCompletion completion) {
    if (completion.status() == WorkStatus.FLUSHED) {
      return; // An event or another completion gives the cause.
    }
    if (completion.status() != WorkStatus.SUCCESS) {
      throw new RpingException("a work request ended with " + completion.status());
    }
    if (completion.id() == TRANSFER) {
      transferred = true;
    } else if (completion.id() == RECEIVE) {
      if (completion.length() != Advertisement.BYTES) {
        throw new RpingException(
            "the peer sent " + completion.length() + " bytes, so it is not rping");
      }
      received = Advertisement.read(inbox.memory());
      postReceive();
    }
  }

  private void onEvent(Event event) {
    switch (event) {
      case Event.ConnectRequested requested -> request = requested.request();
      case Event.Established _ -> established = true;
      case Event.Disconnected _ -> disconnected = true;
      case Event.Rejected rejected ->
          throw new RpingException(
              rejected.nobodyListens()
                  ? "nobody listens there"
                  : "the server refused the connection");
      case Event.Unreachable unreachable -> throw new RpingException(unreachable.cause());
      case Event.QueuePairFailed failed -> throw new RpingException(failed.cause());
      case Event.DeviceFailed failed -> throw new RpingException(failed.cause());
      default -> {}
    }
  }

  @Override
  public void close() {
    // First, so that the device has let go of every buffer.
    pair.close();
    teardown.forEach(Runnable::run);
  }
}
