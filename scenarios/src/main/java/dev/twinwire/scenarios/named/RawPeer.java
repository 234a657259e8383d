package dev.twinwire.scenarios.named;

import dev.twinwire.core.wire.Greeting;
import dev.twinwire.core.wire.PacketWriter;
import dev.twinwire.core.wire.Wire;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.spi.Access;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.CompletionQueue;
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
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** One connection made straight on the SPI, which sends whatever bytes it is given. */
final class RawPeer implements AutoCloseable {
  static final int LONGEST_PACKET_BYTES = 12 * Units.KIB;
  private static final int RECEIVES = 8;
  private static final int RECEIVE_BYTES = Wire.SMALLEST_PACKET_BYTES;

  private final Cluster cluster;
  private final Host host;
  private final Device device;
  private final Domain domain;
  private final CompletionQueue completions;
  private final Mapping memory;
  private final Region region;
  private final QueuePair queuePair;
  private final WorkRequest[] request = {new WorkRequest(2)};
  private final WorkCompletion[] polled = WorkCompletion.array(RECEIVES);
  private final PacketWriter writer = new PacketWriter();
  private final List<Event> events = new ArrayList<>();
  private boolean sending;
  private int sequence;

  RawPeer(Cluster cluster, Backend backend) {
    this.cluster = cluster;
    host = backend.host();
    device = backend.open(cluster.settings().build().address());
    domain = device.createDomain();
    completions = device.createCompletionQueue(4 * RECEIVES);
    memory = host.map(LONGEST_PACKET_BYTES + RECEIVES * RECEIVE_BYTES);
    region = domain.register(memory.segment(), Set.of(Access.LOCAL_WRITE));
    queuePair =
        domain.createQueuePair(
            QueuePairSpec.builder(completions)
                .sendDepth(2)
                .maxScatter(Math.min(2, device.limits().maxScatter()))
                .receiveDepth(RECEIVES)
                .answerTimeout(Duration.ofSeconds(10))
                .build());
    for (int i = 0; i < RECEIVES; i++) {
      long address = region.address() + LONGEST_PACKET_BYTES + (long) i * RECEIVE_BYTES;
      request[0].receive(1).add(address, RECEIVE_BYTES, region.localKey());
      Check.equal(1, queuePair.postReceives(request, 1), "receives posted");
    }
  }

  /** Returns the private data with which a real worker would connect. */
  byte[] greeting() {
    return new Greeting(
            4, RECEIVE_BYTES, 1, 0, sequence, host.newIncarnation(), 1, Greeting.STREAMS)
        .toBytes();
  }

  /** Connects, and returns the event that tells how that went. */
  Event connect(InetSocketAddress peer, byte[] privateData) {
    queuePair.connect(peer, privateData);
    until("the raw peer's connection", () -> !events.isEmpty());
    return events.getFirst();
  }

  /** Returns the limits that the other side has given. */
  Greeting limits() {
    return Greeting.parse(((Event.Established) events.getFirst()).privateData());
  }

  /** Returns a well-formed packet with these frames, next in sequence. */
  MemorySegment packet(Consumer<PacketWriter> frames) {
    MemorySegment bytes = MemorySegment.ofArray(new byte[LONGEST_PACKET_BYTES]);
    writer.open(bytes, 0, LONGEST_PACKET_BYTES);
    writer.header(Wire.REGULAR, 0, 0, 0, sequence++);
    frames.accept(writer);
    return bytes.asSlice(0, writer.length());
  }

  /** Sends bytes, and waits until the device is done with them, for better or worse. */
  void send(MemorySegment bytes) {
    memory.segment().copyFrom(bytes);
    request[0].send(0);
    if (bytes.byteSize() > 0) {
      request[0].add(region.address(), (int) bytes.byteSize(), region.localKey());
    }
    post();
  }

  /**
   * Sends all but the end of a packet, whose key the device finds wrong only when it gets there.
   */
  void sendHalfAPacket() {
    request[0]
        .send(0)
        .add(region.address(), 6 * Units.KIB, region.localKey())
        .add(region.address(), 8, ~region.localKey());
    post();
  }

  private void post() {
    Check.equal(1, queuePair.post(request, 1), "sends posted");
    sending = true;
    until("the raw peer's send", () -> !sending);
  }

  /** Drives this peer along with the cluster. */
  void until(String what, BooleanSupplier condition) {
    cluster.until(
        what,
        () -> {
          poll();
          return condition.getAsBoolean();
        });
  }

  private void poll() {
    int count = completions.poll(polled);
    for (int i = 0; i < count; i++) {
      sending &= polled[i].id() != 0;
    }
    Event event = device.pollEvent(host.nanoTime());
    if (event != null) {
      events.add(event);
    }
    if (event instanceof Event.Disconnected) {
      queuePair.fail();
    }
  }

  @Override
  public void close() {
    queuePair.close();
    region.close();
    memory.close();
    completions.close();
    domain.close();
    device.close();
  }
}
