package dev.twinwire.scenarios.conformance;

import dev.twinwire.spi.Event;
import dev.twinwire.spi.WorkStatus;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** The ways in which a connection ends. */
final class DisconnectCases {
  private DisconnectCases() {}

  @Rule("A disconnect flushes the caller's work and tells the peer.")
  static String disconnectByConnector(End a, End b) {
    a.receive(1, 8);
    a.queuePair().disconnect();
    a.receiveFlushed(1);
    b.awaitDisconnected();
    a.expectFailed();
    return a.rig().happens(() -> a.side().saw(Event.Disconnected.class))
        ? "Disconnected"
        : "no event";
  }

  @Rule("The accepting side can disconnect too, and the peer can then flush its own work.")
  static void disconnectByAcceptor(End a, End b) {
    a.receive(1, 8);
    b.queuePair().disconnect();
    a.awaitDisconnected();
    a.queuePair().disconnect();
    a.receiveFlushed(1);
  }

  @Rule("Both ends may disconnect at once, and more than once.")
  static void disconnectBothAtOnce(End a, End b) {
    for (End end : List.of(a, b, a, b)) {
      end.queuePair().disconnect();
    }
    a.expectFailed();
    b.expectFailed();
  }

  @Rule("Disconnecting a queue pair that never connected flushes its receives.")
  static void disconnectUnconnected(Rig rig) {
    End a = rig.a().end();
    a.receive(1, 8);
    a.queuePair().disconnect();
    a.receiveFlushed(1);
  }

  @Rule("A disconnect still reaches the peer from the error state.")
  static void disconnectAfterFailure(End a, End b) {
    a.queuePair().fail();
    a.queuePair().disconnect();
    b.awaitDisconnected();
  }

  @Rule("A message that was acknowledged survives its sender's close.")
  static void disconnectKeepsDelivered(End a, End b) {
    Buffer target = b.receive(1, 64);
    Buffer source = a.data(64);
    b.receives().hold();
    a.complete(source.send(2));
    a.queuePair().close();
    b.awaitDisconnected();
    b.receives().release();
    b.received(1, 64);
    target.expectCopyOf(source);
  }

  @Rule("Closing a queue pair tells the peer, whose work then fails and touches nothing.")
  static void disconnectByClose(End a, End b) {
    Buffer target = b.receive(1, 8);
    b.queuePair().close();
    a.awaitDisconnected();
    WorkStatus status = a.attempt(a.data(8).send(2));
    target.expectZeros();
    Check.oneOf(status, WorkStatus.RETRY_EXCEEDED, WorkStatus.FLUSHED);
  }

  @Rule("No event is returned for a queue pair that has been closed.")
  static void disconnectUnheardAfterClose(End a, End b) {
    Rig rig = a.rig();
    a.queuePair().disconnect();
    // The event gets to B's device, which nobody polls meanwhile.
    rig.host().park(Duration.ofMillis(20).toNanos(), () -> "the event to arrive");
    b.queuePair().close();
    b.side().expectNoEvent();
  }

  @Rule("When the peer's process is killed, the connection ends with an event.")
  static void disconnectByKill(Rig rig) throws IOException {
    End b = rig.b().end();
    b.receive(1, 8);
    Runnable kill = rig.testbed().startVictim(rig.b().listen().address());
    rig.b()
        .next(Event.ConnectRequested.class, Victim.START_TIME, _ -> true)
        .request()
        .accept(b.queuePair(), Rig.NO_DATA);
    b.awaitEstablished();
    b.complete(Requests.probe(2));
    kill.run();
    b.awaitDisconnected();
    b.queuePair().disconnect();
    b.receiveFlushed(1);
  }
}
