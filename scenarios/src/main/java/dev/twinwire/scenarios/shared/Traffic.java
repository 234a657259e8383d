package dev.twinwire.scenarios.shared;

import static dev.twinwire.scenarios.threaded.Stage.MILLISECOND;
import static dev.twinwire.scenarios.threaded.Stage.SECOND;

import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.script.Dialect;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Handler;
import dev.twinwire.scenarios.script.MemoryKind;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import dev.twinwire.scenarios.threaded.Draft;
import java.util.ArrayList;
import java.util.List;

/** Generates the requests of a {@code shared} script, and says which thread makes each and how. */
final class Traffic {
  /** No script has a higher {@code eagerBytes}, so a longer send waits for its receive. */
  static final int EAGER_BYTES = 600;

  static final int UNSENT_TAG = 99;

  private static final int THREADS = 3;
  private static final List<MemoryKind> KINDS =
      List.of(
          MemoryKind.POOL,
          MemoryKind.POOL,
          MemoryKind.POOL,
          MemoryKind.POOL_ARENA,
          MemoryKind.HEAP,
          MemoryKind.HEAP,
          MemoryKind.ARENA,
          MemoryKind.AUTOMATIC,
          MemoryKind.READ_ONLY);

  private final Draft draft;
  private final Dice dice;
  private final List<String> nodes;
  private final List<MemoryKind> kinds;
  private final int blockingOdds;

  /** Some scripts use only the forms that take a list, so that no other makes up for them. */
  private final int listOdds;

  private final boolean slow;
  private final List<String> futures = new ArrayList<>();
  private final List<String> withMemory = new ArrayList<>();
  private final List<String> kept = new ArrayList<>();
  private final List<Step> blocked = new ArrayList<>();

  Traffic(Draft draft, List<String> nodes) {
    this.draft = draft;
    this.dice = draft.dice;
    this.nodes = nodes;
    kinds = dice.oneIn(2) ? KINDS : KINDS.subList(0, 6);
    blockingOdds = (int) dice.of(2, 5, 12);
    listOdds = (int) dice.of(1, 5, 5, 50);
    slow = dice.oneIn(4);
  }

  String peerOf(String node) {
    return dice.of(nodes.stream().filter(other -> !other.equals(node)).toList());
  }

  Step.Builder between(Verb verb, String near, String far) {
    return Step.of(verb).with(Field.NODE, near).with(Field.PEER, far);
  }

  /** Adds a request in a form that the dice pick, and returns its name. */
  String request(Step.Builder step) {
    Verb verb = step.verb();
    boolean blocks = verb != Verb.ANSWER && dice.oneIn(blockingOdds);
    if (Dialect.SHARED.options(verb).contains(Field.MEMORY) && !step.has(Field.MEMORY)) {
      memory(step, blocks);
    }
    if (!List.of(Verb.ANSWER, Verb.REVOKE, Verb.ABORT).contains(verb) && dice.oneIn(6)) {
      step.with(Field.TIMEOUT, time());
    }
    if (blocks) {
      step.with(Field.BLOCKING);
    } else if (slow && dice.oneIn(6)) {
      step.with(Field.SLOW, dice.of(MILLISECOND / 50, 2 * MILLISECOND, 8 * MILLISECOND));
    } else {
      draft.maybe(24, step, Field.THROWS);
    }
    place(step, blocks);
    String name = draft.name(step);
    if (!blocks) {
      futures.add(name);
    } else if (step.has(Field.NODE)) {
      blocked.add(step.build());
    }
    if (step.has(Field.MEMORY)) {
      withMemory.add(name);
    }
    return name;
  }

  void action(Step.Builder step) {
    draft.add(place(step, false));
  }

  private Step.Builder place(Step.Builder step, boolean waits) {
    if (!futures.isEmpty() && dice.oneIn(waits ? 16 : 7)) {
      return step.with(Field.WHEN, dice.recent(futures));
    }
    return waits || dice.oneIn(5) ? step.with(Field.THREAD, 1 + dice.below(THREADS)) : step;
  }

  private void memory(Step.Builder step, boolean blocks) {
    if (dice.oneIn(blocks ? 3 : 40)) {
      step.with(Field.CONFINED);
    } else {
      step.with(Field.MEMORY, dice.of(kinds));
    }
    if (Dialect.SHARED.options(step.verb()).contains(Field.PARTS) && dice.oneIn(listOdds)) {
      step.with(Field.PARTS, dice.between(listOdds == 1 ? 2 : 1, 3));
    }
  }

  private long time() {
    return dice.of(
        0, MILLISECOND / 100, MILLISECOND, 20 * MILLISECOND, 100 * MILLISECOND, 700 * MILLISECOND);
  }

  private long size() {
    return dice.oneIn(2)
        ? dice.of(0, 1, 8, 64, 100)
        : dice.between(EAGER_BYTES + 1, dice.oneIn(8) ? 20_000 : 2500);
  }

  private Step.Builder send(String near, String far, long size, long tag) {
    return between(Verb.SEND, near, far).with(Field.SIZE, size).with(Field.TAG, tag);
  }

