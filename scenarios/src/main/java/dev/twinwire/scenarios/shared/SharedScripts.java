package dev.twinwire.scenarios.shared;

import static dev.twinwire.scenarios.threaded.Stage.MILLISECOND;
import static dev.twinwire.scenarios.threaded.Stage.SECOND;

import dev.twinwire.core.settings.Setting;
import dev.twinwire.scenarios.exec.Target;
import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.script.Dialect;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.MemoryKind;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import dev.twinwire.scenarios.threaded.Draft;
import java.util.ArrayList;
import java.util.List;

/** Makes a {@code shared} script from a seed. */
public final class SharedScripts {
  private static final List<String> NAMES = List.of("a", "b", "c");
  private static final int ALLOWANCE = 1024;

  private final Draft draft;
  private final Dice dice;
  private final List<String> nodes;
  private final Traffic traffic;
  private final List<Runnable> moves = new ArrayList<>();
  private long queuedSends;
  private long requests;
  private long endpoints;
  private long connectNanos;

  private SharedScripts(long seed, Target target) {
    draft = new Draft(seed, target);
    dice = draft.dice;
    nodes = NAMES.subList(0, dice.oneIn(5) ? 3 : 2);
    traffic = new Traffic(draft, nodes);
  }

  public static Script generate(long seed, Target target) {
    return new SharedScripts(seed, target).generate();
  }

  private Script generate() {
    configure();
    family(1, 8, traffic::exchange);
    family(1, 4, traffic::message);
    family(1, 4, this::move);
    family(2, 5, traffic::call);
    family(3, 3, traffic::claim);
    family(4, 4, traffic::oneSided);
    family(1, 5, traffic::meddle);
    family(2, 2, () -> traffic.congest(queuedSends));
    family(2, 2, this::connection);
    family(4, 1, this::worker);
    family(5, 1, this::fault);
    family(8, 2, this::stick);

    family(requests < 8 ? 2 : 20, 2, this::saturate);
    family(endpoints < 8 ? 3 : 30, 1, this::churn);
    boolean reconnects = dice.oneIn(3);
    if (reconnects) {
      reconnecting("a", "b");
      family(1, 3, this::outage);
    }
    Episodes episodes = new Episodes(draft, nodes, traffic);
    family(3, 1, () -> episodes.queue(queuedSends));
    switch (dice.below(24)) {
      case 0, 1, 2, 3, 12, 13 -> episodes.queue(queuedSends);
      case 14, 15 -> episodes.lendConfined();
      case 4 -> episodes.lookBehind(requests);
      case 5 -> episodes.endUnderCall();
      case 6 -> episodes.standIn();
      case 7, 8 -> saturate();
      case 9, 10 -> episodes.longOutage(connectNanos);
      case 11 ->
          dice.of(List.<Runnable>of(this::keepBusy, episodes::stickTwice, episodes::stickTwice))
              .run();
      default -> {}
    }
    for (int length = (int) dice.between(8, dice.of(24, 60)); draft.size() < length; ) {
      dice.of(moves).run();
    }
    if (dice.oneIn(10)) {
      burst();
    }
    return draft.script(Dialect.SHARED, nodes);
  }

  private void configure() {
    draft.set(Setting.PACKET_BYTES, 512, 1024, 4096);
    draft.set(Setting.PACKET_WINDOW, 4, 8);
    draft.set(Setting.SHARED_RECEIVE_BUFFERS, 8, 16);
    draft.set(Setting.EAGER_BYTES, 100, Traffic.EAGER_BYTES);
    draft.set(Setting.PIN_LIMIT_BYTES, draft.device.hasLargePages() ? 48 << 20 : 3 << 20);
    endpoints = draft.set(Setting.MAX_ENDPOINTS, 3, 32, 32, 32, 32);
    queuedSends = draft.set(Setting.MAX_QUEUED_SENDS, 1, 2, 2, 3, 16);
    requests = draft.set(Setting.MAX_REQUESTS, 2, 5, 48, 48, 48);
    draft.set(Setting.ZERO_COPY_RECEIVES, 0, 0, 1);
    draft.set(Setting.CACHE_RAW_MEMORY, 0, 1, 1);
    draft.set(Setting.PEER_TIMEOUT, SECOND, 4 * SECOND, 4 * SECOND);
    connectNanos =
        draft.set(Setting.CONNECT_TIMEOUT, SECOND / 2, 3 * SECOND / 2, 3 * SECOND / 2, 9 * SECOND);
    draft.set(Setting.CANCEL_GRACE, SECOND / 2);
    draft.set(Setting.CLOSE_TIMEOUT, 600 * MILLISECOND, 1200 * MILLISECOND);
  }

