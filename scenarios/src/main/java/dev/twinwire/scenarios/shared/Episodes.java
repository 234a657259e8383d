package dev.twinwire.scenarios.shared;

import static dev.twinwire.scenarios.threaded.Stage.MILLISECOND;
import static dev.twinwire.scenarios.threaded.Stage.SECOND;

import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Handler;
import dev.twinwire.scenarios.script.MemoryKind;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import dev.twinwire.scenarios.threaded.Draft;
import java.util.List;

/** Short stories that random steps would seldom tell. */
final class Episodes {
  private static final int WAITS_BYTES = Traffic.EAGER_BYTES + 100;
  private static final int TAG = 5;

  private final Draft draft;
  private final Dice dice;
  private final List<String> nodes;
  private final Traffic traffic;

  Episodes(Draft draft, List<String> nodes, Traffic traffic) {
    this.draft = draft;
    this.dice = draft.dice;
    this.nodes = nodes;
    this.traffic = traffic;
  }

  /** Has one thing befall a request that waits to start, behind so many sends. */
  void queue(long width) {
    String node = dice.of(nodes);
    String peer = traffic.peerOf(node);
    draft.repeat(width, send(node, peer).with(Field.MEMORY, MemoryKind.HEAP));
    int choice = dice.below(10);
    MemoryKind kind =
        choice == 0 ? MemoryKind.ARENA : dice.of(List.of(MemoryKind.POOL, MemoryKind.POOL_ARENA));
    Step.Builder victim =
        choice < 2 || dice.oneIn(2)
            ? send(node, peer).with(Field.MEMORY, kind)
            : traffic.between(dice.of(List.of(Verb.CLOSE, Verb.FLUSH)), node, peer);
    String name =
        draft.name(
            dice.oneIn(3) ? victim.with(Field.TIMEOUT, dice.of(20, 300) * MILLISECOND) : victim);
    draft.add(Step.of(Verb.SETTLE));
    switch (choice) {
      case 0, 1 -> draft.add(Step.of(Verb.FREE).with(Field.BLOCK, name));
      case 2, 3 -> {
        draft.add(
            send(node, peer)
                .with(Field.MEMORY, MemoryKind.HEAP)
                .with(Field.TIMEOUT, 400 * MILLISECOND));
        draft.add(deadline(name, dice.of(1, 40) * MILLISECOND));
      }
      case 4 -> traffic.action(Step.of(Verb.CANCEL).with(Field.REQUEST, name));
      case 5 -> {
        draft.add(
            traffic.between(Verb.CLOSE, node, peer).with(Field.BLOCKING).with(Field.THREAD, 7));
        draft.add(on(Verb.INTERRUPT, node).with(Field.THREAD, 7));
      }
      case 6 -> {
        draft.add(on(Verb.SHUTDOWN, node).with(Field.THREAD, 7));
        draft.add(on(Verb.DISCARD, node).with(Field.SOURCE, Script.ANY));
      }
      case 7 -> traffic.request(traffic.between(Verb.ABORT, node, peer));
      case 8 -> draft.add(traffic.between(Verb.ABORT, peer, node));
      default ->
          draft.add(
              send(node, peer).with(Field.CONFINED).with(Field.BLOCKING).with(Field.THREAD, 7));
    }
    run(dice.of(100, 100, 900) * MILLISECOND);
    draft.repeat(
        width + 2,
        on(Verb.RECEIVE, peer)
            .with(Field.SOURCE, node)
            .with(Field.SIZE, WAITS_BYTES)
            .with(Field.TAG, TAG)
            .with(Field.MEMORY, MemoryKind.HEAP));
    draft.add(Step.of(Verb.SETTLE));
  }

  /** Has a blocking transfer of confined memory end, in any way, once it may be registered. */
  void lendConfined() {
    String node = dice.of(nodes);
    String peer = traffic.peerOf(node);
    boolean sends = !dice.oneIn(3);
    Step.Builder send = (sends ? send(node, peer) : send(peer, node)).with(Field.SIZE, 20_000);
    Step.Builder receive =
        on(Verb.RECEIVE, sends ? peer : node)
            .with(Field.SOURCE, Script.ANY)
            .with(Field.TAG, TAG)
            .with(Field.SIZE, dice.of(20_000, 15_000));
    draft.add((sends ? receive : send).with(Field.MEMORY, MemoryKind.HEAP));
    draft.add(
        (sends ? send : receive).with(Field.CONFINED).with(Field.BLOCKING).with(Field.THREAD, 7));
    draft.add(Step.of(Verb.STEP).with(Field.COUNT, dice.between(4, 24)));
    draft.add(
        dice.oneIn(2)
            ? on(Verb.INTERRUPT, node).with(Field.THREAD, 7)
            : traffic.between(Verb.ABORT, peer, node));
    run(100 * MILLISECOND);
  }

  /** A look at the messages comes after all that was submitted before, in a callback too. */
  void lookBehind(long requests) {
    String node = dice.of(nodes);
    String peer = traffic.peerOf(node);
    traffic.small(peer, node);
    draft.add(Step.of(Verb.SETTLE));
    String trigger = traffic.unmatched(node);
    if (requests < 8) {
      draft.repeat(
          requests,
          on(Verb.DISCARD, node)
              .with(Field.SOURCE, Script.ANY)
              .with(Field.TAG, Traffic.UNSENT_TAG)
              .with(Field.TIMEOUT, 200 * MILLISECOND));
    }
    for (Verb verb : List.of(Verb.DISCARD, Verb.PEEK, Verb.TRY_CLAIM)) {
      draft.add(
          on(verb, node).with(Field.SOURCE, peer).with(Field.MASK, 0).with(Field.WHEN, trigger));
    }
    draft.add(Step.of(Verb.CANCEL).with(Field.REQUEST, trigger));
    draft.add(Step.of(Verb.SETTLE));
  }

