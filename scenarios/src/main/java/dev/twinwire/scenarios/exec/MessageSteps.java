package dev.twinwire.scenarios.exec;

import dev.twinwire.Claim;
import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.Inbox;
import dev.twinwire.Message;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Outcome;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import java.util.ArrayList;
import java.util.List;

/** Steps that send, receive and claim tagged messages. */
final class MessageSteps {
  private final Model model;
  private final Checkers checkers;
  private final Requests requests;

  /** The requests that have claimed a message, or still may. */
  final List<Request> claims = new ArrayList<>();

  MessageSteps(Model model, Checkers checkers, Requests requests) {
    this.model = model;
    this.checkers = checkers;
    this.requests = requests;
  }

  void send(Step step) {
    End end = model.end(step, Field.PEER);
    Endpoint endpoint = end.endpoint();
    Request send = requests.create(step, end.node, end);
    Loan loan = requests.lend(send, send.size(), false);
    requests.start(
        send,
        done ->
            loan.parts > 1
                ? endpoint.send(send.tag(), loan.slices(), done)
                : endpoint.send(send.tag(), loan.block.view(), loan.offset, loan.span(), done));
  }

  Request receive(Step step) {
    Request receive = onInbox(step);
    Inbox inbox = inboxOf(receive);
    long tag = receive.tag();
    long mask = step.amount(Field.MASK);
    Loan loan = requests.lend(receive, receive.size(), true);
    requests.start(
        receive,
        done ->
            loan.parts > 1
                ? inbox.receive(tag, mask, loan.slices(), done)
                : inbox.receive(tag, mask, loan.block.view(), loan.offset, loan.span(), done));
    return receive;
  }

  void discard(Step step) {
    Request discard = onInbox(step);
    requests.start(
        discard, done -> inboxOf(discard).discard(discard.tag(), step.amount(Field.MASK), done));
  }

  void claim(Step step) {
    Request claim = onInbox(step);
    claims.add(claim);
    requests.start(claim, done -> inboxOf(claim).claim(claim.tag(), step.amount(Field.MASK), done));
  }

  /**
   * Peeks or tries to claim. Neither is a request, but a script asks about them in the same way.
   */
  void look(Step step) {
    Request look = onInbox(step);
    Inbox inbox = inboxOf(look);
    long mask = step.amount(Field.MASK);
    if (step.verb() == Verb.TRY_CLAIM) {
      look.claim = inbox.tryClaim(look.tag(), mask);
      claims.add(look);
    }
    Message found = step.verb() == Verb.PEEK ? inbox.peek(look.tag(), mask) : look.claim;
    look.outcome = found == null ? Outcome.NOTHING : Outcome.DONE;
    checkers.matching.looked(look, found);
    model.name(look);
  }

  /** Receives or discards a claimed message. */
  Request resolve(Step step, Request claimer) {
    Claim claim = claimer.claim;
    Request send = claimer.partner;
    if (claim == null || send == null) {
      throw new Inapplicable(
          claimer.isPending()
              ? "the claim has not ended; await it"
              : "no message has been claimed");
    }
    Request request = requests.create(step, model.running(claimer.node), null);
    if (send.stage != Request.Stage.CLAIMED) {
      model.misuseRequest(
          step, request.node, IllegalStateException.class, () -> claim.discard(Completion.IGNORE));
      throw new Inapplicable("the claim has been used");
    }
    request.partner = send;
    if (step.verb() == Verb.DISCARD_CLAIM) {
      requests.start(request, claim::discard);
      return request;
    }
    Loan loan = requests.lend(request, request.size(), true);
    requests.start(
        request,
        done ->
            loan.parts > 1
                ? claim.receive(loan.slices(), done)
                : claim.receive(loan.block.view(), loan.offset, loan.span(), done));
    return request;
  }

  private Request onInbox(Step step) {
    End end = step.word(Field.SOURCE).equals(Script.ANY) ? null : model.end(step, Field.SOURCE);
    return requests.create(step, model.running(step), end);
  }

  private static Inbox inboxOf(Request request) {
    return request.end == null ? request.node.worker() : request.end.endpoint();
  }
}
