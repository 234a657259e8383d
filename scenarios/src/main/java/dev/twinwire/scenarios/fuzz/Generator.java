package dev.twinwire.scenarios.fuzz;

import dev.twinwire.scenarios.exec.Target;
import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Handler;
import dev.twinwire.scenarios.script.Header;
import dev.twinwire.scenarios.script.Kind;
import dev.twinwire.scenarios.script.MemoryKind;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Makes a script from a seed. It runs nothing, and only guesses at the cluster's state so that most
 * steps apply; the script is lenient, so those that do not are left out.
 */
public final class Generator {
  private static final long MICROSECOND = 1_000;
  private static final long MILLISECOND = 1_000_000;

  private static final int STEPS_PER_MOTIF = 50;
  private static final List<MemoryKind> ORDINARY_MEMORY =
      List.copyOf(EnumSet.complementOf(EnumSet.of(MemoryKind.SPARSE)));

  private final Dice dice;
  private final Target target;
  private final Header header;
  private final Sizes sizes;
  private final Mix mix;
  private final CallStyle calls;
  private final List<MemoryKind> memories = new ArrayList<>();
  private final long[] tags;
  private final boolean deadlines;
  private final boolean callbacks;
  private final boolean twoLinks;
  private final long slowNanos;

  private final List<Step> steps = new ArrayList<>();
  private final Map<Kind, List<Step>> named = new EnumMap<>(Kind.class);
  private final List<Step> blocks = new ArrayList<>();
  private final List<Step> unmatchedSends = new ArrayList<>();
  private final List<Step> unmatchedReceives = new ArrayList<>();

  /** Steps that bring back what an earlier one took away, each at some later point. */
  private final Deque<Step.Builder> repairs = new ArrayDeque<>();

  private Generator(long seed, Target target, UnaryOperator<Header> adjustment) {
    this.dice = new Dice(seed);
    this.target = target;
    this.header =
        adjustment.apply(Configurations.pick(seed, dice, target.isSimulated(), target.device()));
    this.sizes = new Sizes(dice, header);
    this.mix = new Mix(dice, target::reproduces);
    this.calls = new CallStyle(dice, sizes);
    for (int i = dice.below(5); i >= 0; i--) {
      memories.add(dice.oneIn(4) ? MemoryKind.POOL : dice.of(ORDINARY_MEMORY));
    }
    this.tags =
        Arrays.copyOf(new long[] {0, 1, 2, -1, 3, 1L << 32, Long.MIN_VALUE}, 1 + dice.below(7));
    this.deadlines = mix.has(Verb.DEADLINE);
    this.callbacks = dice.oneIn(3);
    this.twoLinks = dice.oneIn(6);
    this.slowNanos =
        target.isSimulated() && dice.oneIn(8) ? dice.of(20, 600, 2000, 15_000) * MICROSECOND : 0;
  }

  /** Returns the seed's script of 40 to 360 steps. */
  public static Script generate(long seed, Target target) {
    Generator generator = new Generator(seed, target, UnaryOperator.identity());
    return generator.script((int) generator.dice.between(40, 360));
  }

  /** Returns the seed's script of this many steps. */
  public static Script generate(long seed, Target target, int steps) {
    return new Generator(seed, target, UnaryOperator.identity()).script(steps);
  }

  /** Returns a short script with the default settings, and sizes to match. */
  static Script withDefaults(long seed, Target target) {
    return new Generator(seed, target, Configurations::withDefaults).script(50);
  }

  /**
   * Returns a script of one motif on a healthy cluster, perhaps twice, and a few other steps behind
   * it.
   */
  static Script motif(long seed, Target target) {
    Generator generator = new Generator(seed, target, UnaryOperator.identity());
    generator.playMotif(verb -> !generator.dice.oneIn(4) && target.reproduces(verb));
    if (!generator.steps.isEmpty() && generator.dice.oneIn(2)) {
      generator.steps.addFirst(Step.of(Verb.REPEAT).with(Field.COUNT, 2).build());
      generator.steps.add(Step.of(Verb.SETTLE).build());
      generator.steps.add(Step.of(Verb.END).build());
    }
    return generator.script(generator.steps.size() + generator.dice.below(10));
  }