  /** Gives one script in so many a family of steps, with about this weight. */
  private void family(int times, int weight, Runnable move) {
    if (dice.oneIn(times)) {
      for (long i = dice.between(1, 2L * weight - 1); i > 0; i--) {
        moves.add(move);
      }
    }
  }

  private void move() {
    switch (dice.below(8)) {
      case 0, 1, 2 -> draft.add(Step.of(Verb.STEP).with(Field.COUNT, 1 + dice.magnitude(24)));
      case 3 -> run(dice.of(MILLISECOND, 60 * MILLISECOND, 300 * MILLISECOND, 2 * SECOND));
      default -> draft.add(Step.of(Verb.SETTLE));
    }
  }

  private void run(long nanos) {
    draft.add(Step.of(Verb.RUN).with(Field.TIME, nanos));
  }

  private Step.Builder on(Verb verb, String node) {
    return Step.of(verb).with(Field.NODE, node);
  }

  private void connection() {
    String node = dice.of(nodes);
    String peer = traffic.peerOf(node);
    switch (dice.below(9)) {
      case 0, 1 ->
          traffic.request(
              draft.maybe(
                  3,
                  draft.maybe(8, traffic.between(Verb.CONNECT, node, peer), Field.REJECT),
                  Field.UNWATCHED));
      case 2, 3 -> traffic.request(on(Verb.ACCEPT, node));
      case 4 -> {
        traffic.action(on(Verb.UNLISTEN, node));
        dice.of(moves).run();
        traffic.action(on(Verb.LISTEN, node));
      }
      default -> {
        traffic.request(traffic.between(dice.oneIn(3) ? Verb.ABORT : Verb.CLOSE, node, peer));
        dice.of(moves).run();
        if (!dice.oneIn(3)) {
          move();
          traffic.request(traffic.between(Verb.CONNECT, node, peer));
          draft.add(Step.of(Verb.SETTLE));
        }
      }
    }
  }

  private void worker() {
    String node = dice.of(nodes);
    if (dice.oneIn(3)) {
      draft.add(on(dice.oneIn(4) ? Verb.REMOVE_DEVICE : Verb.CRASH, node));
      traffic.message();
      move();
    }
    traffic.action(draft.maybe(4, on(Verb.SHUTDOWN, node), Field.LEAKY));
    for (int i = dice.below(4); i > 0; i--) {
      dice.of(List.<Runnable>of(traffic::message, traffic::meddle, traffic::call, this::move))
          .run();
    }
    draft.add(on(Verb.RESTART, node));
    if (dice.oneIn(2)) {
      traffic.request(traffic.between(Verb.CONNECT, node, traffic.peerOf(node)));
      draft.add(Step.of(Verb.SETTLE));
    }
  }

  private void fault() {
    String node = dice.of(nodes);
    if (dice.oneIn(2)) {
      draft.add(on(Verb.FAIL_CONNECTION, node).with(Field.INDEX, dice.below(3)));
    } else {
      draft.add(traffic.between(Verb.PARTITION, node, traffic.peerOf(node)));
      traffic.exchange();
      traffic.meddle();
      run(dice.of(MILLISECOND, SECOND, 5 * SECOND));
      draft.add(Step.of(Verb.HEAL));
    }
  }

