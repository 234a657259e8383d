package dev.twinwire.scenarios.conformance;

import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.Mapping;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.Region;
import dev.twinwire.spi.WorkCompletion;
import dev.twinwire.spi.WorkRequest;
import java.net.InetSocketAddress;
import java.util.Set;

/** The order of closing, and use after it. */
final class CloseCases {
  private CloseCases() {}

  @Rule("Closing a completion queue that is in use fails with BUSY and changes nothing.")
  static void closeBusyCompletionQueue(End a, End b) throws Exception {
    Check.busy("a send completion queue in use", a.sends().queue());
    Check.busy("a receive completion queue in use", b.receives().queue());
    a.expectReaches(b);
  }

  @Rule("Closing a domain with a region or queue pair fails with BUSY and changes nothing.")
  static void closeBusyDomain(End a, End b) throws Exception {
    Check.busy("a domain with a queue pair", a.side().domain());
    Domain domain = a.rig().own(a.side().device().createDomain());
    a.rig().own(domain.register(a.side().map(8), Set.of()));
    Check.busy("a domain with a region", domain);
    a.expectReaches(b);
  }

  @Rule("Closing a device fails with BUSY while anything made from it is open.")
  static void closeBusyDevice(Rig rig) throws Exception {
    Device device = rig.own(rig.testbed().a().open(rig.testbed().address()));
    try (var _ = device.createDomain()) {
      Check.busy("a device with a domain", device);
    }
    try (var _ = device.createCompletionQueue(1)) {
      Check.busy("a device with a completion queue", device);
    }
    try (var _ = device.listen(0)) {
      Check.busy("a device that listens", device);
    }
  }

  @Rule("Every close may be repeated, and any other use after it throws IllegalStateException.")
  static void closeIsFinal(Rig rig) throws Exception {
    Device device = rig.own(rig.testbed().a().open(rig.testbed().address()));
    Mapping mapping = rig.own(rig.host().map(8));
    Domain domain = rig.own(device.createDomain());
    CompletionQueue queue = rig.own(device.createCompletionQueue(2));
    QueuePairSpec spec = QueuePairSpec.builder(queue).sendDepth(1).receiveDepth(1).build();
    QueuePair pair = rig.own(domain.createQueuePair(spec));
    Acceptor acceptor = rig.own(device.listen(0));
    InetSocketAddress address = acceptor.address();
    Region region = rig.own(domain.register(mapping.segment(), Set.of()));

    closeTwice(pair);
    gone("post", () -> pair.post(new WorkRequest[] {Requests.probe(1)}, 1));
    gone("postReceives", () -> pair.postReceives(new WorkRequest[] {Requests.emptyReceive(1)}, 1));
    gone("connect", () -> pair.connect(address, Rig.NO_DATA));
    gone("fail", pair::fail);
    gone("disconnect", pair::disconnect);
    closeTwice(queue);
    gone("poll", () -> queue.poll(WorkCompletion.array(1)));
    gone("arm", queue::arm);
    gone("createQueuePair", () -> rig.own(domain.createQueuePair(spec)));
    closeTwice(region, acceptor, domain);
    gone("register", () -> domain.register(mapping.segment(), Set.of()));
    closeTwice(mapping, device);
    gone("createDomain", device::createDomain);
    gone("createCompletionQueue", () -> device.createCompletionQueue(1));
    gone("listen", () -> device.listen(0));
    gone("pollEvent", () -> device.pollEvent(rig.host().nanoTime()));
    gone("await", () -> device.await(1, () -> "nothing"));
  }

  private static void closeTwice(AutoCloseable... resources) throws Exception {
    for (AutoCloseable resource : resources) {
      resource.close();
      resource.close();
    }
  }

  private static void gone(String call, Runnable use) {
    Check.fails(call + " after close", IllegalStateException.class, use);
  }
}
