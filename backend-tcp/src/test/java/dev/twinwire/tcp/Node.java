package dev.twinwire.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.Access;
import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.ReceiveQueue;
import dev.twinwire.spi.Region;
import dev.twinwire.spi.SharedReceiveQueue;
import dev.twinwire.spi.Window;
import dev.twinwire.spi.WorkCompletion;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;

/** A device with one domain and completion queue, and a log of all that it reported. */
final class Node implements AutoCloseable {
  record Done(long id, WorkStatus status, int length) {}

  record Memory(MemorySegment segment, Region region) {
    WorkRequest addTo(WorkRequest request) {
      return addTo(request, 0, (int) segment.byteSize());
    }

    WorkRequest addTo(WorkRequest request, int offset, int length) {
      return request.add(region.address() + offset, length, region.localKey());
    }

    WorkRequest writeFrom(long id, Memory source) {
      return source.addTo(request().write(id, region.address(), region.remoteKey()));
    }

    WorkRequest readInto(long id, Memory sink) {
      return sink.addTo(request().read(id, region.address(), region.remoteKey()));
    }

    byte[] bytes() {
      return segment.toArray(ValueLayout.JAVA_BYTE);
    }
  }

  final Device device;
  final Domain domain;
  final CompletionQueue completions;
  final List<Done> done = new ArrayList<>();
  final List<Event> events = new ArrayList<>();
  private final Host host;
  private final WorkCompletion[] polled = WorkCompletion.array(64);
  private final Deque<Runnable> closers = new ArrayDeque<>();

  Node(Host host) {
    this(host, InetAddress.getLoopbackAddress());
  }

  Node(Host host, InetAddress address) {
    this.host = host;
    device = new TcpBackend(host).open(address);
    domain = device.createDomain();
    completions = device.createCompletionQueue(1 << 16);
  }

  static WorkRequest request() {
    return new WorkRequest(4);
  }

  static void post(QueuePair queuePair, WorkRequest... batch) {
    assertThat(queuePair.post(batch, batch.length)).isEqualTo(batch.length);
  }

  static void receive(ReceiveQueue queue, long id, Memory into) {
    assertThat(queue.postReceives(new WorkRequest[] {into.addTo(request().receive(id))}, 1))
        .isOne();
  }

  Memory zeros(int bytes) {
    return register(Arena.ofAuto().allocate(bytes, 8));
  }

  Memory noise(int bytes, long seed) {
    byte[] noise = new byte[bytes];
    new SplittableRandom(seed).nextBytes(noise);
    Memory memory = zeros(bytes);
    memory.segment().copyFrom(MemorySegment.ofArray(noise));
    return memory;
  }

  Memory register(MemorySegment segment) {
    Region region = domain.register(segment, EnumSet.allOf(Access.class));
    closers.push(region::close);
    return new Memory(segment, region);
  }

  QueuePair queuePair(UnaryOperator<QueuePairSpec.Builder> choices) {
    QueuePairSpec.Builder spec =
        QueuePairSpec.builder(completions)
            .sendDepth(256)
            .receiveDepth(256)
            .maxScatter(4)
            .inlineBytes(64)
            .answerTimeout(Duration.ofSeconds(20));
    QueuePair queuePair = domain.createQueuePair(choices.apply(spec).build());
    closers.push(queuePair::close);
    return queuePair;
  }

  SharedReceiveQueue sharedQueue(int depth) {
    SharedReceiveQueue queue = domain.createSharedReceiveQueue(depth, 1);
    closers.push(queue::close);
    return queue;
  }

  Window window(Region region) {
    Window window =
        domain.createWindow(region, region.address(), 1, EnumSet.of(Access.REMOTE_READ));
    closers.push(window::close);
    return window;
  }

  Acceptor listen() {
    Acceptor acceptor = device.listen(0);
    closers.push(acceptor::close);
    return acceptor;
  }

  void closeWith(Runnable closer) {
    closers.push(closer);
  }

  void step() {
    int count = completions.poll(polled);
    for (int i = 0; i < count; i++) {
      WorkCompletion each = polled[i];
      done.add(new Done(each.id(), each.status(), each.length()));
    }
    for (Event event; (event = device.pollEvent(host.nanoTime())) != null; ) {
      events.add(event);
    }
  }

  List<WorkStatus> statuses() {
    return done.stream().map(Done::status).toList();
  }

  boolean saw(Class<? extends Event> kind) {
    return events.stream().anyMatch(kind::isInstance);
  }

  <T extends Event> T take(Class<T> kind) {
    T event = kind.cast(events.stream().filter(kind::isInstance).findFirst().orElseThrow());
    events.remove(event);
    return event;
  }

  /** Closing the device last also checks that nothing is left open. */
  @Override
  public void close() {
    closers.forEach(Runnable::run);
    completions.close();
    domain.close();
    device.close();
  }
}
