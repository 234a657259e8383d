package dev.twinwire.tcp;

import dev.twinwire.spi.WorkStatus;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns a queue pair's requests and answers into frames, as far as the socket takes them. Every
 * frame carries the latest acknowledgement, so one travels alone only when asked for.
 *
 * <p>That happens when a poll of an empty completion queue, an arm, an await or a close finds the
 * acknowledgement still owed. If the reply is posted before then, a round trip costs one write and
 * one read on each side.
 */
final class Transmitter {
  /** After so many bytes it lets other sockets have their turn. */
  private static final int BYTES_PER_TURN = 4 << 20;

  private enum State {
    RUNNING,
    /** A request lost its memory halfway. Nothing can follow, since filler would pass as data. */
    TORN,
    STOPPED
  }

  private final Link link;
  private final Output output;
  private final Requester requester;
  private final Responder responder;
  private final Consumer<Refusal> onRefusal;
  private final Frame frame = new Frame();
  private State state = State.RUNNING;

  /** The work whose payload is being sent, and how much of this frame is left. */
  private @Nullable Work current;

  private int left;
  private int budget;
  private int lastAcknowledged;
  private boolean signOfLife;

  /** An answer completes only with the acknowledgement behind it, which therefore cannot wait. */
  private boolean urgent;

  /** Requests and answers take turns. */
  private boolean answerFirst;

  /** The refusal that ends the stream, once all earlier requests have their answer. */
  private @Nullable Refusal verdict;

  Transmitter(Link link, Requester requester, Responder responder, Consumer<Refusal> onRefusal) {
    this.link = link;
    this.output = link.output();
    this.requester = requester;
    this.responder = responder;
    this.onRefusal = onRefusal;
  }

  boolean owesAcknowledgement() {
    return signOfLife || lastAcknowledged != responder.acknowledged();
  }

  /** Owes an acknowledgement even if it says nothing new. */
  void showLife() {
    signOfLife = true;
  }

  /**
   * Sends what is ready; with {@code acknowledge}, also an acknowledgement that nothing carries.
   */
  void pump(boolean acknowledge) {
    if (output.isBlocked() || (acknowledge && isIdle())) {
      return;
    }
    if (!link.isDirect() || !sendAllWhole()) {
      pumpFrames(acknowledge);
    }
  }

  /** Takes the short path as far as it goes, and returns whether that left nothing to send. */
  private boolean sendAllWhole() {
    if (state != State.RUNNING || current != null || responder.hasAnswer()) {
      return false;
    }
    int acknowledged = responder.acknowledged();
    while (requester.sendWhole(output, acknowledged)) {
      lastAcknowledged = acknowledged;
      signOfLife = false;
      if (!requester.hasUnsent()) {
        return true;
      }
    }
    return false;
  }

  private void pumpFrames(boolean acknowledge) {
    urgent |= acknowledge;
    budget = BYTES_PER_TURN;
    boolean more = true;
    while (more && state == State.RUNNING) {
      more = current == null ? startFrame() : continuePayload(current);
    }
    if (!output.isBlocked()) {
      output.flush();
    }
    link.updateInterest();
  }

  private boolean isIdle() {
    return current == null
        && !owesAcknowledgement()
        && !responder.hasAnswer()
        && !requester.hasUnsent();
  }

  private boolean startFrame() {
    if (output.room() < Frame.MAX_HEADER_BYTES + TcpDevice.MAX_INLINE_BYTES) {
      return output.flush();
    }
    answerFirst = !answerFirst;
    if (responder.hasAnswer() && (answerFirst || responder.nextAnswer() == null)) {
      startAnswer();
      return true;
    }
    Work request = requester.start(frame);
    if (request != null) {
      startRequest(request);
      return true;
    }
    if (state != State.RUNNING || responder.hasAnswer()) {
      return true;
    }
    if (urgent && owesAcknowledgement()) {
      stage(frame.start(FrameType.ACK, 0));
    }
    urgent = false;
    return false;
  }

  private void startRequest(Work request) {
    stage(frame);
    if (request.isInline) {
      output.stage(request.inline, request.length);
    } else if (frame.payloadBytes() > 0) {
      current = request;
      left = request.length;
      return;
    }
    Requester.sent(request);
  }

  private void startAnswer() {
    Work answer = responder.nextAnswer();
    if (answer == null) {
      verdict = responder.refusal();
      if (verdict == null) {
        responder.describeNotReady(frame);
        stage(frame);
      } else {
        onRefusal.accept(verdict);
      }
    } else if (answer.failure != null) {
      sourceLost(answer);
    } else if (answer.isAtomic()) {
      stage(frame.start(FrameType.ATOMIC_DATA, 0).operands(answer.operand, 0));
      finishAnswer();
    } else {
      current = answer;
      left = Math.min(answer.length - answer.answered, Frame.MAX_READ_DATA_BYTES);
      answer.answered += left;
      stage(frame.start(FrameType.READ_DATA, left));
    }
  }

  private void finishAnswer() {
    responder.answerSent();
    urgent = true;
  }

  private void stage(Frame header) {
    lastAcknowledged = responder.acknowledged();
    signOfLife = false;
    output.stage(header.acknowledged(lastAcknowledged).bytes, header.type().headerBytes);
  }

  private boolean continuePayload(Work work) {
    if (budget <= 0) {
      output.yieldTurn();
      return false;
    }
    // Flushing may make room for a copy, which the frames behind this one can then join.
    if (!output.prefersToStage(left) && !output.flush()) {
      return false;
    }
    int moved;
    if (output.prefersToStage(left)) {
      moved = output.stage(work.scatter, left) ? left : -1;
    } else {
      moved = output.write(work.scatter, Math.min(left, BYTES_PER_TURN));
    }
    if (moved < 0) {
      sourceLost(work);
      return false;
    }
    left -= moved;
    budget -= moved;
    if (left == 0) {
      finishPayload(work);
    }
    return !output.isBlocked();
  }

  private void finishPayload(Work work) {
    current = null;
    if (work.carriesData()) {
      Requester.sent(work);
    } else if (work.answered == work.length) {
      finishAnswer();
    }
  }

  private void sourceLost(Work work) {
    if (work.carriesData()) {
      state = State.TORN;
      requester.failInTurn(work, WorkStatus.LOCAL_PROTECTION_ERROR);
    } else {
      current = null;
      responder.answerLost();
      verdict = Refusal.ACCESS;
      onRefusal.accept(verdict);
    }
  }

  /**
   * Ends the frames with the verdict or the acknowledgement still owed. Read data that was cut
   * short is filled up with zeros, which is safe because that read is never acknowledged.
   */
  void stop() {
    boolean torn = current != null && current.carriesData();
    state = State.STOPPED;
    current = null;
    if (!torn && (verdict != null || lastAcknowledged != responder.acknowledged())) {
      if (verdict == null) {
        frame.start(FrameType.ACK, 0);
      } else {
        frame.start(FrameType.REFUSED, 0).refusal(verdict);
      }
      output.conclude(left, frame.acknowledged(responder.acknowledged()).toBytes());
    }
    link.resumeOutput();
  }
}
