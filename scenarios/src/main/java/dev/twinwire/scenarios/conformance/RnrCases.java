package dev.twinwire.scenarios.conformance;

import dev.twinwire.scenarios.suite.Skip;
import dev.twinwire.spi.Trait;
import dev.twinwire.spi.WorkStatus;
import java.time.Duration;

/** Sends that find no receive. */
final class RnrCases {
  private RnrCases() {}

  @Rule("With no receive and no retries a send fails, the rest is flushed, and the peer stays up.")
  static void rnrWithoutRetries(Rig rig) {
    expectRnrFailure(rig, 0);
  }

  @Rule("With no receive, a limited number of retries runs out.")
  static void rnrRetriesRunOut(Rig rig) {
    expectRnrFailure(rig, 3);
  }

  private static void expectRnrFailure(Rig rig, int retries) {
    End a = rig.a().end(spec -> spec.rnrRetries(retries));
    End b = rig.b().end(spec -> spec.rnrRetries(retries));
    rig.connect(a, b);
    Buffer source = a.data(8);
    a.post(source.send(1), source.send(2));
    a.sent(1, WorkStatus.RNR_RETRY_EXCEEDED);
    a.sent(2, WorkStatus.FLUSHED);
    a.expectFailed();
    b.receive(3, 8);
    b.expectNoCompletion();
  }

  @Rule(
      "With unlimited retries a send waits for a receive posted 200 ms later, and so does later work.")
  static void rnrRetriesForEver(End a, End b) {
    Buffer source = a.data(8);
    Buffer written = b.zeros(8);
    a.post(source.send(1), source.writeTo(2, written));
    a.rig().pass(Duration.ofMillis(200));
    a.sends().expectNone();
    written.expectZeros();
    Buffer target = b.receive(3, 8);
    a.sent(1);
    a.sent(2);
    b.received(3, 8);
    target.expectCopyOf(source);
    written.expectCopyOf(source);
  }

  @Rule(
      "A send outwaits the answer time-out for a receive, kept up, but not for a peer that has failed.")
  static void rnrIsNoSilence(Rig rig) {
    Skip.unless(rig.a().has(Trait.ANSWERS_WITHOUT_HOST), "the device needs its host to answer");
    Duration timeout = Duration.ofMillis(500);
    End a = rig.a().end(spec -> spec.answerTimeout(timeout));
    End b = rig.b().end(spec -> spec.rnrDelay(Duration.ofMillis(20)));
    rig.connect(a, b);
    a.post(Requests.emptySend(1));
    rig.pass(timeout.multipliedBy(2));
    a.sends().expectNone();
    Check.that(a.queuePair().isKeptUp(), "the queue pair is not kept up");
    b.queuePair().fail();
    a.sent(1, WorkStatus.RETRY_EXCEEDED);
    Check.that(!a.queuePair().isKeptUp(), "a failed queue pair is kept up");
  }

  @Rule("The retry comes after the delay that was asked for, not the default of 655 ms.")
  static void rnrDelayIsHonoured(End a, End b) {
    // A busy host can make one try slow, but the wrong timer makes all of them slow.
    for (int tries = 0; tries < 5; tries++) {
      a.post(Requests.emptySend(1));
      a.rig().settle();
      b.postReceives(Requests.emptyReceive(2));
      Duration delay = a.rig().time(() -> a.sent(1));
      b.received(2, 0);
      if (delay.toMillis() < 300) {
        return;
      }
    }
    throw new AssertionError("five retries each took over 300 ms");
  }
}