  private void playMotif(Predicate<Verb> mayUse) {
    String node = node();
    new Motifs(dice, header, target.isSimulated(), sizes, mayUse, calls, this::add)
        .play(node, otherThan(node));
  }

  private Script script(int length) {
    while (steps.size() < length) {
      if (dice.oneIn(STEPS_PER_MOTIF)) {
        playMotif(mix::has);
      }
      Step.Builder step = !repairs.isEmpty() && dice.oneIn(6) ? repairs.remove() : step(mix.next());
      if (step != null) {
        add(step);
      }
    }
    return new Script(header, steps.subList(0, length));
  }

  private Step add(Step.Builder builder) {
    Verb verb = builder.verb();
    if (verb.group() == Verb.Group.REQUEST && deadlines && dice.oneIn(12)) {
      builder.with(Field.TIMEOUT, shortTime());
    }
    if (callbacks && verb.group() == Verb.Group.REQUEST && dice.oneIn(30)) {
      builder.with(Field.THROWS);
    }
    if (slowNanos > 0 && verb.group() == Verb.Group.REQUEST && dice.oneIn(4)) {
      builder.with(verb == Verb.CALL && dice.oneIn(2) ? Field.SLOW_HANDLER : Field.SLOW, slowNanos);
    }
    if (callbacks && verb.options().contains(Field.WHEN) && dice.oneIn(6) && exists(Kind.REQUEST)) {
      builder.with(Field.WHEN, name(dice.recent(named(Kind.REQUEST))));
    }
    if (!verb.defines().isEmpty()) {
      builder.with(
          Field.AS, Character.toLowerCase(verb.name().charAt(0)) + "" + (steps.size() + 1));
    }
    Step step = builder.build();
    steps.add(step);
    remember(step);
    return step;
  }

  private void remember(Step step) {
    if (step.verb() != Verb.CALL || step.choice(Field.HANDLER, Handler.REPLY).keepsCall()) {
      step.verb().defines().forEach(kind -> named(kind).add(step));
    } else {
      named(Kind.REQUEST).add(step);
    }
    switch (step.verb()) {
      case ALLOCATE -> blocks.add(step);
      case CLOSE, ABORT, PARTITION -> repairs.add(sameLink(Verb.CONNECT, step, dice.oneIn(2)));
      case KILL, POWER_OFF, SHUTDOWN, REMOVE_DEVICE -> restartLater(step.word(Field.NODE));
      case UNLISTEN -> repairs.add(Step.of(Verb.LISTEN).with(Field.NODE, step.word(Field.NODE)));
      case SEND -> pair(step, unmatchedReceives, unmatchedSends);
      case RECEIVE, DISCARD, CLAIM -> pair(step, unmatchedSends, unmatchedReceives);
      default -> {}
    }
    if (step.verb() == Verb.PARTITION) {
      repairs.addFirst(Step.of(Verb.HEAL));
    }
    if (step.verb() == Verb.CLOSE && dice.oneIn(8)) {
      steps.add(sameLink(Verb.CLOSE, step, true).build());
    }
  }

  private static void pair(Step step, List<Step> others, List<Step> own) {
    if (others.isEmpty()) {
      own.add(step);
    } else {
      others.removeFirst();
    }
  }

  private void restartLater(String node) {
    repairs.add(Step.of(Verb.RESTART).with(Field.NODE, node));
    for (String peer : header.nodes()) {
      if (!peer.equals(node)) {
        repairs.add(Step.of(Verb.CONNECT).with(Field.NODE, peer).with(Field.PEER, node));
      }
    }
  }

