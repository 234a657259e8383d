package dev.twinwire.scenarios.store;

import static dev.twinwire.scenarios.store.Program.CLIENTS;
import static dev.twinwire.scenarios.store.Program.TAGS;
import static dev.twinwire.scenarios.threaded.Stage.MILLISECOND;
import static dev.twinwire.scenarios.threaded.Stage.SECOND;

import dev.twinwire.core.settings.Setting;
import dev.twinwire.scenarios.exec.Target;
import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.script.Dialect;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Header;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import dev.twinwire.scenarios.threaded.Draft;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;

/** Makes a {@code remote-memory} script from a seed. */
public final class StoreScripts {
  private static final String SERVER = "a";
  private static final long KIB = 1024;
  private static final long MIB = KIB * KIB;

  private final Draft draft;
  private final Dice dice;
  private final Program program;
  private final Stories stories;
  private final boolean faults;
  private final boolean large;

  private long capacity;

  private StoreScripts(long seed, Target target) {
    draft = new Draft(seed, target);
    dice = draft.dice;
    faults = dice.oneIn(2);
    large = draft.device != Header.Profile.TINY && dice.oneIn(3);
    program = new Program(draft, dice.oneIn(6));
    stories = new Stories(draft, program);
  }

  public static Script generate(long seed, Target target) {
    return new StoreScripts(seed, target).generate();
  }

  private Script generate() {
    draft.set(Setting.PACKET_BYTES, KIB, 4 * KIB);
    draft.set(Setting.PACKET_WINDOW, 4);
    draft.set(Setting.SHARED_RECEIVE_BUFFERS, 8);
    draft.set(Setting.ISOLATION, 1);
    draft.set(Setting.PEER_TIMEOUT, SECOND);
    draft.set(Setting.CONNECT_TIMEOUT, SECOND);
    draft.set(Setting.CANCEL_GRACE, SECOND / 2);
    if (!draft.device.hasLargePages() && dice.oneIn(8)) {
      draft.set(Setting.PIN_LIMIT_BYTES, 256 * KIB, 512 * KIB);
    }
    if (dice.oneIn(12)) {
      tightFit();
    } else {
      capacity = dice.of(200 * KIB, large ? 2 * MIB : 40 * KIB, 16 * MIB, 16 * MIB, 16 * MIB);
      start();
    }
    switch (dice.below(10)) {
      case 0, 1, 2 -> stories.rarity();
      case 3 -> stories.race();
      case 4, 5, 6, 7 -> stories.episode();
      default -> {}
    }
    for (int length = (int) dice.between(8, 36); draft.size() < length; ) {
      switch (dice.below(16)) {
        case 0, 1, 2 -> recover();
        case 3 -> aside();
        case 4, 5 -> {
          if (faults) {
            fault();
          }
        }
        case 6 -> stories.rarity();
        default -> transaction();
      }
    }
    return draft.script(Dialect.REMOTE_MEMORY, List.of(SERVER, "b", "c", "d"));
  }

  private void start() {
    draft.add(program.on(Verb.SERVE, SERVER).with(Field.SIZE, capacity));
    program.create();
  }

  /** Gives the server room for exactly one block, or a byte less. */
  private void tightFit() {
    long size = 64 * KIB;
    capacity = Server.SPACE_BYTES + Server.charge("1") + size - dice.below(2);
    start();
    draft.add(program.block(Verb.PUT, 1).with(Field.SIZE, size).with(Field.BLANK));
    program.sizes.put(1L, size);
    program.commit();
    draft.add(program.on(Verb.CREATE, program.other()).with(Field.SPACE, 2));
  }

  private long size() {
    if (large && dice.oneIn(3)) {
      return dice.oneIn(6)
          ? dice.of(MIB, MIB, 2 * MIB) + dice.between(-1, 1)
          : dice.of(50 * KIB, 64 * KIB, 64 * KIB, 128 * KIB, 130 * KIB) + dice.between(-1, 1);
    }
    return dice.oneIn(6) ? dice.of(0, 1, 4 * KIB, 16 * KIB, 40 * KIB) : dice.magnitude(9000);
  }

