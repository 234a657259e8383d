package dev.twinwire.scenarios.conformance;

import dev.twinwire.spi.Access;
import dev.twinwire.spi.Capability;
import dev.twinwire.spi.Limits;
import dev.twinwire.spi.TransportException.Reason;
import dev.twinwire.spi.WorkRequest;
import java.net.InetAddress;

/** Opening devices, and what they advertise. */
final class DeviceCases {
  private DeviceCases() {}

  @Rule("An open device's address is on an active port of the backend's list.")
  static void deviceIsListed(Rig rig) {
    InetAddress address = rig.a().device().address();
    Check.that(
        rig.testbed().a().ports().stream()
            .anyMatch(port ->
                port.active()
                    && port.port() >= 1
                    && port.mtu() > 0
                    && port.addresses().contains(address)),
        "no active port has " + address);
    Check.equal("address", address, rig.own(rig.testbed().a().open(address)).address());
  }

  @Rule("Opening an address that no port has fails with UNAVAILABLE.")
  static void deviceRefusesForeignAddress(Rig rig) {
    InetAddress forDocumentation = InetAddress.ofLiteral("203.0.113.77");
    Check.refused(
        "a foreign address",
        () -> rig.own(rig.testbed().a().open(forDocumentation)),
        Reason.UNAVAILABLE);
  }

  @Rule("Two devices of one backend share no event, and can connect to each other.")
  static void devicesShareNoEvent(Rig rig) {
    Side other = rig.open("A's neighbour", rig.testbed().a());
    Side bystander = rig.open("the bystander", rig.testbed().a());
    End a = rig.a().end();
    End b = other.end();
    rig.connect(a, b);
    a.expectReaches(b);
    bystander.expectNoEvent();
  }

  @Rule("Queues beyond the advertised limits, or of impossible shapes, are refused.")
  static void deviceRefusesBadQueues(Rig rig) {
    Side side = rig.a();
    Limits limits = side.limits();
    Reason[] legal = {Reason.INVALID, Reason.NO_RESOURCES};
    Check.refused(
        "too deep a send queue",
        () -> side.end(spec -> spec.sendDepth(limits.maxQueueDepth() + 1)),
        legal);
    Check.refused(
        "too deep a receive queue",
        () -> side.end(spec -> spec.receiveDepth(limits.maxQueueDepth() + 1)),
        legal);
    Check.refused(
        "too large a completion queue",
        () -> side.completions(limits.maxCompletionEntries() + 1),
        legal);
    Check.refused(
        "1,000,000 scatter entries", () -> side.end(spec -> spec.maxScatter(1_000_000)), legal);
    Check.misuse("a negative depth", () -> side.end(spec -> spec.sendDepth(-1)));
    Check.misuse("8 RNR retries", () -> side.end(spec -> spec.rnrRetries(8)));
    Check.misuse("a completion queue of no entries", () -> side.completions(0));
  }

  @Rule("A queue pair cannot use another device's completion queue.")
  static void deviceRefusesForeignQueue(Rig rig) {
    Completions foreign = rig.b().completions();
    Check.misuse(
        "another device's completion queue", () -> rig.a().end(foreign, foreign, spec -> spec));
  }

  @Rule("The advertised scatter limit can be used, and so can a trimmed wish for inline bytes.")
  static String deviceLimits(Rig rig) {
    int scatter = rig.a().limits().maxScatter();
    End a = rig.a().end(spec -> spec.maxScatter(scatter));
    End b = rig.b().end(spec -> spec.maxScatter(scatter));
    rig.connect(a, b);
    Buffer source = a.data(scatter);
    Buffer target = b.zeros(scatter);
    WorkRequest send = new WorkRequest(scatter).send(1);
    WorkRequest receive = new WorkRequest(scatter).receive(2);
    for (int i = scatter - 1; i >= 0; i--) {
      source.slice(i, 1).addTo(send);
      target.slice(i, 1).addTo(receive);
    }
    b.postReceives(receive);
    a.complete(send);
    b.received(2, scatter);
    target.expectCopyOf(source);
    return scatter + ", " + sendMostInline(rig);
  }

  private static int sendMostInline(Rig rig) {
    End a = rig.a().end(spec -> spec.inlineBytes(1 << 20));
    int bytes = a.queuePair().maxInlineBytes();
    if (bytes > 0) {
      End b = rig.b().end();
      rig.connect(a, b);
      Buffer source = a.data(bytes);
      Buffer target = b.receive(1, bytes);
      a.complete(Requests.emptySend(2).inline(source.memory(), 0, bytes));
      b.received(1, bytes);
      target.expectCopyOf(source);
    }
    return bytes;
  }

  @Rule("A capability works if it is advertised, and throws UnsupportedOperationException if not.")
  static void deviceCapabilitiesAreHonest(End a, End b) {
    Side side = a.side();
    Buffer local = side.restricted(8, Access.LOCAL_WRITE);
    expectCapability(
        side,
        Capability.SHARED_RECEIVE_QUEUES,
        () -> a.rig().own(side.domain().createSharedReceiveQueue(1, 1)));
    Buffer base =
        side.limits().has(Capability.MEMORY_WINDOWS) ? WindowCases.bindable(side, 8) : local;
    expectCapability(
        side, Capability.MEMORY_WINDOWS, () -> WindowCases.window(side, base, Access.REMOTE_READ));
    Buffer word =
        side.limits().has(Capability.ATOMICS) ? AtomicCases.word(b.side(), 0) : b.zeros(8);
    expectCapability(side, Capability.ATOMICS, () -> a.complete(local.fetchAndAdd(1, word, 1)));
  }

  private static void expectCapability(Side side, Capability capability, Runnable use) {
    if (side.limits().has(capability)) {
      use.run();
    } else {
      Check.fails(capability.name(), UnsupportedOperationException.class, use);
    }
  }
}
