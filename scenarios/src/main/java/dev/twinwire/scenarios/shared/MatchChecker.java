package dev.twinwire.scenarios.shared;

import dev.twinwire.Effect;
import dev.twinwire.SharedMessage;
import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.exec.Inapplicable;
import dev.twinwire.scenarios.script.Outcome;
import dev.twinwire.scenarios.script.Verb;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks which message each receive gets, and that none waits for a message that is there. */
final class MatchChecker {
  private final Model model;

  /** The sends whose messages nobody is known to have taken, in order. */
  private final Set<Request> untaken = new LinkedHashSet<>();

  /** The receives that have failed with their connections since the cluster was last at rest. */
  private final List<Request> orphaned = new ArrayList<>();

  MatchChecker(Model model) {
    this.model = model;
  }

  void onSend(Request send) {
    untaken.add(send);
  }

  void onSendEnded(Request send) {
    if (send.effect == Effect.NONE) {
      untaken.remove(send);
      checkDelivery(send);
    }
  }

  /** Returns the messages that a worker may still get. */
  List<Request> untakenFor(Member member) {
    return untaken.stream()
        .filter(send -> send.end().peers().stream().anyMatch(peer -> peer.member.equals(member)))
        .toList();
  }

  /** Checks a message that a step has been shown, and returns its send. */
  Request identify(Request looker, SharedMessage message) {
    long id = message.tag() >>> Integer.SIZE;
    Request send = id < model.requests.size() ? model.requests.get((int) id) : looker;
    if (send.verb != Verb.SEND
        || send.wireTag() != message.tag()
        || !looker.matches(send)
        || message.length() != send.size()
        || receiver(send, message) == null) {
      model.journal.fail(
          Check.MATCHING,
          looker.member.name,
          "{} gets a message that was not sent to it, of {} bytes",
          looker,
          message.length());
      throw new Inapplicable("the message is unknown");
    }
    looker.length = message.length();
    looker.partner = send;
    return send;
  }

  void onTaken(Request taker, SharedMessage message) {
    Request send = identify(taker, message);
    Member member = taker.member;
    model.require(
        send.partner == null,
        Check.MATCHING,
        member,
        "{} and {} both get {}",
        send.partner,
        taker,
        send);
    send.partner = taker;
    untaken.remove(send);
    checkDelivery(send);
    End end = Objects.requireNonNull(receiver(send, message));
    for (Request other : end.taken) {
      if (other.id < send.id) {
        checkOrder(other, send);
      } else {
        checkOrder(send, other);
      }
    }
    end.taken.add(send);
  }

  private void checkOrder(Request first, Request second) {
    Request ofFirst = Objects.requireNonNull(first.partner);
    Request ofSecond = Objects.requireNonNull(second.partner);
    if (ofSecond.id < ofFirst.id
        && Objects.equals(ofSecond.lane, ofFirst.lane)
        && ofSecond.matches(first)) {
      model.journal.fail(
          Check.MATCHING,
          ofFirst.member.name,
          "{} gets {}, and the later {} gets the earlier {}",
          ofSecond,
          second,
          ofFirst,
          first);
    }
  }

  /** A discard, a claim or a receive of no bytes needs only the header. */
  private void checkDelivery(Request send) {
    Request taker = send.partner;
    if (taker != null && taker.verb == Verb.RECEIVE && taker.size() > 0 && send.size() > 0) {
      model.require(
          send.effect != Effect.NONE,
          Check.DELIVERY,
          taker.member,
          "{} had no effect, but {} got it",
          send,
          taker);
    }
  }

  /** Takes note of a receive that ended without a message. */
  void onMissed(Request receive) {
    if (receive.effect == Effect.NONE && receive.outcome != Outcome.WITHDRAWN) {
      boolean byPeer =
          receive.outcome == Outcome.PEER_CLOSED || receive.outcome == Outcome.PEER_FAILED;
      if (byPeer && !receive.end().link.reconnects) {
        orphaned.add(receive);
      }
      return;
    }
    List<Request> candidates = untaken.stream().filter(receive::matches).toList();
    candidates.forEach(send -> send.maybeTaken = true);
    model.require(
        receive.effect == null
            || receive.member.crashed
            || model.requests.stream()
                .anyMatch(send -> send.verb == Verb.SEND && receive.matches(send)),
        Check.DELIVERY,
        receive.member,
        "{} ends with the effect {}, but no message for it was sent",
        receive,
        receive.effect);
  }

  /** Marks the sends that a flush or a close has vouched for. Needs the cluster at rest. */
  void confirm(End end) {
    boolean vouched = false;
    for (Request request : end.history.reversed()) {
      if (request.verb == Verb.SEND) {
        request.confirmed = vouched && request.outcome == Outcome.DONE;
      } else if ((request.verb == Verb.FLUSH || request.verb == Verb.CLOSE)
          && request.effect != Effect.NONE) {
        // After a flush has failed, the next says nothing of the sends before that.
        vouched = request.effect == Effect.COMPLETE || (vouched && !end.reconnects());
      }
    }
  }

  /** Checks that no receive has failed although its message has outlived the connection. */
  void checkMissed() {
    orphaned.forEach(this::checkNothingFor);
    orphaned.clear();
  }

  /** Checks a step that has found no message, with the cluster at rest. */
  void checkNothingFor(Request receive) {
    for (Request send : untaken) {
      if (receive.matches(send) && isThere(send, receive.member)) {
        model.journal.fail(
            Check.HANG, receive.member.name, "{} does not get the message of {}", receive, send);
        return;
      }
    }
  }

  /** Checks that no later receive has taken what one that is pending at rest should have. */
  void checkNotPassedOver(Request receive) {
    for (End end : receive.end != null ? List.of(receive.end) : receive.member.ends) {
      for (Request send : end.taken) {
        Request taker = Objects.requireNonNull(send.partner);
        if (taker.id > receive.id
            && Objects.equals(taker.lane, receive.lane)
            && receive.matches(send)) {
          model.journal.fail(
              Check.MATCHING,
              receive.member.name,
              "{} waits, but the later {} got {}",
              receive,
              taker,
              send);
        }
      }
    }
  }

  private boolean isThere(Request send, Member member) {
    End from = send.end();
    Link link = from.link;
    if (send.maybeTaken || from.peers().isEmpty() || send.id >= model.restedAfter) {
      return false;
    }
    if (send.confirmed) {
      return from.peers().stream()
          .allMatch(peer -> peer.member.equals(member) && !peer.isClosedHere());
    }
    End answerer = link.answerer();
    boolean current =
        answerer != null
            && (from.equals(link.caller)
                ? answerer.member.equals(member)
                : from.equals(answerer) && link.caller.member.equals(member))
            && (link.accepted.size() == 1 || send.madeAt > answerer.since || send.isPending());
    return link.steady
        && current
        && (send.outcome == Outcome.DONE
            || (send.isPending() && !send.isGivenUp(model.now()) && RestChecker.hasStarted(send)));
  }

  private static @Nullable End receiver(Request send, SharedMessage message) {
    return send.end().peers().stream()
        .filter(peer -> peer.endpoint == null || message.endpoint().equals(peer.endpoint))
        .findFirst()
        .orElse(null);
  }
}
