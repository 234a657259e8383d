package dev.twinwire.scenarios.fuzz;

import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Handler;
import dev.twinwire.scenarios.script.MemoryKind;
import dev.twinwire.scenarios.script.Step;
import java.util.List;

/**
 * How one script's calls are served and answered. A script leans to some forms and lacks others.
 */
final class CallStyle {
  private static final long[] CODES = {0, 1, 404, -1, Integer.MIN_VALUE};

  private final Dice dice;
  private final Sizes sizes;
  private final long lentPercent;
  private final long ownMemoryPercent;
  private final long keptPercent;

  CallStyle(Dice dice, Sizes sizes) {
    this.dice = dice;
    this.sizes = sizes;
    lentPercent = dice.of(0, 50, 50, 100);
    ownMemoryPercent = dice.of(0, 50, 50, 100);
    keptPercent = dice.of(5, 30, 30, 70);
  }

  /** Gives a call with a body of this size its handler and its reply. */
  Step.Builder call(Step.Builder step, long size, MemoryKind forReply) {
    boolean echoes = dice.oneIn(5);
    long reply = echoes ? size : sizes.nextBody();
    if (echoes) {
      step.with(Field.ECHO);
    } else {
      step.with(Field.REPLY, reply);
    }
    if (dice.below(100) < lentPercent) {
      step.with(Field.LENT);
    }
    if (dice.below(100) < ownMemoryPercent) {
      step.with(Field.INTO, sizes.capacityFor(reply));
      if (forReply != MemoryKind.POOL) {
        step.with(Field.INTO_MEMORY, forReply);
      }
      if (dice.oneIn(4)) {
        step.with(Field.PARTS, dice.between(2, 5));
      }
    }
    return handler(step);
  }

  Step.Builder code(Step.Builder step) {
    return step.with(Field.CODE, dice.of(CODES));
  }

  private Step.Builder handler(Step.Builder step) {
    if (dice.below(100) < keptPercent) {
      return step.with(Field.HANDLER, dice.oneIn(4) ? Handler.UNTIL_CANCELLED : Handler.LATER);
    }
    if (!dice.oneIn(4)) {
      return step;
    }
    Handler handler = dice.of(List.of(Handler.FAIL, Handler.THROW, Handler.MISSING));
    return (handler == Handler.FAIL ? code(step) : step).with(Field.HANDLER, handler);
  }
}
