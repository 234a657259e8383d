package dev.twinwire.scenarios.conformance;

import dev.twinwire.spi.Access;
import dev.twinwire.spi.Window;
import dev.twinwire.spi.WorkStatus;

/** What becomes of a send queue whose first request waits for a receive, and is sent again. */
final class RetryCases {
  private RetryCases() {}

  @Rule("A bind behind a send that is retried succeeds.")
  static String retryBeforeBind(End a, End b) {
    Window window =
        WindowCases.window(a.side(), WindowCases.bindable(a.side(), 8), Access.REMOTE_READ);
    a.post(Requests.emptySend(1), Requests.blank().bind(2, window));
    if (endsWhileWaiting(a)) {
      a.sent(1, WorkStatus.FLUSHED);
      return Deviations.defect("the queue pair fails");
    }
    b.postReceives(Requests.emptyReceive(3));
    a.sent(1);
    a.sent(2);
    return "succeeds";
  }

  @Rule("A fenced send that is retried does not wait for a read behind it.")
  static String retryOfFence(End a, End b) {
    a.post(Requests.emptySend(1).fenced(), a.zeros(8).readFrom(2, b.data(8)));
    Check.that(!endsWhileWaiting(a), "a send ended with no receive");
    b.postReceives(Requests.emptyReceive(3));
    if (!a.rig().happens(() -> a.sends().available() > 0)) {
      return Deviations.defect("hangs");
    }
    a.sent(1);
    a.sent(2);
    return "succeeds";
  }

  @Rule("A wrong local key behind a send that waits fails the queue pair, at once or in its turn.")
  static String retryBeforeLocalError(End a, End b) {
    a.post(Requests.emptySend(1), a.data(8).withWrongKeys().send(2));
    boolean atOnce = endsWhileWaiting(a);
    b.postReceives(Requests.emptyReceive(3));
    Check.oneOf(a.sends().next(1).status(), WorkStatus.FLUSHED, WorkStatus.SUCCESS);
    Check.oneOf(a.sends().next(2).status(), WorkStatus.FLUSHED, WorkStatus.LOCAL_PROTECTION_ERROR);
    return atOnce ? "at once" : "in its turn";
  }

  @Rule("A send whose region is closed while it waits fails, at once or when a receive comes.")
  static String retryFromClosedRegion(End a, End b) {
    Buffer source = a.data(128);
    a.post(source.send(1));
    a.expectNoCompletion();
    source.region().close();
    boolean atOnce = endsWhileWaiting(a);
    Buffer target = b.receive(2, 128);
    Check.oneOf(a.sends().next(1).status(), WorkStatus.FLUSHED, WorkStatus.LOCAL_PROTECTION_ERROR);
    target.expectZeros();
    return atOnce ? "at once" : "when a receive comes";
  }

  private static boolean endsWhileWaiting(End end) {
    return end.rig().happens(() -> end.sends().available() > 0);
  }
}
