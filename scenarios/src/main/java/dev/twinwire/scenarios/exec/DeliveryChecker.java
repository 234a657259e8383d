package dev.twinwire.scenarios.exec;

import dev.twinwire.Effect;
import dev.twinwire.Result;
import dev.twinwire.scenarios.exec.Request.Stage;
import dev.twinwire.scenarios.script.Outcome;
import dev.twinwire.scenarios.script.Verb;
import org.jspecify.annotations.Nullable;

/** Effects are true: what had none is never received, and what was confirmed is never lost. */
final class DeliveryChecker implements Checker {
  /** The stated time after which a failed endpoint stops waiting for its device. */
  private static final long DRAIN_NANOS = 1_000_000_000;

  /** A message this short travels in one piece, so once it has begun to arrive it is whole. */
  private static final long ONE_PIECE_BYTES = 128;

  private final Model model;
  private final Journal journal;

  DeliveryChecker(Model model) {
    this.model = model;
    this.journal = model.journal;
  }

  @Override
  public void ended(Request request, Result result) {
    if (request.hasReceived() && result.effect() != Effect.COMPLETE) {
      journal.fail(
          Check.DELIVERY,
          request.node.name(),
          "{} succeeded with effect {}",
          request,
          result.effect());
    }
    if (!request.hasReceived() && neverBegan(request) && !request.hadNoEffect()) {
      journal.fail(
          Check.DELIVERY,
          request.node.name(),
          "{} never began, and has effect {}",
          request,
          result.effect());
    }
    Request partner = request.partner;
    switch (request.verb) {
      case SEND -> checkPair(request, partner);
      case RECEIVE, DISCARD, RECEIVE_CLAIM, DISCARD_CLAIM, CLAIM -> {
        if (partner != null) {
          checkPair(partner, request);
          checkNothingConsumed(request, partner);
        }
      }
      case FLUSH -> confirm(request, Situation.CONFIRMED_BY_FLUSH);
      case CLOSE -> confirm(request, Situation.CONFIRMED_BY_CLOSE);
      default -> {}
    }
  }

  private static boolean neverBegan(Request request) {
    return switch (request.verb) {
      case SEND -> request.stage == Stage.QUEUED;
      case RECEIVE, DISCARD, CLAIM -> request.partner == null;
      case CONNECT -> true;
      default -> request.outcome == Outcome.REFUSED && request.end().link.established;
    };
  }

  private void checkPair(Request send, @Nullable Request receive) {
    // A claim, a discard or a receive with no room takes only the header, which may have left.
    boolean takesBytes =
        receive != null && receive.loan != null && (receive.size() > 0 || send.size() == 0);
    if (send.hadNoEffect() && receive != null && receive.hasReceived() && takesBytes) {
      journal.fail(
          Check.DELIVERY, send.node.name(), "{} had no effect, and {} got it", send, receive);
    }
    if (send.hadNoEffect() && send.stage == Stage.VANISHED) {
      journal.reach(Situation.SEND_WITHDRAWN_UNSEEN);
    }
  }

  private void checkNothingConsumed(Request receive, Request send) {
    boolean gaveUp = receive.outcome == Outcome.CANCELLED || receive.outcome == Outcome.TIMED_OUT;
    if (gaveUp
        && receive.hadNoEffect()
        && !send.isGivenUp(model.now())
        && send.end().link.isSound()) {
      journal.fail(
          Check.DELIVERY, receive.node.name(), "{} had no effect, and used up {}", receive, send);
    }
  }

  private void confirm(Request barrier, Situation situation) {
    if (!barrier.isDone()) {
      return;
    }
    for (Request earlier : barrier.end().pending) {
      if (earlier.serial < barrier.serial && isCoveredByFlush(earlier.verb) && !earlier.late) {
        journal.fail(
            Check.DELIVERY,
            barrier.node.name(),
            "{} is done before {} has ended",
            barrier,
            earlier);
      }
    }
    for (Request send : barrier.end().sends) {
      if (send.serial < barrier.serial && send.isDone()) {
        send.confirmed = true;
        journal.reach(situation);
      }
    }
  }

  private static boolean isCoveredByFlush(Verb verb) {
    return switch (verb) {
      case SEND, WRITE, READ, SWAP, ADD -> true;
      default -> false;
    };
  }

  @Override
  public @Nullable Overdue overdue() {
    for (ScriptNode node : model.nodes) {
      for (End end : node.ends) {
        for (Request send : end.sends) {
          String complaint = send.isDone() ? complaintAbout(send) : null;
          if (complaint != null) {
            return new Overdue(Check.DELIVERY, end.other().node, complaint, send);
          }
        }
      }
    }
    return null;
  }

  /** What a device has acknowledged, but not reported by the end of a drain, is out of reach. */
  private static boolean mayHaveCutOffDrain(End end) {
    return !end.link.isSound()
        && end.node.stalls.longestNanos() + CauseChecker.SLACK_NANOS >= DRAIN_NANOS;
  }

  private @Nullable String complaintAbout(Request send) {
    End receiver = send.end().other();
    if (send.stage == Stage.QUEUED) {
      return "{} is done, and never left";
    }
    if (receiver.isClosedHere() || !receiver.node.isWorking()) {
      return null;
    }
    Request receive = send.partner;
    boolean failedThere =
        receive != null
            && !receive.isPending()
            && !receive.hasReceived()
            && !receive.isGivenUp(model.now());
    boolean lost = send.stage == Stage.DEPARTED || send.stage == Stage.VANISHED || failedThere;
    if (lost && send.confirmed && !mayHaveCutOffDrain(receiver)) {
      return "{} was confirmed as delivered, and is lost";
    }
    if (lost && send.end().link.isSound()) {
      return "{} is done on a sound connection, and is lost";
    }
    boolean whole = send.size() <= Math.min(ONE_PIECE_BYTES, send.node.settings.eagerBytes());
    return whole && send.stage == Stage.VANISHED ? "{} arrived whole, and was dropped" : null;
  }
}