  /** Ends a worker under a call that is being served, and times out stages afterwards. */
  void endUnderCall() {
    String node = dice.of(nodes);
    String peer = traffic.peerOf(node);
    Step.Builder call =
        traffic
            .between(Verb.CALL, node, peer)
            .with(Field.SIZE, 8)
            .with(Field.HANDLER, Handler.LATER);
    boolean crashes = dice.oneIn(2);
    String name =
        draft.name(
            crashes
                ? call
                : call.with(Field.BLOCKING_HANDLER)
                    .with(Field.SLOW_HANDLER, dice.of(0, 3 * SECOND)));
    draft.add(
        dice.oneIn(2)
            ? Step.of(Verb.SETTLE)
            : Step.of(Verb.STEP).with(Field.COUNT, dice.between(1, 12)));
    draft.add(crashes ? on(Verb.CRASH, node) : on(Verb.SHUTDOWN, peer));
    draft.add(on(Verb.SHUTDOWN, node));
    draft.add(deadline(name, SECOND).with(Field.STAGE));
    draft.add(Step.of(Verb.SETTLE));
    draft.add(deadline(name, 10 * MILLISECOND).with(Field.STAGE));
    run(SECOND);
    draft.add(on(Verb.RESTART, node));
    draft.add(on(Verb.RESTART, peer));
  }

  /** Has the deputy step in for a cancel, take calls and connections, and step out again. */
  void standIn() {
    String node = dice.of(nodes);
    String peer = traffic.peerOf(node);
    for (int round = dice.below(2); round >= 0; round--) {
      String waiting = traffic.unmatched(node);
      draft.add(
          on(Verb.DISCARD, node)
              .with(Field.SOURCE, Script.ANY)
              .with(Field.TAG, Traffic.UNSENT_TAG)
              .with(Field.TIMEOUT, 0)
              .with(Field.SLOW, 3600 * MILLISECOND));
      draft.add(Step.of(Verb.SETTLE));
      if (!dice.oneIn(4)) {
        draft.add(Step.of(Verb.CANCEL).with(Field.REQUEST, waiting));
      }
      draft.repeat(
          2,
          traffic
              .between(Verb.CALL, peer, node)
              .with(Field.SIZE, 8)
              .with(Field.MEMORY, MemoryKind.HEAP));
      draft.add(traffic.between(Verb.CONNECT, peer, node).with(Field.LINK, 3));
      run(3700 * MILLISECOND);
    }
  }

  /** Has requests wait through a long outage of a reconnecting endpoint, or closes it in one. */
  void longOutage(long connectNanos) {
    draft.add(traffic.between(Verb.CONNECT, "a", "b").with(Field.RECONNECTING));
    draft.add(Step.of(Verb.SETTLE));
    traffic.small("b", "a");
    draft.add(traffic.between(Verb.FLUSH, "b", "a"));
    draft.add(on(Verb.UNLISTEN, "b"));
    draft.add(Step.of(Verb.SETTLE));
    if (dice.oneIn(3)) {
      draft.add(traffic.between(Verb.PARTITION, "a", "b"));
      traffic.small("a", "b");
      draft.add(Step.of(Verb.SETTLE));
      draft.add(on(Verb.FAIL_CONNECTION, "a"));
      run(1200 * MILLISECOND);
      draft.add(Step.of(Verb.HEAL));
      draft.add(traffic.between(dice.oneIn(2) ? Verb.CLOSE : Verb.FLUSH, "a", "b"));
    } else {
      draft.add(traffic.between(Verb.ABORT, "b", "a"));
      run(100 * MILLISECOND);
      traffic.small("a", "b");
      draft.add(on(Verb.DISCARD, "a").with(Field.SOURCE, "b").with(Field.TAG, Traffic.UNSENT_TAG));
      draft.add(on(Verb.DISCARD, "a").with(Field.SOURCE, Script.ANY).with(Field.MASK, 0));
      run(100 * MILLISECOND);
      traffic.request(traffic.between(dice.oneIn(3) ? Verb.CLOSE : Verb.FLUSH, "a", "b"));
      run(connectNanos + 100 * MILLISECOND);
    }
    draft.add(on(Verb.LISTEN, "b"));
  }

  /** Has a second callback stick on the thread that the deputy gives it, with others behind. */
  void stickTwice() {
    String node = dice.of(nodes);
    String waiting = traffic.unmatched(node);
    Step.Builder slow =
        on(Verb.DISCARD, node).with(Field.SOURCE, Script.ANY).with(Field.TAG, Traffic.UNSENT_TAG);
    draft.repeat(2, slow.with(Field.TIMEOUT, 0).with(Field.SLOW, 7 * SECOND));
    draft.add(Step.of(Verb.SETTLE));
    draft.add(
        dice.oneIn(2)
            ? on(Verb.SHUTDOWN, node)
            : Step.of(Verb.CANCEL).with(Field.REQUEST, waiting));
  }

  private Step.Builder send(String node, String peer) {
    return traffic
        .between(Verb.SEND, node, peer)
        .with(Field.SIZE, WAITS_BYTES)
        .with(Field.TAG, TAG);
  }

  private Step.Builder deadline(String request, long nanos) {
    return draft
        .maybe(3, Step.of(Verb.DEADLINE), Field.OR_VALUE)
        .with(Field.REQUEST, request)
        .with(Field.TIME, nanos);
  }

  private void run(long nanos) {
    draft.add(Step.of(Verb.RUN).with(Field.TIME, nanos));
  }

  private static Step.Builder on(Verb verb, String node) {
    return Step.of(verb).with(Field.NODE, node);
  }
}
