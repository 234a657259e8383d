package dev.twinwire.scenarios.store;

import static dev.twinwire.scenarios.threaded.Stage.MILLISECOND;
import static dev.twinwire.scenarios.threaded.Stage.SECOND;

import dev.twinwire.scenarios.exec.Target;
import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.script.Dialect;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Header;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.Setting;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Varied;
import dev.twinwire.scenarios.script.Verb;
import dev.twinwire.scenarios.threaded.Draft;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Makes a {@code remote-memory} script from a seed. */
public final class StoreScripts {
  private static final String SERVER = "a";
  private static final List<String> CLIENTS = List.of("b", "c");
  private static final long KIB = 1024;
  private static final long MIB = KIB * KIB;
  private static final int TAGS = 6;

  private final Draft draft;
  private final Dice dice;
  private final boolean faults;
  private final boolean large;
  private final boolean longTags;

  /** The sizes that the blocks would have if nothing failed, so that most steps apply. */
  private Map<Long, Long> sizes = new TreeMap<>();

  private Map<Long, Long> committed = new TreeMap<>();
  private String client = CLIENTS.getFirst();
  private long capacity;

  private StoreScripts(long seed, Target target) {
    draft = new Draft(seed, target);
    dice = draft.dice;
    faults = dice.oneIn(2);
    large = draft.device != Header.Profile.TINY && dice.oneIn(3);
    longTags = dice.oneIn(6);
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
      case 0, 1, 2 -> rarity();
      case 3 -> race();
      case 4, 5, 6, 7 -> episode();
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
        case 6 -> rarity();
        default -> transaction();
      }
    }
    return draft.script(Dialect.REMOTE_MEMORY, List.of(SERVER, "b", "c", "d"));
  }

  private Step.Builder on(Verb verb) {
    return on(verb, client);
  }

  private static Step.Builder on(Verb verb, String node) {
    return Step.of(verb).with(Field.NODE, node);
  }

  private Step.Builder block(Verb verb, long tag) {
    Step.Builder step = on(verb).with(Field.TAG, tag);
    return longTags && tag % 2 == 0 ? step.with(Field.LONG_TAG) : step;
  }

  private String other() {
    return CLIENTS.get(1 - CLIENTS.indexOf(client));
  }

  private void start() {
    draft.add(on(Verb.SERVE, SERVER).with(Field.SIZE, capacity));
    create();
  }

  private void create() {
    draft.add(on(Verb.CREATE));
    sizes = new TreeMap<>();
    committed = new TreeMap<>();
  }

  /** Gives the server room for exactly one block, or a byte less. */
  private void tightFit() {
    long size = 64 * KIB;
    capacity = Server.SPACE_BYTES + Server.charge("1") + size - dice.below(2);
    start();
    draft.add(block(Verb.PUT, 1).with(Field.SIZE, size).with(Field.BLANK));
    sizes.put(1L, size);
    commit();
    draft.add(on(Verb.CREATE, other()).with(Field.SPACE, 2));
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
    for (int i = 1 + dice.below(5); i > 0; i--) {
      long tag = dice.below(TAGS);
      if (dice.oneIn(12) || !sizes.containsKey(tag)) {
        put(tag);
      } else if (dice.oneIn(3)) {
        draft.add(block(Verb.DROP, dice.oneIn(8) ? dice.below(TAGS) : tag));
        sizes.remove(tag);
        if (dice.oneIn(2)) {
          put(tag);
        }
      } else {
        change(tag, Objects.requireNonNull(sizes.get(tag)));
      }
    }
    if (dice.oneIn(4)) {
      look();
    }
    boolean struck = faults && dice.oneIn(3);
    if (struck) {
      plan();
    }
    if (dice.oneIn(5)) {
      draft.add(on(Verb.ROLLBACK));
      sizes = new TreeMap<>(committed);
    } else {
      commit();
    }
    if (struck) {
      carryOn();
    } else if (dice.oneIn(4)) {
      look();
    }
  }

  private void commit() {
    draft.add(on(Verb.COMMIT));
    committed = new TreeMap<>(sizes);
  }

  private void put(long tag) {
    long size = size();
    Step.Builder put = draft.maybe(4, block(Verb.PUT, tag).with(Field.SIZE, size), Field.ROOT);
    if (dice.oneIn(4)) {
      draft.maybe(5, put.with(Field.STREAMED), Field.THROWS);
    } else {
      draft.maybe(4, put, Field.BLANK);
    }
    draft.add(put);
    sizes.putIfAbsent(tag, size);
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
            block(Verb.CHANGE, tag).with(Field.SIZE, length).with(Field.OFFSET, offset),
            Field.ROOT));
    if (dice.oneIn(2)) {
      long near =
          Math.clamp(
              dice.of(offset + length, offset + length, offset - 4, offset + 2)
                  + dice.between(-1, 1),
              0,
              size);
      draft.add(
          block(Verb.CHANGE, tag)
              .with(Field.SIZE, Math.min(size - near, dice.of(1, 4, 4, 50)))
              .with(Field.OFFSET, near));
    }
  }

  private void look() {
    long tag = dice.below(TAGS);
    long size = sizes.getOrDefault(tag, 8L);
    if (dice.oneIn(3)) {
      draft.add(on(Verb.VERIFY));
      return;
    }
    long offset = dice.magnitude(size);
    Step.Builder look =
        draft.maybe(2, block(Verb.LOOK, tag).with(Field.OFFSET, offset), Field.CONFINED);
    draft.add(dice.oneIn(2) ? look : look.with(Field.LENGTH, dice.between(0, size - offset + 1)));
  }

  private void recover() {
    String last = client;
    if (dice.oneIn(4)) {
      draft.add(on(Verb.LEAVE));
      draft.add(Step.of(Verb.SETTLE));
    }
    client = dice.of(CLIENTS);
    Step.Builder recover =
        draft.maybe(4, draft.maybe(2, on(Verb.RECOVER), Field.LAZY), Field.BY_ID);
    if (faults && dice.oneIn(6)) {
      plan();
      draft.add(recover);
      carryOn();
    } else if (dice.oneIn(5)) {
      draft.add(on(Verb.RECOVER).with(Field.IF_IDLE));
    }
    draft.add(recover);
    sizes = new TreeMap<>(committed);
    look();
    if (!last.equals(client) && dice.oneIn(2)) {
      draft.add(Step.of(Verb.RUN).with(Field.TIME, dice.of(0, 200 * MILLISECOND)));
      draft.add(
          on(
              dice.of(List.of(Verb.COMMIT, Verb.COMMIT, Verb.RECONNECT, Verb.VERIFY, Verb.DESTROY)),
              last));
    }
  }

  /** Tells a short story that random steps would seldom tell, with blocks of its own. */
  private void episode() {
    long first = TAGS + 3;
    long second = TAGS + 5;
    int choice = dice.below(6);
    draft.add(
        block(Verb.PUT, first).with(Field.SIZE, choice == 0 ? 33 * KIB : 100).with(Field.ROOT));
    draft.add(block(Verb.PUT, second).with(Field.SIZE, 100));
    commit();
    switch (choice) {
      case 0 ->
          draft.add(
              block(Verb.CHANGE, first)
                  .with(Field.SIZE, Edit.WINDOW_BYTES - 26 + dice.of(0, 0, 1)));
      case 1, 2 -> {
        // The hole that a block leaves is zeroed, and fits the next one to the byte, or nearly.
        draft.add(block(Verb.DROP, first));
        draft.add(block(Verb.CHANGE, second).with(Field.SIZE, 1).with(Field.ROOT));
        commit();
        draft.add(block(Verb.PUT, first).with(Field.SIZE, dice.of(99, 100)).with(Field.BLANK));
      }
      case 3 -> {
        draft.add(on(Verb.DESTROY));
        draft.add(on(Verb.CREATE, other()));
        draft.add(on(Verb.RECOVER).with(Field.BY_ID));
        draft.add(on(Verb.RECOVER));
      }
      default -> {
        draft.add(block(Verb.CHANGE, first).with(Field.SIZE, 8));
        if (dice.oneIn(2)) {
          draft.add(on(Verb.FAIL_CONNECTION).with(Field.AT_EVENT, dice.below(16)));
          draft.add(on(Verb.COMMIT));
        } else {
          draft.add(on(Verb.FAIL_CONNECTION).with(Field.AT_EVENT, dice.below(3)));
        }
        draft.add(on(Verb.ROLLBACK));
        draft.add(on(dice.oneIn(2) ? Verb.RECONNECT : Verb.VERIFY));
        draft.add(block(Verb.LOOK, first));
      }
    }
    commit();
    draft.add(on(Verb.VERIFY));
  }

  /** Has two more clients recover the space while its holder writes a new block in place. */
  private void race() {
    draft.add(block(Verb.PUT, 0).with(Field.SIZE, 30 * KIB));
    long event = dice.magnitude(40);
    for (String rival : List.of(other(), "d")) {
      draft.add(on(Verb.RECOVER, rival).with(Field.AT_EVENT, event));
    }
    draft.add(on(Verb.COMMIT));
    draft.add(on(Verb.RECOVER));
  }

  /** Has the other client use the same server meanwhile. */
  private void aside() {
    String main = client;
    client = other();
    switch (dice.below(5)) {
      case 0 -> draft.add(on(Verb.LIST).with(Field.SPACE, dice.of(1, 1, 2)));
      case 1, 2 -> draft.add(on(Verb.GARBLE).with(Field.INDEX, dice.below(Garbler.mistakes())));
      default -> {
        draft.add(
            on(dice.oneIn(4) ? Verb.RECOVER : Verb.CREATE).with(Field.SPACE, dice.of(1, 2, 2, 2)));
        draft.add(block(Verb.PUT, TAGS).with(Field.SIZE, size()));
        draft.add(on(Verb.COMMIT));
        draft.add(Step.of(Verb.SETTLE));
      }
    }
    client = main;
  }

  private void rarity() {
    switch (dice.below(10)) {
      case 8, 9 -> {
        // Small blocks that fill the client's buffer several times over, when new and when changed.
        long count = dice.between(4, 8);
        for (Verb verb : List.of(Verb.PUT, Verb.CHANGE)) {
          draft.repeat(
              count,
              on(verb)
                  .with(Field.TAG, 500)
                  .with(Field.SIZE, 50 * KIB)
                  .with(Field.VARY, Varied.TAG));
          commit();
        }
        draft.add(on(Verb.RECOVER));
      }
      case 0 -> {
        // A directory around the end of a page, by its entries or by the length of its tags.
        boolean byLength = dice.oneIn(2);
        Step.Builder put =
            on(Verb.PUT)
                .with(Field.TAG, 1000)
                .with(Field.SIZE, dice.of(0, 8))
                .with(Field.VARY, Varied.TAG);
        long count = (byLength ? 131 : 1024) - sizes.size() + dice.between(-1, 2);
        draft.repeat(count, byLength ? put.with(Field.LONG_TAG) : put);
        commit();
        draft.add(on(Verb.RECOVER));
        if (!byLength) {
          draft.repeat(count, on(Verb.DROP).with(Field.TAG, 1000).with(Field.VARY, Varied.TAG));
          commit();
        }
      }
      case 5 -> {
        // More transfers than a client keeps in flight.
        draft.add(block(Verb.PUT, TAGS + 1).with(Field.SIZE, 400));
        commit();
        draft.repeat(
            20,
            block(Verb.CHANGE, TAGS + 1)
                .with(Field.SIZE, 8)
                .with(Field.VARY, Varied.OFFSET)
                .with(Field.BY, 16));
        draft.add(on(dice.oneIn(3) ? Verb.COMMIT : Verb.ROLLBACK));
        draft.add(on(Verb.VERIFY));
      }
      case 1, 2 -> {
        draft.add(on(Verb.DESTROY));
        draft.add(draft.maybe(2, on(Verb.RECOVER), Field.BY_ID));
        create();
      }
      case 3 -> draft.add(on(Verb.RECONNECT));
      case 4 -> {
        for (long tag = 0; tag < TAGS; tag++) {
          if (sizes.remove(tag) != null) {
            draft.add(block(Verb.DROP, tag));
          }
        }
        commit();
      }
      default -> {
        for (int i = 0; i < 4; i++) {
          draft.add(on(Verb.GARBLE, other()).with(Field.INDEX, dice.below(Garbler.mistakes())));
        }
      }
    }
  }

  private Step.Builder anyFault() {
    return switch (dice.below(14)) {
      case 10, 11 -> on(Verb.PAUSE, SERVER).with(Field.TIME, dice.of(1, 4, 4, 20) * SECOND);
      case 0, 1 -> on(Verb.KILL);
      case 2 -> on(Verb.POWER_OFF);
      case 3, 4, 5 -> on(Verb.FAIL_CONNECTION);
      case 6 -> on(Verb.FAIL_CONNECTION, SERVER);
      case 7 -> on(Verb.PARTITION).with(Field.PEER, SERVER);
      case 8, 9 -> on(Verb.INTERRUPT);
      default -> draft.maybe(2, on(Verb.RECOVER, other()), Field.LAZY);
    };
  }

  /** Has something strike in the midst of the next step. */
  private void plan() {
    Step.Builder fault = anyFault().with(Field.AT_EVENT, dice.between(0, dice.of(12, 40, 120)));
    draft.add(fault);
    if (fault.verb() == Verb.RECOVER && dice.oneIn(2)) {
      draft.add(
          on(Verb.RECOVER, "d")
              .with(Field.AT_EVENT, fault.build().amount(Field.AT_EVENT) + dice.below(4)));
    }
  }

  private void fault() {
    if (dice.oneIn(3)) {
      Step.Builder end =
          on(dice.of(List.of(Verb.SHUTDOWN, Verb.SHUTDOWN, Verb.KILL, Verb.POWER_OFF)), SERVER);
      draft.add(end.with(Field.AT_EVENT, dice.below(30)));
      draft.add(on(Verb.COMMIT));
      draft.add(on(Verb.SERVE, SERVER).with(Field.SIZE, capacity));
      if (dice.oneIn(2)) {
        draft.add(on(Verb.CREATE, other()));
      }
      draft.add(dice.oneIn(2) ? on(Verb.RECONNECT) : draft.maybe(2, on(Verb.RECOVER), Field.BY_ID));
      create();
      draft.add(on(Verb.RECOVER));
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
    draft.add(on(Verb.RESTART));
    if (dice.oneIn(4)) {
      draft.add(on(Verb.ROLLBACK));
    }
    draft.add(on(dice.oneIn(4) ? Verb.COMMIT : Verb.RECONNECT));
    draft.add(on(dice.oneIn(2) ? Verb.COMMIT : Verb.VERIFY));
    if (!dice.oneIn(3)) {
      draft.add(draft.maybe(2, on(Verb.RECOVER), Field.LAZY));
    }
  }
}