  private Step.Builder match(Verb verb, String near, String far, long tag) {
    Step.Builder step =
        Step.of(verb)
            .with(Field.NODE, near)
            .with(Field.SOURCE, dice.oneIn(3) ? Script.ANY : far)
            .with(Field.TAG, tag);
    return dice.oneIn(4) ? step.with(Field.MASK, dice.of(0, 1)) : step;
  }

  private Step.Builder receive(String near, String far, long size, long tag) {
    return dice.oneIn(8)
        ? match(Verb.DISCARD, near, far, tag)
        : match(Verb.RECEIVE, near, far, tag)
            .with(Field.SIZE, dice.oneIn(8) ? size / 2 : size + dice.of(0, 0, 9));
  }

  /** Adds a send that succeeds at once. */
  void small(String near, String far) {
    Step.Builder send = send(near, far, 8, dice.below(3)).with(Field.MEMORY, MemoryKind.HEAP);
    draft.add(listOdds == 1 ? send.with(Field.PARTS, 2) : send);
  }

  /** Adds a request that nothing ends by itself. */
  String unmatched(String node) {
    String name =
        draft.name(
            Step.of(Verb.DISCARD)
                .with(Field.NODE, node)
                .with(Field.SOURCE, Script.ANY)
                .with(Field.TAG, UNSENT_TAG));
    futures.add(name);
    return name;
  }

  void exchange() {
    String node = dice.of(nodes);
    String peer = peerOf(node);
    long size = size();
    long tag = dice.below(3);
    List<Step.Builder> pair = List.of(send(node, peer, size, tag), receive(peer, node, size, tag));
    (dice.oneIn(2) ? pair : pair.reversed()).forEach(this::request);
  }

  void message() {
    String node = dice.of(nodes);
    String peer = peerOf(node);
    switch (dice.below(5)) {
      case 0, 1 -> request(send(node, peer, size(), dice.below(3)));
      case 2, 3 -> request(receive(node, peer, size(), dice.below(3)));
      default -> request(between(Verb.FLUSH, node, peer));
    }
  }

  /** Fills an endpoint with sends that wait for their receives, and meddles with those behind. */
  void congest(long width) {
    String node = dice.of(nodes);
    String peer = peerOf(node);
    int count = (int) Math.min(width, 3) + 1 + dice.below(3);
    for (int i = 0; i < count; i++) {
      request(send(node, peer, EAGER_BYTES + 100, 4));
    }
    for (int i = dice.below(4); i > 0; i--) {
      if (dice.oneIn(2)) {
        draft.add(Step.of(Verb.SETTLE));
      }
      meddle();
    }
    if (dice.oneIn(5)) {
      request(
          between(dice.of(List.of(Verb.CLOSE, Verb.CLOSE, Verb.ABORT, Verb.FLUSH)), node, peer));
      meddle();
    }
    // A buffer that was freed too early would be taken again, and changed.
    request(send(node, peer, EAGER_BYTES + 100, 4).with(Field.MEMORY, MemoryKind.POOL));
    for (int i = dice.oneIn(4) ? count : 0; i <= count; i++) {
      request(receive(peer, node, EAGER_BYTES + 100, 4));
    }
  }

  void claim() {
    String node = dice.of(nodes);
    String peer = peerOf(node);
    long size = size();
    long tag = dice.below(3);
    request(send(peer, node, size, tag));
    boolean waits = dice.oneIn(2);
    String claim = waits ? request(match(Verb.CLAIM, node, peer, tag)) : "";
    draft.add(Step.of(Verb.SETTLE));
    if (dice.oneIn(2)) {
      action(match(Verb.PEEK, node, peer, tag));
    }
    claim = waits ? claim : draft.name(place(match(Verb.TRY_CLAIM, node, peer, tag), false));
    for (long uses = dice.of(0, 1, 1, 1, 1, 2); uses > 0; uses--) {
      Step.Builder use =
          dice.oneIn(3)
              ? Step.of(Verb.DISCARD_CLAIM)
              : Step.of(Verb.RECEIVE_CLAIM).with(Field.SIZE, dice.oneIn(5) ? size / 2 : size);
      request(use.with(Field.CLAIM, claim));
      if (uses > 1) {
        draft.add(Step.of(Verb.SETTLE));
      }
    }
  }

