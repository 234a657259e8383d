package dev.twinwire.tcp;

import static dev.twinwire.tcp.Node.request;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.WorkCompletion;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import dev.twinwire.tcp.Node.Memory;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AllocationTest {
  private static final int ROUNDS = 200;

  @AutoClose private final Node a = new Node(Host.system());
  @AutoClose private final Node b = new Node(Host.system());
  private final WorkCompletion[] polled = WorkCompletion.array(16);

  /**
   * The JVM allocates a little as it links and compiles, and so does the selector when a stalled
   * test lets a link cool. So one whole window without a byte is the proof.
   */
  @ParameterizedTest
  @ValueSource(ints = {8, 8192, 256 << 10})
  void postingAndPollingAllocateNothing(int size) {
    QueuePair client = a.queuePair(spec -> spec);
    QueuePair server = b.queuePair(spec -> spec);
    client.connect(b.listen().address(), new byte[0]);
    Rig.drive(this::step, () -> b.saw(Event.ConnectRequested.class));
    b.take(Event.ConnectRequested.class).request().accept(server, new byte[0]);
    Rig.drive(this::step, () -> b.saw(Event.Established.class));
    Memory local = a.zeros(size);
    Memory remote = b.zeros(size);
    WorkRequest[] receives = {
      remote.addTo(request().receive(0)), remote.addTo(request().receive(0))
    };
    WorkRequest[] work = {
      local.addTo(request().send(1)),
      request().send(2).inline(local.segment(), 0, 8),
      remote.writeFrom(3, local),
      remote.readInto(4, local),
      local.addTo(
          request().fetchAndAdd(5, remote.region().address(), remote.region().remoteKey(), 1),
          0,
          8),
      request().probe(6)
    };
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    long allocated = -1;
    for (int window = 0; window < 30 && allocated != 0; window++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int round = 0; round < ROUNDS; round++) {
        server.postReceives(receives, receives.length);
        client.post(work, work.length);
        for (int left = work.length + receives.length; left > 0; ) {
          left -= poll(b) + poll(a);
        }
      }
      allocated = threads.getCurrentThreadAllocatedBytes() - before;
    }

    assertThat(allocated).isZero();
  }

  private int poll(Node node) {
    int count = node.completions.poll(polled);
    boolean failed = count > 0 && polled[count - 1].status() != WorkStatus.SUCCESS;
    if (failed || node.device.pollEvent(System.nanoTime()) != null) {
      throw new AssertionError("the connection failed");
    }
    return count;
  }

  private void step() {
    a.step();
    b.step();
  }
}
