package dev.twinwire.scenarios.conformance;

import dev.twinwire.scenarios.suite.Skip;
import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.ConnectRequest;
import dev.twinwire.spi.DetachedRequest;
import dev.twinwire.spi.Event;

/** Connection requests that pass from one device to another. A backend may lack this. */
final class HandOverCases {
  private HandOverCases() {}

  @Rule("A detached request outlives its acceptor, and another device can accept it.")
  static void connectHandedOver(Rig rig) {
    End a = rig.a().end();
    Side other = rig.open("C", rig.testbed().b());
    byte[] question = rig.pattern(5);
    Acceptor acceptor = rig.b().listen();
    a.queuePair().connect(acceptor.address(), question);
    ConnectRequest first = rig.b().nextRequest();
    DetachedRequest detached = detach(first);
    acceptor.close();
    rig.a().expectNoEvent();
    End taker = other.end();
    ConnectRequest second = other.device().adopt(detached);
    Check.equal("peer", first.remoteAddress(), second.remoteAddress());
    Check.padded(question, second.privateData());
    second.accept(taker.queuePair(), Rig.NO_DATA);
    a.awaitEstablished();
    taker.awaitEstablished();
    a.expectReaches(taker);
    taker.expectReaches(a);
    rig.b().expectNoEvent();
  }

  @Rule("A detached request can be rejected, with private data, before or after it is adopted.")
  static void connectHandedOverAndRejected(Rig rig) {
    for (boolean adopted : new boolean[] {false, true}) {
      End a = rig.a().end();
      byte[] reason = rig.pattern(7);
      DetachedRequest detached = detach(rig.request(a, Rig.NO_DATA));
      if (adopted) {
        rig.b().device().adopt(detached).reject(reason);
      } else {
        detached.reject(reason);
      }
      Event.Rejected rejected = a.awaitRejected();
      Check.that(!rejected.nobodyListens(), "the rejection says that nobody listens");
      Check.padded(reason, rejected.privateData());
    }
  }

  @Rule("If its peer leaves while a request is detached, the device that accepts it is told.")
  static void connectHandedOverTooLate(Rig rig) {
    End a = rig.a().end();
    DetachedRequest detached = detach(rig.request(a, Rig.NO_DATA));
    a.queuePair().close();
    rig.settle();
    End taker = rig.b().end();
    rig.b().device().adopt(detached).accept(taker.queuePair(), Rig.NO_DATA);
    rig.until(
        "the end of the connection",
        () -> rig.b().saw(Event.Unreachable.class) || rig.b().saw(Event.Disconnected.class));
  }

  private static DetachedRequest detach(ConnectRequest request) {
    try {
      return request.detach();
    } catch (UnsupportedOperationException e) {
      Skip.unless(false, "the backend cannot pass a connection on");
      throw e;
    }
  }
}