  /** Returns a step with this verb, or null if there is nothing for it to act on. */
  private Step.@Nullable Builder step(Verb verb) {
    Step.Builder step = Step.of(verb);
    return switch (verb) {
      case SEND -> send(step);
      case RECEIVE, DISCARD, CLAIM, TRY_CLAIM, PEEK -> receive(step);
      case RECEIVE_CLAIM, DISCARD_CLAIM -> resolveClaim(step);
      case CALL -> call(step);
      case ANSWER -> useUp(answer(step), Field.CALL, Kind.CALL);
      case FAIL -> useUp(calls.code(step), Field.CALL, Kind.CALL);
      case EXPOSE -> expose(step);
      case WRITE, READ, SWAP, ADD -> oneSided(step);
      case REVOKE -> useUp(step, Field.EXPOSURE, Kind.EXPOSURE);
      case CANCEL -> refer(step, Field.REQUEST, named(Kind.REQUEST));
      case DEADLINE ->
          refer(step.with(Field.TIME, shortTime()), Field.REQUEST, named(Kind.REQUEST));
      case ALLOCATE -> allocate(step);
      case FREE -> free(step);
      case REMAP, INVALIDATE -> refer(step, Field.BLOCK, blocks);
      case FILL -> refer(step.with(Field.ALL, dice.below(256)), Field.BLOCK, blocks);
      case CONNECT -> connect(step);
      case FLUSH, CLOSE, ABORT -> onLink(step, node());
      case PARTITION -> between(step, node());
      case DELAY -> between(step, node()).with(Field.TIME, dice.magnitude(300) * MICROSECOND);
      case PAUSE, STALL, HOLD_EVENTS, HOLD_MEMORY ->
          step.with(Field.NODE, node()).with(Field.TIME, anyTime());
      case FAIL_CONNECTION -> step.with(Field.NODE, node()).with(Field.INDEX, dice.below(4));
      case REFUSE_REGISTRATION, REFUSE_POST, REFUSE_RECEIVE -> refuse(step);
      case STEP -> step.with(Field.COUNT, 1 + dice.magnitude(40));
      case DELIVER -> step.with(Field.COUNT, 1 + dice.magnitude(12));
      case RUN -> step.with(Field.TIME, anyTime());
      case SETTLE, HEAL -> step;
      default -> step.with(Field.NODE, node());
    };
  }

  private Step.Builder send(Step.Builder step) {
    String node = node();
    long size = sizes.next();
    if (unmatchedReceives.isEmpty() || dice.oneIn(8)) {
      tag(onLink(step, node), dice.of(tags));
    } else {
      Step receive = unmatchedReceives.getFirst();
      String source = receive.word(Field.SOURCE);
      node = source.equals(Script.ANY) ? otherThan(receive.word(Field.NODE)) : source;
      link(step, receive).with(Field.NODE, node).with(Field.PEER, receive.word(Field.NODE));
      tag(step, receive.amount(Field.TAG));
      size = receive.has(Field.SIZE) && !dice.oneIn(5) ? receive.amount(Field.SIZE) : size;
    }
    return parts(memory(step, node, size, false));
  }

  private Step.Builder receive(Step.Builder step) {
    String node = node();
    String source = otherThan(node);
    long size = sizes.next();
    if (unmatchedSends.isEmpty() || dice.oneIn(8)) {
      tag(step, dice.of(tags));
    } else {
      Step send = dice.oneIn(4) ? dice.recent(unmatchedSends) : unmatchedSends.getFirst();
      node = send.word(Field.PEER);
      source = send.word(Field.NODE);
      size = sizes.capacityFor(send.amount(Field.SIZE));
      tag(link(step, send), send.amount(Field.TAG));
    }
    step.with(Field.NODE, node).with(Field.SOURCE, dice.oneIn(3) ? Script.ANY : source);
    if (dice.oneIn(4)) {
      step.with(Field.MASK, dice.of(0, 0, 1, -2, 0xffffffffL, Long.MIN_VALUE));
    }
    return step.verb() == Verb.RECEIVE ? parts(memory(step, node, size, true)) : step;
  }

  private Step.@Nullable Builder resolveClaim(Step.Builder step) {
    if (step.verb() == Verb.RECEIVE_CLAIM) {
      parts(ownMemory(step.with(Field.SIZE, dice.oneIn(2) ? sizes.largest() : sizes.next()), true));
    }
    return useUp(step, Field.CLAIM, Kind.CLAIM);
  }