  private void transaction() {
    // Half of them keep coming back to a block that is stored.
    boolean focused = !program.committed.isEmpty() && dice.oneIn(2);
    long focus = focused ? dice.of(List.copyOf(program.committed.keySet())) : 0;
    for (int i = 1 + dice.below(5); i > 0; i--) {
      long tag = focused && !dice.oneIn(4) ? focus : dice.below(TAGS);
      if (dice.oneIn(12) || !program.sizes.containsKey(tag)) {
        put(tag);
      } else if (dice.oneIn(3)) {
        draft.add(program.block(Verb.DROP, dice.oneIn(8) ? dice.below(TAGS) : tag));
        program.sizes.remove(tag);
        if (dice.oneIn(2)) {
          put(tag);
        }
      } else {
        change(tag, Objects.requireNonNull(program.sizes.get(tag)));
      }
    }
    if (dice.oneIn(4)) {
      look();
    }
    boolean struck = faults && dice.oneIn(3);
    if (struck) {
      plan();
    }
    if (dice.oneIn(focused ? 3 : 5)) {
      draft.add(program.on(Verb.ROLLBACK));
      program.sizes = new TreeMap<>(program.committed);
    } else {
      program.commit();
    }
    if (struck) {
      carryOn();
    } else if (dice.oneIn(4)) {
      look();
    }
  }

  private void put(long tag) {
    long size = size();
    Step.Builder put =
        draft.maybe(4, program.block(Verb.PUT, tag).with(Field.SIZE, size), Field.ROOT);
    if (dice.oneIn(4)) {
      draft.maybe(5, put.with(Field.STREAMED), Field.THROWS);
    } else {
      draft.maybe(4, put, Field.BLANK);
    }
    draft.add(put);
    program.sizes.putIfAbsent(tag, size);
  }

  /** Ranges often touch or overlap, and a log is often as long as the window. */
  private void change(long tag, long size) {
    long offset = dice.oneIn(2) ? 0 : dice.magnitude(size);
    long window = Edit.WINDOW_BYTES - 26 + dice.between(-1, 1);
    long length =
        size - offset >= window && dice.oneIn(2)
            ? window
            : dice.oneIn(3)
                ? size - offset + (dice.oneIn(6) ? 1 : 0)
                : dice.magnitude(size - offset);
    draft.add(
        draft.maybe(
            6,
            program.block(Verb.CHANGE, tag).with(Field.SIZE, length).with(Field.OFFSET, offset),
            Field.ROOT));
    if (dice.oneIn(2)) {
      long near =
          Math.clamp(
              dice.of(offset + length, offset + length, offset - 4, offset + 2)
                  + dice.between(-1, 1),
              0,
              size);
      draft.add(
          program
              .block(Verb.CHANGE, tag)
              .with(Field.SIZE, Math.min(size - near, dice.of(1, 4, 4, 50)))
              .with(Field.OFFSET, near));
    }
  }

  private void look() {
    long tag = dice.below(TAGS);
    long size = program.sizes.getOrDefault(tag, 8L);
    if (dice.oneIn(3)) {
      draft.add(program.on(Verb.VERIFY));
      return;
    }
    long offset = dice.magnitude(size);
    Step.Builder look =
        draft.maybe(2, program.block(Verb.LOOK, tag).with(Field.OFFSET, offset), Field.CONFINED);
    draft.add(dice.oneIn(2) ? look : look.with(Field.LENGTH, dice.between(0, size - offset + 1)));
  }

  private void recover() {
    String last = program.client;
    if (dice.oneIn(4)) {
      draft.add(program.on(Verb.LEAVE));
      draft.add(Step.of(Verb.SETTLE));
    }
    program.client = dice.of(CLIENTS);
    Step.Builder recover =
        draft.maybe(4, draft.maybe(2, program.on(Verb.RECOVER), Field.LAZY), Field.BY_ID);
    if (faults && dice.oneIn(6)) {
      plan();
      draft.add(recover);
      carryOn();
    } else if (dice.oneIn(5)) {
      draft.add(program.on(Verb.RECOVER).with(Field.IF_IDLE));
    }
    draft.add(recover);
    program.sizes = new TreeMap<>(program.committed);
    look();
    if (!last.equals(program.client) && dice.oneIn(2)) {
      draft.add(Step.of(Verb.RUN).with(Field.TIME, dice.of(0, 200 * MILLISECOND)));
      draft.add(
          program.on(
              dice.of(List.of(Verb.COMMIT, Verb.COMMIT, Verb.RECONNECT, Verb.VERIFY, Verb.DESTROY)),
              last));
    }
  }