  void call() {
    if (!kept.isEmpty() && dice.oneIn(3)) {
      answer(dice.oneIn(5) ? kept.getLast() : kept.removeFirst());
      return;
    }
    String node = dice.of(nodes);
    long reply = size();
    Step.Builder call =
        between(Verb.CALL, node, peerOf(node)).with(Field.SIZE, size()).with(Field.REPLY, reply);
    Handler handler =
        dice.oneIn(3)
            ? Handler.REPLY
            : dice.oneIn(3) ? Handler.LATER : dice.of(List.of(Handler.values()));
    boolean blocks = dice.oneIn(3);
    if (dice.oneIn(12)) {
      handler = Handler.THROW;
    }
    if (blocks && dice.oneIn(8)) {
      call.with(Field.NO_ANSWER);
    } else if (handler != Handler.REPLY) {
      call.with(Field.HANDLER, handler);
    }
    draft.maybe(blocks ? 1 : 2, call, blocks ? Field.BLOCKING_HANDLER : Field.LENT);
    if (blocks ? dice.oneIn(3) : slow && dice.oneIn(4)) {
      call.with(
          Field.SLOW_HANDLER, blocks ? dice.of(1, 20, 300, 2000) * MILLISECOND : 2 * MILLISECOND);
    }
    if (handler == Handler.FAIL && dice.oneIn(2)) {
      call.with(Field.CODE, dice.between(-3, 9));
    }
    if (dice.oneIn(3)) {
      call.with(Field.INTO, dice.oneIn(4) ? reply / 2 : reply + dice.of(0, 5));
    }
    String name = request(draft.maybe(5, call, Field.ECHO));
    if (handler.keepsCall()) {
      kept.add(name);
      if (dice.oneIn(2)) {
        draft.add(Step.of(Verb.SETTLE));
        meddle();
      }
    }
  }

  private void answer(String call) {
    draft.add(Step.of(Verb.SETTLE));
    switch (dice.below(5)) {
      case 0 -> action(Step.of(Verb.FAIL).with(Field.CALL, call).with(Field.CODE, dice.below(3)));
      case 1 -> draft.add(Step.of(Verb.ANSWER).with(Field.CALL, call).with(Field.ECHO));
      default -> request(Step.of(Verb.ANSWER).with(Field.CALL, call));
    }
  }

  void oneSided() {
    String owner = dice.of(nodes);
    String node = peerOf(owner);
    long size = dice.of(64, 256, 3000);
    Step.Builder expose = Step.of(Verb.EXPOSE).with(Field.NODE, owner).with(Field.SIZE, size);
    draft.maybe(
        10, draft.maybe(10, draft.maybe(2, expose, Field.ATOMIC), Field.NO_READ), Field.NO_WRITE);
    memory(expose, false);
    boolean bound = dice.oneIn(4);
    String exposure = draft.name(bound ? expose.with(Field.TO, node) : expose);
    for (int i = 1 + dice.below(4); i > 0; i--) {
      if (bound || dice.oneIn(2)) {
        draft.add(Step.of(Verb.SETTLE));
      }
      Verb verb =
          dice.of(
              expose.has(Field.ATOMIC)
                  ? List.of(Verb.WRITE, Verb.READ, Verb.ADD, Verb.SWAP, Verb.SWAP)
                  : List.of(Verb.WRITE, Verb.READ));
      long offset = 8L * dice.below(4);
      Step.Builder access =
          between(verb, node, owner).with(Field.EXPOSURE, exposure).with(Field.OFFSET, offset);
      if (verb == Verb.WRITE || verb == Verb.READ) {
        access.with(
            Field.SIZE,
            dice.oneIn(4) ? size - offset + dice.below(2) : dice.between(0, size - offset));
      } else {
        access.with(Field.VALUE, dice.between(1, 3));
      }
      request(access);
    }
    if (dice.oneIn(2)) {
      draft.add(Step.of(Verb.SETTLE));
      request(Step.of(Verb.REVOKE).with(Field.EXPOSURE, exposure));
    }
  }

  /** Cancels, times, awaits or interrupts a request, or frees its memory. */
  void meddle() {
    int choice = dice.below(12);
    if (choice < 2 && !blocked.isEmpty()) {
      Step victim = dice.recent(blocked);
      draft.add(
          Step.of(Verb.INTERRUPT)
              .with(Field.NODE, victim.word(Field.NODE))
              .with(Field.THREAD, victim.amount(Field.THREAD)));
    } else if (choice < 5 && !withMemory.isEmpty()) {
      action(Step.of(Verb.FREE).with(Field.BLOCK, dice.recent(withMemory)));
    } else if (futures.isEmpty()) {
      message();
    } else if (choice < 8) {
      action(
          draft
              .maybe(8, Step.of(Verb.CANCEL), Field.STAGE)
              .with(Field.REQUEST, dice.recent(futures)));
    } else if (choice < 11) {
      Step.Builder deadline =
          draft.maybe(3, draft.maybe(3, Step.of(Verb.DEADLINE), Field.STAGE), Field.OR_VALUE);
      action(
          deadline
              .with(Field.REQUEST, dice.recent(futures))
              .with(Field.TIME, deadline.has(Field.STAGE) && dice.oneIn(2) ? 3 * SECOND : time()));
    } else {
      Step.Builder join = Step.of(Verb.JOIN).with(Field.REQUEST, dice.recent(futures));
      draft.add(place(dice.oneIn(2) ? join.with(Field.TIMEOUT, time()) : join, true));
      Step joined = join.build();
      if (joined.has(Field.THREAD) && joined.has(Field.TIMEOUT) && dice.oneIn(2)) {
        draft.add(
            Step.of(Verb.JOIN)
                .with(Field.REQUEST, joined.word(Field.REQUEST))
                .with(Field.THREAD, THREADS + 1));
      }
    }
  }
}
