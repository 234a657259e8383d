package dev.twinwire.scenarios.fuzz;

import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.script.Verb;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;

/**
 * How often each verb comes in one script. Whole families are left out of many scripts, since a bug
 * that needs a long queue never shows while something keeps emptying it.
 */
final class Mix {
  private final Dice dice;
  private final Predicate<Verb> allowed;
  private final List<Verb> bag = new ArrayList<>();

  Mix(Dice dice, Predicate<Verb> allowed) {
    this.dice = dice;
    this.allowed = allowed;
    add(Verb.SEND, 40 + dice.below(60));
    add(Verb.RECEIVE, 10 + dice.below(70));
    add(Verb.STEP, 20 + dice.below(60));
    family(80, 20, Verb.PROGRESS, Verb.PROGRESS, Verb.DELIVER, Verb.DELIVER);
    family(80, 6, Verb.SETTLE, Verb.RUN);
    family(60, 14, Verb.DISCARD, Verb.PEEK);
    family(50, 12, Verb.CLAIM, Verb.TRY_CLAIM, Verb.RECEIVE_CLAIM, Verb.DISCARD_CLAIM);
    family(60, 24, Verb.CANCEL, Verb.DEADLINE);
    family(40, 24, Verb.CALL, Verb.ANSWER);
    if (has(Verb.CALL)) {
      // Now and then a service, whose calls crowd each other.
      add(Verb.CALL, dice.oneIn(3) ? 150 : 0);
      family(50, 6, Verb.FAIL, Verb.HOLD_MEMORY);
    }
    family(40, 16, Verb.EXPOSE, Verb.WRITE, Verb.READ, Verb.SWAP, Verb.ADD);
    family(50, 5, Verb.FLUSH, Verb.REVOKE);
    family(60, 10, Verb.ALLOCATE, Verb.FREE, Verb.REMAP, Verb.INVALIDATE);
    family(10, 4, Verb.FILL);
    family(55, 5, Verb.CONNECT, Verb.CLOSE, Verb.ABORT);
    family(20, 2, Verb.SHUTDOWN, Verb.UNLISTEN, Verb.LISTEN);
    if (!dice.oneIn(3)) {
      family(50, 4, Verb.PAUSE, Verb.STALL, Verb.DELAY, Verb.HOLD_EVENTS);
      family(40, 4, Verb.REFUSE_REGISTRATION, Verb.REFUSE_POST, Verb.REFUSE_RECEIVE);
      family(
          40,
          2,
          Verb.PARTITION,
          Verb.FAIL_CONNECTION,
          Verb.LOSE_CONNECTION_EVENT,
          Verb.REJECT_CONNECTION);
      family(25, 1, Verb.KILL, Verb.POWER_OFF, Verb.REMOVE_DEVICE);
      add(Verb.HEAL, 3);
    }
  }

  Verb next() {
    return dice.of(bag);
  }

  boolean has(Verb verb) {
    return bag.contains(verb);
  }

  private void family(int percent, int mostWeight, Verb... verbs) {
    if (dice.below(100) < percent) {
      for (Verb verb : verbs) {
        add(verb, dice.oneIn(6) ? 0 : 1 + dice.below(mostWeight));
      }
    }
  }

  private void add(Verb verb, int weight) {
    if (allowed.test(verb)) {
      bag.addAll(Collections.nCopies(weight, verb));
    }
  }
}