  /** Has the other client use the same server meanwhile. */
  private void aside() {
    String main = program.client;
    program.client = program.other();
    switch (dice.below(5)) {
      case 0 -> draft.add(program.on(Verb.LIST).with(Field.SPACE, dice.of(1, 1, 2)));
      case 1, 2 ->
          draft.add(program.on(Verb.GARBLE).with(Field.INDEX, dice.below(Garbler.mistakes())));
      default -> {
        draft.add(
            program
                .on(dice.oneIn(4) ? Verb.RECOVER : Verb.CREATE)
                .with(Field.SPACE, dice.of(1, 2, 2, 2)));
        draft.add(program.block(Verb.PUT, TAGS).with(Field.SIZE, size()));
        draft.add(program.on(Verb.COMMIT));
        draft.add(Step.of(Verb.SETTLE));
      }
    }
    program.client = main;
  }

  private Step.Builder anyFault() {
    return switch (dice.below(14)) {
      case 10, 11 -> program.on(Verb.PAUSE, SERVER).with(Field.TIME, dice.of(1, 4, 4, 20) * SECOND);
      case 0, 1 -> program.on(Verb.KILL);
      case 2 -> program.on(Verb.POWER_OFF);
      case 3, 4, 5 -> program.on(Verb.FAIL_CONNECTION);
      case 6 -> program.on(Verb.FAIL_CONNECTION, SERVER);
      case 7 -> program.on(Verb.PARTITION).with(Field.PEER, SERVER);
      case 8, 9 -> program.on(Verb.INTERRUPT);
      default -> draft.maybe(2, program.on(Verb.RECOVER, program.other()), Field.LAZY);
    };
  }

  /** Has something strike in the midst of the next step. */
  private void plan() {
    Step.Builder fault = anyFault().with(Field.AT_EVENT, dice.between(0, dice.of(12, 40, 120)));
    draft.add(fault);
    if (fault.verb() == Verb.RECOVER && dice.oneIn(2)) {
      draft.add(
          program
              .on(Verb.RECOVER, "d")
              .with(Field.AT_EVENT, fault.build().amount(Field.AT_EVENT) + dice.below(4)));
    }
  }

  private void fault() {
    if (dice.oneIn(3)) {
      Step.Builder end =
          program.on(
              dice.of(List.of(Verb.SHUTDOWN, Verb.SHUTDOWN, Verb.KILL, Verb.POWER_OFF)), SERVER);
      draft.add(end.with(Field.AT_EVENT, dice.below(30)));
      draft.add(program.on(Verb.COMMIT));
      draft.add(program.on(Verb.SERVE, SERVER).with(Field.SIZE, capacity));
      if (dice.oneIn(2)) {
        draft.add(program.on(Verb.CREATE, program.other()));
      }
      draft.add(
          dice.oneIn(2)
              ? program.on(Verb.RECONNECT)
              : draft.maybe(2, program.on(Verb.RECOVER), Field.BY_ID));
      program.create();
      draft.add(program.on(Verb.RECOVER));
    } else {
      draft.add(anyFault());
      draft.add(Step.of(Verb.RUN).with(Field.TIME, dice.of(0, 10, 200, 5000) * MILLISECOND));
      look();
      carryOn();
    }
  }

  /** Does what a program would after a failure, whichever it was. */
  private void carryOn() {
    draft.add(Step.of(Verb.HEAL));
    draft.add(program.on(Verb.RESTART));
    if (dice.oneIn(4)) {
      draft.add(program.on(Verb.ROLLBACK));
    }
    draft.add(program.on(dice.oneIn(4) ? Verb.COMMIT : Verb.RECONNECT));
    draft.add(program.on(dice.oneIn(2) ? Verb.COMMIT : Verb.VERIFY));
    if (!dice.oneIn(3)) {
      draft.add(draft.maybe(2, program.on(Verb.RECOVER), Field.LAZY));
    }
  }
}
