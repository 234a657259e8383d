package dev.twinwire.scenarios.shared;

import dev.twinwire.Effect;
import dev.twinwire.SharedClaim;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedInbox;
import dev.twinwire.SharedMessage;
import dev.twinwire.core.settings.Words;
import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.exec.Inapplicable;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Outcome;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The steps that send and receive messages. */
final class MessageSteps {
  private final Model model;
  private final Requests requests;
  private final MatchChecker matching;
  private final RestChecker rest;

  MessageSteps(Model model, Requests requests, MatchChecker matching, RestChecker rest) {
    this.model = model;
    this.requests = requests;
    this.matching = matching;
    this.rest = rest;
  }

  void send(Step step) {
    End end = model.end(step, Field.PEER);
    Request send = new Request(step, end);
    Memory memory = Memory.of(model, end.member, step, send.size());
    send.memory = memory;
    send.bytes = memory.original;
    send.lane = end.sends;
    SharedEndpoint endpoint = Requests.endpoint(send);
    if (step.has(Field.BLOCKING) ? model.inCallbackOf() == null : !memory.isConfined()) {
      matching.onSend(send);
    }
    requests.submit(
        send,
        Requests.returningNothing(() -> endpoint.send(send.wireTag(), memory.parts())),
        () -> endpoint.sendAsync(send.wireTag(), memory.parts()),
        _ -> matching.onSendEnded(send));
  }

  void receive(Step step) {
    Request receive = matcher(step);
    Memory memory = target(receive);
    SharedInbox inbox = inbox(receive);
    long tag = step.amount(Field.TAG);
    requests.submit(
        receive,
        () -> inbox.receive(tag, receive.mask(), memory.parts()),
        () -> inbox.receiveAsync(tag, receive.mask(), memory.parts()),
        message -> onMatched(receive, message));
  }

  void discard(Step step) {
    Request discard = matcher(step);
    SharedInbox inbox = inbox(discard);
    long tag = step.amount(Field.TAG);
    requests.submit(
        discard,
        () -> inbox.discard(tag, discard.mask()),
        () -> inbox.discardAsync(tag, discard.mask()),
        message -> onMatched(discard, message));
  }

  void claim(Step step) {
    Request claim = matcher(step);
    SharedInbox inbox = inbox(claim);
    long tag = step.amount(Field.TAG);
    requests.submit(
        claim,
        () -> inbox.claim(tag, claim.mask()),
        () -> inbox.claimAsync(tag, claim.mask()),
        message -> onMatched(claim, message));
  }

  /** Peeks, or tries to claim. */
  void look(Step step) {
    Request look = matcher(step);
    Member member = look.member;
    SharedInbox inbox = inbox(look);
    long tag = step.amount(Field.TAG);
    boolean atRest = rest.isAtRest();
    List<Request> waiting = List.copyOf(member.pending);
    SharedMessage message =
        model.<@Nullable SharedMessage>query(
            member,
            () -> {
              requests.enrol(look);
              look.outcome = Outcome.NOTHING;
              return look.verb == Verb.PEEK
                  ? inbox.peek(tag, look.mask())
                  : inbox.tryClaim(tag, look.mask());
            });
    if (message == null) {
      boolean open = look.end == null || !look.end.isClosedHere();
      if (atRest
          && open
          && member.isRunning()
          && waiting.stream().noneMatch(Request::matchesMessages)) {
        matching.checkNothingFor(look);
      }
      return;
    }
    look.outcome = Outcome.DONE;
    if (look.verb == Verb.TRY_CLAIM) {
      onMatched(look, message);
      return;
    }
    Request taker = matching.identify(look, message).partner;
    model.require(
        taker == null || taker.endedAt >= look.madeAt,
        Check.MATCHING,
        member,
        "{} shows what {} has taken",
        look,
        taker);
  }

