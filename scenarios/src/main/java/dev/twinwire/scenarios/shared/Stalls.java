package dev.twinwire.scenarios.shared;

import static dev.twinwire.scenarios.threaded.Stage.MILLISECOND;
import static dev.twinwire.scenarios.threaded.Stage.NEVER;
import static dev.twinwire.scenarios.threaded.Stage.SECOND;

import dev.twinwire.scenarios.exec.Check;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Makes callbacks slow, and checks that the deputy steps in when it should and no sooner. */
final class Stalls {
  private static final long TICK = 100 * MILLISECOND;

  /** How long the deputy may take to notice a callback, and then to act. */
  private static final long NOTICE = SECOND + 3 * TICK;

  private final Model model;

  Stalls(Model model) {
    this.model = model;
  }

  /**
   * Lets a callback take its time.
   *
   * @param overtaken tells whether the callback behind this one has run
   */
  void hold(Member member, long nanos, BooleanSupplier overtaken) {
    if (nanos == 0) {
      return;
    }
    long start = model.now();
    boolean sticks = member.isProgressThread();
    member.slowNanos += nanos;
    if (member.slowNanos > TICK) {
      member.stalledUntil = Math.max(member.stalledUntil, start + nanos);
      model.linksOf(member).forEach(link -> link.onFault(start + nanos));
    }
    if (sticks) {
      member.stuckSince = start;
      member.givenUp |= nanos >= peerNanos(member);
    }
    List<End> ends = List.copyOf(member.ends);
    model.holding++;
    model.stage.sim.advance(Duration.ofNanos(nanos));
    if (sticks) {
      checkAfterwards(member, overtaken);
      member.stuckSince = NEVER;
      if (nanos > peerNanos(member) + NOTICE + TICK) {
        ends.stream().filter(end -> !end.reconnects()).forEach(end -> end.doom(start));
      }
    }
    model.holding--;
    model.releasedAt = model.now();
  }

  private void checkAfterwards(Member member, BooleanSupplier overtaken) {
    if (member.deputySince < member.stuckSince) {
      checkNotLate(member);
    } else {
      model.require(
          model.now() - member.deputySince < SECOND || overtaken.getAsBoolean(),
          Check.HANG,
          member,
          "a dependent action waits behind one that is stuck, although the deputy has stepped in");
    }
  }

  /** Takes the deputy's word that it steps in. */
  void onDeputy(Member member) {
    long now = model.now();
    long patience = peerNanos(member);
    if (now - member.closeAskedAt >= member.closeNanos()) {
      patience = TICK;
    } else if (member.isClosing() || member.listenersClosing > 0 || urgentSince(member) != NEVER) {
      patience = closeNanos(member);
    }
    model.require(
        now - member.stuckSince >= patience,
        Check.UNJUSTIFIED,
        member,
        "the deputy steps in before a callback has lasted {} ns",
        patience);
    checkNotLate(member);
    member.deputySince = now;
    model.journal.reach(Situation.SHARED_DEPUTY_STEPS_IN);
  }

  private void checkNotLate(Member member) {
    long start = member.stuckSince;
    long due = start + peerNanos(member) + NOTICE;
    due =
        Math.min(
            due, Math.max(start + closeNanos(member) + NOTICE, urgentSince(member) + 3 * TICK));
    due = Math.min(due, Math.max(start, member.closeAskedAt + member.closeNanos()) + 3 * TICK);
    model.require(
        model.now() <= due || member.closed,
        Check.HANG,
        member,
        "the deputy has not stepped in {} ns after it was due",
        model.now() - due);
  }

  /** Returns since when a close or a cancel has been pending. */
  private static long urgentSince(Member member) {
    return member.pending.stream()
        .mapToLong(request -> request.endsSomething() ? request.madeAt : request.cancelledAt)
        .min()
        .orElse(NEVER);
  }

  /** Returns the last time at which nobody ran the worker, or its callbacks were kept waiting. */
  long unattendedUntil(Member member) {
    boolean relieved = member.stuckSince != NEVER && member.deputySince >= member.stuckSince;
    return relieved ? member.deputySince : model.heldUntil();
  }

  /** Checks the thread and the time of a handler that only the progress thread may run. */
  void checkHandler(Member member, String what) {
    model.require(
        member.isProgressThread() && member.stuckSince == NEVER,
        Check.EXCEPTION,
        member,
        "{} runs on another thread than the progress thread",
        what);
  }

  private static long closeNanos(Member member) {
    return Math.max(member.closeNanos(), SECOND);
  }

  private static long peerNanos(Member member) {
    return Math.max(member.settings.peerTimeout().toNanos(), closeNanos(member));
  }
}
