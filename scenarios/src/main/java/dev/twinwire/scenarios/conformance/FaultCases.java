package dev.twinwire.scenarios.conformance;

import dev.twinwire.spi.Event;
import dev.twinwire.spi.WorkStatus;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;

/** The events that report a lost link, device or host. */
final class FaultCases {
  /** Connection managers retry for about a minute. */
  private static final Duration CONNECT_TIME = Duration.ofMinutes(2);

  private FaultCases() {}

  @Rule("A link that goes down and up is reported, and an idle connection survives it.")
  static void faultLinkFlaps(End a, End b) {
    for (boolean active : List.of(false, true)) {
      a.rig().testbed().simulatedB().setPortActive(active);
      Check.equal("port is active", active, b.side().next(Event.PortChanged.class).active());
    }
    a.expectReaches(b);
  }

  @Rule("A removed device is reported, its peer's work fails, and everything can still be closed.")
  static void faultDeviceRemoved(End a, End b) {
    b.receive(1, 8);
    a.rig().testbed().simulatedB().removeDevice();
    b.side().next(Event.DeviceFailed.class);
    Check.oneOf(a.attempt(a.data(8).send(2)), WorkStatus.RETRY_EXCEEDED, WorkStatus.FLUSHED);
  }

  @Rule("Connecting to a host that has died ends with Unreachable.")
  static void faultHostDead(Rig rig) {
    End a = rig.a().end();
    InetSocketAddress address = rig.b().listen().address();
    rig.testbed().simulatedB().powerOff();
    a.queuePair().connect(address, Rig.NO_DATA);
    Event.Unreachable event = rig.a().next(Event.Unreachable.class, CONNECT_TIME, _ -> true);
    Check.equal("queue pair", a.queuePair().number(), event.queuePair());
  }
}
