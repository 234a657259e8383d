package dev.twinwire.properties;

import dev.twinwire.core.wire.Greeting;
import dev.twinwire.sim.SimNode;
import dev.twinwire.spi.Access;
import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.Region;
import dev.twinwire.spi.WorkCompletion;
import dev.twinwire.spi.WorkRequest;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.Set;

/** A peer that speaks through the SPI alone, and so can say anything. */
final class RawPeer {
  static final int PACKET_BYTES = 512;
  static final int WINDOW = 64;

  private final Device device;
  boolean disconnected;

  private final CompletionQueue completions;
  private final QueuePair queuePair;
  private final MemorySegment memory;
  private final Region region;
  private final WorkCompletion[] polled = WorkCompletion.array(16);
  private int sent;

  RawPeer(SimNode node, InetSocketAddress victim) {
    device = node.backend().open(null);
    Domain domain = device.createDomain();
    completions = device.createCompletionQueue(8 * WINDOW);
    memory = node.backend().host().map(4L * WINDOW * PACKET_BYTES).segment();
    region = domain.register(memory, Set.of(Access.LOCAL_WRITE));
    queuePair =
        domain.createQueuePair(
            QueuePairSpec.builder(completions)
                .sendDepth(2 * WINDOW)
                .receiveDepth(2 * WINDOW)
                .build());
    for (int slot = 0; slot < 2 * WINDOW; slot++) {
      WorkRequest receive =
          new WorkRequest(1).receive(slot).add(address(slot), PACKET_BYTES, region.localKey());
      queuePair.postReceives(new WorkRequest[] {receive}, 1);
    }
    queuePair.connect(victim, new Greeting(WINDOW, PACKET_BYTES, 100, 1000, 0, 1, 1).toBytes());
  }

  /** Returns the sequence number that the next packet should have. */
  int sequence() {
    return sent;
  }

  void send(byte[] packet) {
    int slot = 2 * WINDOW + sent++;
    MemorySegment.copy(
        MemorySegment.ofArray(packet), 0, memory, (long) slot * PACKET_BYTES, packet.length);
    WorkRequest send = new WorkRequest(1).send(slot);
    queuePair.post(
        new WorkRequest[] {
          packet.length == 0 ? send : send.add(address(slot), packet.length, region.localKey())
        },
        1);
  }

  int poll() {
    int count = completions.poll(polled);
    Event event = device.pollEvent(0);
    disconnected |= event instanceof Event.Disconnected;
    return count + (event == null ? 0 : 1);
  }

  private long address(int slot) {
    return region.address() + (long) slot * PACKET_BYTES;
  }
}