  /** Has a callback stick, and gives the deputy something to do meanwhile. */
  private void stick() {
    String node = dice.of(nodes);
    String peer = traffic.peerOf(node);
    long nanos = dice.of(300, 900, 1500, 3500, 3500, 6000, 9000) * MILLISECOND;
    String waiting = traffic.unmatched(node);
    if (dice.oneIn(2)) {
      draft.add(slowly(node, nanos));
    } else {
      draft.add(
          draft
              .maybe(2, traffic.between(Verb.CALL, peer, node), Field.LENT)
              .with(Field.SIZE, 64)
              .with(Field.SLOW_HANDLER, nanos));
    }
    draft.add(Step.of(Verb.SETTLE));
    if (dice.oneIn(2)) {
      draft.add(Step.of(Verb.CANCEL).with(Field.REQUEST, waiting).with(Field.THREAD, 4));
      run(dice.of(0, 2400, 2400) * MILLISECOND);
    }
    for (int i = dice.below(4); i > 0; i--) {
      switch (dice.below(7)) {
        case 0 ->
            draft.add(
                traffic
                    .between(Verb.CALL, peer, node)
                    .with(Field.SIZE, 8)
                    .with(Field.MEMORY, MemoryKind.HEAP));
        case 1 -> {
          draft.add(slowly(node, 6 * SECOND));
          draft.add(slowly(node, 0));
        }
        case 5 -> draft.add(traffic.between(Verb.ABORT, node, peer));
        case 2 ->
            draft.add(draft.maybe(4, on(Verb.SHUTDOWN, node), Field.LEAKY).with(Field.THREAD, 5));
        case 3 -> traffic.request(traffic.between(Verb.CONNECT, peer, node));
        case 4 -> traffic.call();
        default -> run(nanos / 2);
      }
    }
    run(nanos);
  }

  /** Returns a request that ends at once, and whose callback takes this long. */
  private Step.Builder slowly(String node, long nanos) {
    return hopeless(node).with(Field.TIMEOUT, 0).with(Field.SLOW, nanos);
  }

  private Step.Builder hopeless(String node) {
    return on(Verb.DISCARD, node)
        .with(Field.SOURCE, Script.ANY)
        .with(Field.TAG, Traffic.UNSENT_TAG);
  }

  /** Closes a worker whose callbacks, none of them stuck, would outlast the limit on a close. */
  private void keepBusy() {
    String node = dice.of(nodes);
    draft.repeat(90, hopeless(node).with(Field.SLOW, 90 * MILLISECOND));
    // A second close does not start the limit again.
    for (int thread = dice.below(5); thread > 0; thread--) {
      draft.add(on(Verb.SHUTDOWN, node).with(Field.THREAD, thread));
      run(2 * SECOND);
    }
    draft.add(on(Verb.SHUTDOWN, node));
    run(SECOND);
    draft.add(on(Verb.RESTART, node));
  }

  /** Uses up a worker's requests for a while, in which a connection may end. */
  private void saturate() {
    String node = dice.of(nodes);
    String peer = traffic.peerOf(node);
    traffic.small(peer, node);
    String claim = draft.name(on(Verb.CLAIM, node).with(Field.SOURCE, peer).with(Field.MASK, 0));
    draft.add(Step.of(Verb.SETTLE));
    draft.repeat(requests, hopeless(node).with(Field.TIMEOUT, 200 * MILLISECOND));
    draft.add(Step.of(Verb.DISCARD_CLAIM).with(Field.CLAIM, claim));
    for (int i = dice.below(3); i > 0; i--) {
      traffic.small(peer, node);
    }
    draft.add(traffic.between(Verb.FLUSH, peer, node));
    draft.add(on(Verb.DISCARD, node).with(Field.SOURCE, peer).with(Field.MASK, 0));
    traffic.message();
    draft.add(Step.of(Verb.SETTLE));
    switch (dice.below(4)) {
      case 0 -> draft.add(on(Verb.TRY_CLAIM, node).with(Field.SOURCE, peer).with(Field.MASK, 0));
      case 1 -> draft.add(traffic.between(dice.oneIn(2) ? Verb.ABORT : Verb.CLOSE, peer, node));
      case 2 -> draft.add(traffic.between(dice.oneIn(2) ? Verb.ABORT : Verb.CLOSE, node, peer));
      default -> traffic.meddle();
    }
    run(300 * MILLISECOND);
  }