  private Step.Builder call(Step.Builder step) {
    String node = node();
    long size = sizes.nextBody();
    calls.call(memory(onLink(step, node), node, size, false), size, kindOfMemory(true));
    if (step.has(Field.INTO) && !blocks.isEmpty()) {
      Step block = dice.recent(blocks);
      if (block.word(Field.NODE).equals(node)) {
        step.without(Field.INTO_MEMORY)
            .with(Field.INTO_BLOCK, name(block))
            .with(Field.INTO, block.amount(Field.SIZE));
      }
    }
    return step;
  }

  private Step.Builder answer(Step.Builder step) {
    return dice.oneIn(6) ? step.with(Field.ECHO) : parts(ownMemory(step, false));
  }

  private Step.Builder expose(Step.Builder step) {
    String node = node();
    ownMemory(step.with(Field.NODE, node).with(Field.SIZE, 8 + sizes.next()), true);
    if (dice.oneIn(4)) {
      step.with(Field.TO, otherThan(node));
    }
    if (dice.oneIn(2)) {
      step.with(Field.ATOMIC);
    }
    return dice.oneIn(6) ? step.with(dice.oneIn(2) ? Field.NO_READ : Field.NO_WRITE) : step;
  }

  private Step.@Nullable Builder oneSided(Step.Builder step) {
    if (!exists(Kind.EXPOSURE)) {
      return expose(Step.of(Verb.EXPOSE));
    }
    Step exposure = dice.recent(named(Kind.EXPOSURE));
    String owner = dice.oneIn(40) ? node() : exposure.word(Field.NODE);
    boolean bound = exposure.has(Field.TO) && !exposure.word(Field.TO).equals(owner);
    String node = bound && !dice.oneIn(20) ? exposure.word(Field.TO) : otherThan(owner);
    step.with(Field.NODE, node).with(Field.PEER, owner).with(Field.EXPOSURE, name(exposure));
    long room = exposure.amount(Field.SIZE) + (dice.oneIn(40) ? 8 : 0);
    if (step.verb() == Verb.SWAP || step.verb() == Verb.ADD) {
      step.with(Field.OFFSET, 8 * dice.magnitude(room / 8 - 1));
      long value = dice.of(0, 1, -1, 1L << 40);
      if (step.verb() == Verb.SWAP && value == 0) {
        // As with a lock: one swap takes the word from 0 to 1, and this one gives it back.
        step.with(Field.COMPARE, 1);
      }
      return step.with(Field.VALUE, value);
    }
    long size = Math.min(room, sizes.next());
    step.with(Field.OFFSET, dice.oneIn(2) ? room - size : dice.magnitude(room - size));
    return memory(step, node, size, step.verb() == Verb.READ);
  }

  private Step.Builder allocate(Step.Builder step) {
    step.with(Field.NODE, node()).with(Field.SIZE, dice.oneIn(2) ? sizes.largest() : sizes.next());
    return dice.oneIn(2)
        ? step.with(Field.MEMORY, dice.oneIn(2) ? MemoryKind.ARENA : MemoryKind.RAW)
        : ownMemory(step, false);
  }

  private Step.@Nullable Builder free(Step.Builder step) {
    if (blocks.isEmpty() || dice.oneIn(2)) {
      return refer(step, Field.BLOCK, named(Kind.MEMORY));
    }
    return step.with(Field.BLOCK, name(blocks.remove(dice.below(blocks.size()))));
  }

  private Step.Builder connect(Step.Builder step) {
    onLink(step, node());
    if (dice.oneIn(3)) {
      step.with(Field.TOKEN, 4 + dice.magnitude(4092));
    }
    if (dice.oneIn(8)) {
      repairs.add(onLink(Step.of(Verb.CONNECT), node()));
      step.with(Field.REJECT);
    }
    return step;
  }

