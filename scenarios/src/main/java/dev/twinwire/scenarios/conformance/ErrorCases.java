package dev.twinwire.scenarios.conformance;

import dev.twinwire.spi.Trait;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import java.time.Duration;

/** The error state, and peers that have stopped answering. */
final class ErrorCases {
  /** Room for eight tries of 67 ms: a count that soft-RoCE would take to mean "for ever". */
  private static final Duration SHORT_ANSWER_TIMEOUT = Duration.ofMillis(600);

  /** What a busy host may add to a time-out. */
  private static final Duration SLACK = Duration.ofSeconds(2);

  private ErrorCases() {}

  @Rule("A send longer than its receive fails both ends, and writes nothing past the receive.")
  static String errorSendTooLong(End a, End b) {
    Buffer memory = b.zeros(32);
    b.postReceives(memory.slice(0, 16).receive(1), Requests.emptyReceive(2));
    a.post(a.data(17).send(3), Requests.probe(4));
    String sender =
        Check.oneOf(
            a.sends().next(3).status(),
            WorkStatus.REMOTE_INVALID_REQUEST,
            WorkStatus.REMOTE_OPERATION_ERROR);
    String receiver =
        Check.oneOf(
            b.receives().next(1).status(),
            WorkStatus.LOCAL_LENGTH_ERROR,
            WorkStatus.LOCAL_OPERATION_ERROR);
    a.sent(4, WorkStatus.FLUSHED);
    b.receiveFlushed(2);
    a.expectFailed();
    b.expectFailed();
    memory.slice(16, 16).expectZeros();
    return sender + ", " + receiver;
  }

  @Rule("Failing a queue pair flushes each queue in order, unsignaled requests too.")
  static void errorFlushesAll(End a, End b) {
    a.postReceives(Requests.numbered(2, Requests::emptyReceive));
    a.post(Requests.emptySend(0).unsignaled(), Requests.emptySend(1));
    a.rig().settle();
    a.queuePair().fail();
    for (int i = 0; i < 2; i++) {
      a.sent(i, WorkStatus.FLUSHED);
      a.receiveFlushed(i);
    }
    a.expectNoCompletion();
    b.expectNoCompletion();
  }

  @Rule("Work posted in the error state is accepted and flushed, and reaches nobody.")
  static void errorFlushesLaterPosts(End a, End b) {
    a.side().requireFreeOf(Trait.REFUSES_POSTS_IN_ERROR);
    Buffer target = b.zeros(8);
    a.queuePair().fail();
    a.queuePair().fail();
    a.rig().settle();
    a.receive(1, 8);
    a.receiveFlushed(1);
    a.post(a.data(8).writeTo(2, target).unsignaled());
    a.sent(2, WorkStatus.FLUSHED);
    a.expectNoCompletion();
    target.expectZeros();
  }

  @Rule("Refusing a peer's request flushes the receives that are posted.")
  static void errorAtTargetFlushes(End a, End b) {
    b.receive(1, 8);
    a.post(a.data(8).writeTo(2, b.zeros(8).withWrongKeys()));
    a.sent(2, WorkStatus.REMOTE_ACCESS_ERROR);
    b.receiveFlushed(1);
  }

  @Rule("A receive posted after refusing a peer's request is flushed too.")
  static String errorAtTargetFlushesLater(End a, End b) {
    b.side().requireFreeOf(Trait.REFUSES_POSTS_IN_ERROR);
    a.post(a.data(8).writeTo(1, b.zeros(8).withWrongKeys()));
    a.sent(1, WorkStatus.REMOTE_ACCESS_ERROR);
    a.rig().pass(Duration.ofMillis(100));
    b.receive(2, 8);
    Check.invalid("a receive on the send queue", () -> b.offer(Requests.emptyReceive(3)));
    a.rig().pass(Duration.ofMillis(100));
    boolean flushed = b.receives().available() > 0;
    b.queuePair().fail();
    b.receiveFlushed(2);
    return flushed ? "flushed" : Deviations.defect("stays posted");
  }

  @Rule("Work before a failing request still succeeds.")
  static void errorSparesEarlierWork(End a, End b) {
    Buffer source = a.data(8);
    Buffer target = b.zeros(8);
    a.post(source.writeTo(1, target), source.writeTo(2, target.withWrongKeys()));
    a.sent(1);
    a.sent(2, WorkStatus.REMOTE_ACCESS_ERROR);
    target.expectCopyOf(source);
  }

  @Rule("A failure leaves the device's other connections alone.")
  static void errorSparesOtherConnections(End a, End b) {
    End c = a.side().end();
    End d = b.side().end();
    a.rig().connect(c, d);
    AccessCases.expectRefused(a, b, a.data(8).writeTo(1, b.zeros(8).withWrongKeys()));
    c.expectReaches(d);
  }

  @Rule("An idle end notices nothing of its peer's failure until it sends: then retries run out.")
  static void errorSilentUntilSend(Rig rig) {
    End b = rig.b().end();
    End a = impatient(rig, b);
    a.receive(1, 8);
    b.queuePair().fail();
    a.expectNoCompletion();
    a.side().expectNoEvent();
    expectUnanswered(a, a.data(8).send(2));
    a.receiveFlushed(1);
    a.expectFailed();
  }

  @Rule("A probe of a failed peer fails within the answer time-out.")
  static void errorFoundByProbe(Rig rig) {
    End b = rig.b().end();
    End a = impatient(rig, b);
    b.queuePair().fail();
    expectUnanswered(a, Requests.probe(1));
  }

  @Rule("A peer cannot reach memory through a queue pair in the error state.")
  static void errorShieldsMemory(Rig rig) {
    End b = rig.b().end();
    End a = impatient(rig, b);
    Buffer target = b.zeros(8);
    b.queuePair().fail();
    b.expectFailed();
    expectUnanswered(a, a.data(8).writeTo(1, target));
    target.expectZeros();
  }

  @Rule("Once a queue pair is closed, a read that is under way no longer touches memory.")
  static void errorCloseStopsRead(End a, End b) {
    Buffer source = b.data(a.side().fit(SendCases.LARGE));
    Buffer target = a.zeros(source.length());
    a.post(target.readFrom(1, source));
    a.rig().until("the read to start", () -> target.word() != 0);
    a.queuePair().close();
    target.memory().fill((byte) 0);
    a.rig().settle();
    target.expectZeros();
  }

  private static End impatient(Rig rig, End peer) {
    End end = rig.a().end(spec -> spec.answerTimeout(SHORT_ANSWER_TIMEOUT));
    rig.connect(end, peer);
    return end;
  }

  private static void expectUnanswered(End end, WorkRequest request) {
    end.post(request);
    Duration time = end.rig().time(() -> end.sent(request.id(), WorkStatus.RETRY_EXCEEDED));
    Check.that(
        time.compareTo(SHORT_ANSWER_TIMEOUT.plus(SLACK)) < 0,
        "a time-out of " + SHORT_ANSWER_TIMEOUT.toMillis() + " ms took " + time.toMillis() + " ms");
  }
}