  /** Receives or discards a claimed message. */
  void resolve(Step step) {
    Request claimer = model.request(step, Field.CLAIM);
    SharedClaim plain = claimer.claim;
    if (plain == null) {
      throw new Inapplicable("it has claimed no message");
    }
    Request send = Objects.requireNonNull(claimer.partner);
    End end =
        send.end().peers().stream()
            .filter(peer -> peer.taken.contains(send))
            .findFirst()
            .orElseThrow();
    Request use = new Request(step, end);
    use.lane = end.member.receives;
    use.partner = send;
    Memory memory = step.verb() == Verb.RECEIVE_CLAIM ? target(use) : null;
    Request earlier = claimer.claimUse;
    if (earlier != null
        && earlier.outcome != Outcome.DONE
        && earlier.outcome != Outcome.TRUNCATED) {
      if (memory != null) {
        memory.retire();
      }
      throw new Inapplicable("the claim may or may not have been used");
    }
    if (earlier != null) {
      use.fault = IllegalStateException.class;
    } else {
      claimer.claimUse = use;
    }
    SharedClaim claim = Requests.view(step, plain, plain::withTimeout);
    try {
      requests.submit(
          use,
          Requests.returningNothing(
              memory == null ? claim::discard : () -> claim.receive(memory.parts())),
          memory == null ? claim::discardAsync : () -> claim.receiveAsync(memory.parts()),
          _ -> checkBytes(use));
    } catch (Inapplicable misuse) {
      claimer.claimUse = earlier;
      throw misuse;
    }
  }

  private void onMatched(Request taker, @Nullable Object value) {
    Object message = value == null && taker.failure != null ? taker.failure.truncated() : value;
    if (message == null) {
      matching.onMissed(taker);
    } else {
      matching.onTaken(taker, (SharedMessage) message);
      taker.claim = message instanceof SharedClaim claim ? claim : null;
    }
    checkBytes(taker);
  }

  private void checkBytes(Request receive) {
    Memory memory = receive.memory;
    Request send = receive.partner;
    if (memory == null) {
      return;
    }
    boolean truncated = receive.outcome == Outcome.TRUNCATED;
    if (receive.outcome != Outcome.DONE && !truncated) {
      model.require(
          receive.effect != Effect.NONE
              || !memory.isReadable()
              || Arrays.equals(memory.read(receive.size()), memory.original),
          Check.DELIVERY,
          receive.member,
          "{} had no effect, but its memory has changed",
          receive);
      return;
    }
    model.require(
        send != null && truncated == send.size() > receive.size(),
        Check.PAYLOAD,
        receive.member,
        "{} ends as {} for the message of {}",
        receive,
        Words.of(receive.outcome),
        send);
    if (send != null && memory.isReadable()) {
      byte[] expected = memory.original.clone();
      System.arraycopy(send.bytes, 0, expected, 0, Math.min(expected.length, send.bytes.length));
      receive.length = send.size();
      receive.bytes = memory.read(send.size());
      model.require(
          Arrays.equals(memory.read(receive.size()), expected),
          Check.PAYLOAD,
          receive.member,
          "{} does not hold the bytes of {}",
          receive,
          send);
    }
  }

  private Request matcher(Step step) {
    End end = step.word(Field.SOURCE).equals(Script.ANY) ? null : model.end(step, Field.SOURCE);
    Request request = new Request(step, end == null ? model.member(step) : end.member, end);
    request.lane = end == null ? request.member.receives : end.receives;
    return request;
  }

  private Memory target(Request receive) {
    Memory memory = Memory.of(model, receive.member, receive.step, receive.size());
    receive.memory = memory;
    if (memory.segment.isReadOnly()) {
      receive.misuses.add(IllegalArgumentException.class);
    }
    return memory;
  }

  private static SharedInbox inbox(Request request) {
    SharedInbox plain = request.end == null ? request.member.worker : request.end.endpoint();
    return Requests.view(request.step, plain, plain::withTimeout);
  }
}
