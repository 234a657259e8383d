package dev.twinwire.scenarios.store;

import static dev.twinwire.scenarios.store.Program.TAGS;

import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Varied;
import dev.twinwire.scenarios.script.Verb;
import dev.twinwire.scenarios.threaded.Draft;
import java.util.List;

/** Runs of steps on remote memory that random ones would seldom make. */
final class Stories {
  private static final long KIB = 1024;

  private final Draft draft;
  private final Dice dice;
  private final Program program;

  Stories(Draft draft, Program program) {
    this.draft = draft;
    this.program = program;
    dice = draft.dice;
  }

  /** Tells a short story that random steps would seldom tell, with blocks of its own. */
  void episode() {
    long first = TAGS + 3;
    long second = TAGS + 5;
    int choice = dice.below(6);
    draft.add(
        program
            .block(Verb.PUT, first)
            .with(Field.SIZE, choice == 0 ? 33 * KIB : 100)
            .with(Field.ROOT));
    draft.add(program.block(Verb.PUT, second).with(Field.SIZE, 100));
    program.commit();
    switch (choice) {
      case 0 ->
          draft.add(
              program
                  .block(Verb.CHANGE, first)
                  .with(Field.SIZE, Edit.WINDOW_BYTES - 26 + dice.of(0, 0, 1)));
      case 1, 2 -> {
        // The hole that a block leaves is zeroed, and fits the next one to the byte, or nearly.
        draft.add(program.block(Verb.DROP, first));
        draft.add(program.block(Verb.CHANGE, second).with(Field.SIZE, 1).with(Field.ROOT));
        program.commit();
        draft.add(
            program.block(Verb.PUT, first).with(Field.SIZE, dice.of(99, 100)).with(Field.BLANK));
      }
      case 3 -> {
        draft.add(program.on(Verb.DESTROY));
        draft.add(program.on(Verb.CREATE, program.other()));
        draft.add(program.on(Verb.RECOVER).with(Field.BY_ID));
        draft.add(program.on(Verb.RECOVER));
      }
      default -> {
        draft.add(program.block(Verb.CHANGE, first).with(Field.SIZE, 8));
        if (dice.oneIn(2)) {
          draft.add(program.on(Verb.FAIL_CONNECTION).with(Field.AT_EVENT, dice.below(16)));
          draft.add(program.on(Verb.COMMIT));
        } else {
          draft.add(program.on(Verb.FAIL_CONNECTION).with(Field.AT_EVENT, dice.below(3)));
        }
        draft.add(program.on(Verb.ROLLBACK));
        draft.add(program.on(dice.oneIn(2) ? Verb.RECONNECT : Verb.VERIFY));
        draft.add(program.block(Verb.LOOK, first));
      }
    }
    program.commit();
    draft.add(program.on(Verb.VERIFY));
  }

  /** Has two more clients recover the space while its holder writes a new block in place. */
  void race() {
    draft.add(program.block(Verb.PUT, 0).with(Field.SIZE, 30 * KIB));
    long event = dice.magnitude(40);
    for (String rival : List.of(program.other(), "d")) {
      draft.add(program.on(Verb.RECOVER, rival).with(Field.AT_EVENT, event));
    }
    draft.add(program.on(Verb.COMMIT));
    draft.add(program.on(Verb.RECOVER));
  }

  void rarity() {
    switch (dice.below(10)) {
      case 8, 9 -> {
        // Small blocks that fill the client's buffer several times over, when new and when changed.
        long count = dice.between(4, 8);
        for (Verb verb : List.of(Verb.PUT, Verb.CHANGE)) {
          draft.repeat(
              count,
              program
                  .on(verb)
                  .with(Field.TAG, 500)
                  .with(Field.SIZE, 50 * KIB)
                  .with(Field.VARY, Varied.TAG));
          program.commit();
        }
        draft.add(program.on(Verb.RECOVER));
      }
      case 0 -> {
        // A directory around the end of a page, by its entries or by the length of its tags.
        boolean byLength = dice.oneIn(2);
        Step.Builder put =
            program
                .on(Verb.PUT)
                .with(Field.TAG, 1000)
                .with(Field.SIZE, dice.of(0, 8))
                .with(Field.VARY, Varied.TAG);
        long count = (byLength ? 131 : 1024) - program.sizes.size() + dice.between(-1, 2);
        draft.repeat(count, byLength ? put.with(Field.LONG_TAG) : put);
        program.commit();
        draft.add(program.on(Verb.RECOVER));
        if (!byLength) {
          draft.repeat(
              count, program.on(Verb.DROP).with(Field.TAG, 1000).with(Field.VARY, Varied.TAG));
          program.commit();
        }
      }
      case 5 -> {
        // More transfers than a client keeps in flight.
        draft.add(program.block(Verb.PUT, TAGS + 1).with(Field.SIZE, 400));
        program.commit();
        draft.repeat(
            20,
            program
                .block(Verb.CHANGE, TAGS + 1)
                .with(Field.SIZE, 8)
                .with(Field.VARY, Varied.OFFSET)
                .with(Field.BY, 16));
        draft.add(program.on(dice.oneIn(3) ? Verb.COMMIT : Verb.ROLLBACK));
        draft.add(program.on(Verb.VERIFY));
      }
      case 1, 2 -> {
        draft.add(program.on(Verb.DESTROY));
        draft.add(draft.maybe(2, program.on(Verb.RECOVER), Field.BY_ID));
        program.create();
      }
      case 3 -> draft.add(program.on(Verb.RECONNECT));
      case 4 -> {
        for (long tag = 0; tag < TAGS; tag++) {
          if (program.sizes.remove(tag) != null) {
            draft.add(program.block(Verb.DROP, tag));
          }
        }
        program.commit();
      }
      default -> {
        for (int i = 0; i < 4; i++) {
          draft.add(
              program
                  .on(Verb.GARBLE, program.other())
                  .with(Field.INDEX, dice.below(Garbler.mistakes())));
        }
      }
    }
  }
}