  private Step.Builder refuse(Step.Builder step) {
    step.with(Field.NODE, node()).with(Field.AFTER, dice.magnitude(7));
    if (dice.oneIn(4)) {
      repairs.add(Step.of(Verb.HEAL));
      step.with(Field.REPEAT);
    }
    return step;
  }

  /** Gives the step a size, and memory that is its own or part of an allocated block. */
  private Step.Builder memory(Step.Builder step, String node, long size, boolean written) {
    step.with(Field.SIZE, size);
    for (int attempt = 0; attempt < 2 && !blocks.isEmpty(); attempt++) {
      Step block = dice.recent(blocks);
      long room = block.amount(Field.SIZE) - size;
      if (room >= 0 && block.word(Field.NODE).equals(node)) {
        return step.with(Field.IN, name(block)).with(Field.AT, dice.magnitude(room));
      }
    }
    return ownMemory(step, written);
  }

  private Step.Builder ownMemory(Step.Builder step, boolean written) {
    MemoryKind kind = kindOfMemory(written);
    return kind == MemoryKind.POOL ? step : step.with(Field.MEMORY, kind);
  }

  private MemoryKind kindOfMemory(boolean written) {
    MemoryKind kind = dice.of(memories);
    boolean misuse = written && kind == MemoryKind.READ_ONLY;
    return misuse && !dice.oneIn(20) ? MemoryKind.ARENA : kind;
  }

  private Step.Builder parts(Step.Builder step) {
    return dice.oneIn(8) ? step.with(Field.PARTS, dice.between(2, 5)) : step;
  }

  private static void tag(Step.Builder step, long tag) {
    if (tag != 0) {
      step.with(Field.TAG, tag);
    }
  }

  private Step.Builder between(Step.Builder step, String node) {
    return step.with(Field.NODE, node).with(Field.PEER, otherThan(node));
  }

  private Step.Builder onLink(Step.Builder step, String node) {
    between(step, node);
    return twoLinks && dice.oneIn(3) ? step.with(Field.LINK, 2) : step;
  }

  private static Step.Builder link(Step.Builder step, Step like) {
    return like.has(Field.LINK) ? step.with(Field.LINK, like.amount(Field.LINK)) : step;
  }

  private static Step.Builder sameLink(Verb verb, Step like, boolean reversed) {
    return link(Step.of(verb), like)
        .with(Field.NODE, like.word(reversed ? Field.PEER : Field.NODE))
        .with(Field.PEER, like.word(reversed ? Field.NODE : Field.PEER));
  }

  private Step.@Nullable Builder refer(Step.Builder step, Field field, List<Step> candidates) {
    return candidates.isEmpty() ? null : step.with(field, name(dice.recent(candidates)));
  }

  /** Refers to something that can be used once, and now and then leaves it for a second use. */
  private Step.@Nullable Builder useUp(Step.Builder step, Field field, Kind kind) {
    if (!exists(kind)) {
      return null;
    }
    Step used = dice.recent(named(kind));
    if (!dice.oneIn(3)) {
      named(kind).remove(used);
    }
    return step.with(field, name(used));
  }

  private boolean exists(Kind kind) {
    return !named(kind).isEmpty();
  }

  private List<Step> named(Kind kind) {
    return named.computeIfAbsent(kind, _ -> new ArrayList<>());
  }

  private static String name(Step step) {
    return step.word(Field.AS);
  }

  /** Prefers the first nodes, so that a large cluster still has busy connections. */
  private String node() {
    return header.nodes().get(dice.below(dice.oneIn(2) ? 2 : header.nodes().size()));
  }

  private String otherThan(String node) {
    String other = node();
    return other.equals(node) ? otherThan(node) : other;
  }

  /** Returns a time within which transfers are caught in every stage. */
  private long shortTime() {
    return dice.magnitude(2000) * MICROSECOND;
  }

  /** Returns a time that is now and then longer than the time-outs. */
  private long anyTime() {
    return target.isSimulated() && dice.oneIn(4)
        ? dice.between(1, 2500) * MILLISECOND
        : shortTime();
  }
}
