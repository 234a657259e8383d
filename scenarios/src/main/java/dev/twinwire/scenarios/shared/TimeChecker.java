package dev.twinwire.scenarios.shared;

import static dev.twinwire.scenarios.threaded.Stage.SECOND;

import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.script.Verb;
import java.util.List;

/** Checks that a request which has been told to end does so in time. */
final class TimeChecker {
  /** The limits on a goodbye and on a drain, and a moment for callbacks on other threads. */
  private static final long TEARDOWN = 2 * SECOND + SECOND / 2;

  private final Model model;
  private final Stalls stalls;
  private final Redials redials;

  TimeChecker(Model model, Stalls stalls, Redials redials) {
    this.model = model;
    this.stalls = stalls;
    this.redials = redials;
  }

  /** Checks a request that is pending, or was until now. */
  void check(Request request) {
    redials.checkPatience(request);
    long due = request.dueAt();
    long now = model.now();
    if (due >= now || request.verb == Verb.REVOKE) {
      return;
    }
    Member member = request.member;
    long grace = member.settings.cancelGrace().toNanos() + TEARDOWN;
    model.require(
        now - Math.max(due, stalls.unattendedUntil(member)) <= grace
            && !(model.isLate(due) && needsNoPatience(request)),
        Check.HANG,
        member,
        request.cancelledAt == due
            ? "{} is still pending {} ns after its cancel"
            : "{} is still pending {} ns after its deadline",
        request,
        now - due);
  }

  private boolean needsNoPatience(Request request) {
    Member member = request.member;
    if (member.mayRelay() || member.isBroken()) {
      return false;
    }
    if (request.verb == Verb.ACCEPT) {
      return true;
    }
    if (request.endsSomething() || request.verb == Verb.CONNECT) {
      return !model.stage.drainsSlowly() && !request.end().link.hasFault();
    }
    List<Link> links = request.end != null ? List.of(request.end.link) : model.linksOf(member);
    return links.stream().allMatch(link -> link.steady || !link.isTroubled())
        || (request.lane != null && request.lane.holdsBack(request, model.now()));
  }
}