  /** Has more connections come and go than a listener keeps for its accepts. */
  private void churn() {
    traffic.small("a", "b");
    draft.add(Step.of(Verb.REPEAT).with(Field.COUNT, dice.between(2, 4)));
    draft.add(traffic.between(Verb.CONNECT, "a", "b").with(Field.LINK, 2));
    draft.add(Step.of(Verb.SETTLE));
    draft.add(traffic.between(Verb.ABORT, "a", "b").with(Field.LINK, 2));
    draft.add(Step.of(Verb.SETTLE));
    draft.add(Step.of(Verb.END));
    draft.repeat(4, on(Verb.ACCEPT, "b"));
  }

  private void reconnecting(String node, String peer) {
    if (dice.oneIn(4)) {
      draft.add(on(Verb.UNLISTEN, peer));
    }
    Step.Builder connect = traffic.between(Verb.CONNECT, node, peer).with(Field.RECONNECTING);
    draft.add(
        dice.oneIn(4)
            ? connect.with(Field.DEAD_ADDRESSES, dice.of(1, 1, 2))
            : draft.maybe(8, connect, Field.UNWATCHED));
    traffic.exchange();
    if (dice.oneIn(6)) {
      traffic.small(node, peer);
      traffic.request(traffic.between(Verb.CLOSE, node, peer));
      run(dice.of(0, 300 * MILLISECOND));
    }
    draft.add(on(Verb.LISTEN, peer));
    run(dice.of(MILLISECOND, 60 * MILLISECOND, SECOND));
  }

  /** Takes the connection of the reconnecting endpoint away, for a moment or for long. */
  private void outage() {
    boolean stays = dice.oneIn(2);
    if (stays) {
      draft.add(on(Verb.UNLISTEN, "b"));
    }
    if (dice.oneIn(2)) {
      traffic.small("b", "a");
      draft.add(Step.of(Verb.SETTLE));
    }
    switch (dice.below(4)) {
      case 0 -> {
        draft.add(traffic.between(Verb.PARTITION, "a", "b"));
        traffic.small("a", "b");
        draft.add(Step.of(Verb.SETTLE));
        draft.add(on(Verb.FAIL_CONNECTION, "a"));
        draft.add(Step.of(Verb.SETTLE));
        draft.add(Step.of(Verb.HEAL));
      }
      case 1 -> traffic.request(traffic.between(Verb.CLOSE, "b", "a"));
      default -> traffic.request(traffic.between(Verb.ABORT, "b", "a"));
    }
    move();
    for (int i = dice.below(4); i > 0; i--) {
      dice.of(moves).run();
    }
    if (stays) {
      run(dice.of(100, 400, 700, 2000) * MILLISECOND);
      draft.add(on(Verb.LISTEN, "b"));
    }
    run(dice.of(60, 400, 2500) * MILLISECOND);
    for (int i = dice.below(3); i > 0; i--) {
      traffic.request(traffic.between(dice.oneIn(8) ? Verb.CLOSE : Verb.FLUSH, "a", "b"));
    }
  }

  /** Fills a lane past its limit, which shows whether all before has given its place back. */
  private void burst() {
    String node = dice.of(nodes);
    String peer = traffic.peerOf(node);
    draft.add(dice.oneIn(8) ? on(Verb.SHUTDOWN, node) : Step.of(Verb.SETTLE));
    if (dice.oneIn(2)) {
      draft.repeat(
          ALLOWANCE + queuedSends + 1,
          traffic
              .between(Verb.SEND, node, peer)
              .with(Field.SIZE, 0)
              .with(Field.TAG, 9)
              .with(Field.MEMORY, MemoryKind.HEAP));
      draft.add(traffic.between(Verb.FLUSH, node, peer).with(Field.BLOCKING).with(Field.THREAD, 6));
      if (!dice.oneIn(4)) {
        draft.add(traffic.between(Verb.ABORT, node, peer));
      }
    } else {
      String first = traffic.unmatched(node);
      draft.repeat(
          ALLOWANCE + requests,
          hopeless(node).with(Field.SOURCE, dice.oneIn(2) ? peer : Script.ANY));
      // A refusal takes no place, and an end gives one back.
      draft.add(Step.of(Verb.CANCEL).with(Field.REQUEST, first));
      draft.repeat(2, hopeless(node));
    }
  }
}
