package dev.twinwire.testkit;

import dev.twinwire.sim.SimNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one seed makes of the faults: which kinds, how often, how long, and until when.
 *
 * <ul>
 *   <li>Each seed leaves some kinds out and favours others, since a bug that needs two particular
 *       faults is rarely met in an even mix of all.
 *   <li>Nobody knows how long a run will be, so faults thin out as it goes on: each doubling of its
 *       events gets the same number. A test of one call meets some, and one of hundreds still does.
 *   <li>A node that is cut off from a peer may hold what nobody else has. So a cut is often
 *       followed by the death of one of its ends, soon or when the traffic takes a turn.
 * </ul>
 */
final class Weather {
  /**
   * What happened, and where a fault that comes now would be in the run.
   *
   * @param turn whether the traffic has stopped, or a node makes a kind of call for the first time
   */
  record Moment(SimNode scene, double weight, boolean turn, Strike.Anchor anchor, long lag) {}

  private static final int DRAWS = 8;
  private static final double FIRST_CALL_WEIGHT = 6;

  /** The storm ends after this long, or after events of this much weight. */
  final Duration length;

  private final double totalWeight;
  private final Random random;
  private final List<Strike.Kind> kinds = new ArrayList<>();
  private final boolean killsAfterCuts;
  private final double intensity;
  private final double shortestMicros;
  private final double longestMicros;
  private double weightSoFar;

  /** The last cut, while a kill is to follow it. */
  private @Nullable Strike cut;

  private double weightBeforeKill;

  Weather(long seed, List<Fault> asked) {
    // Apart from Cluster.random(), so that the faults do not change the test's own choices.
    random = new Random(new SplittableRandom(seed).split().nextLong());
    while (kinds.isEmpty()) {
      for (Strike.Kind kind : Strike.Kind.values()) {
        if (asked.stream().anyMatch(fault -> fault.covers(kind.fault))) {
          for (int share = random.nextInt(-1, shareOf(kind) + 1); share > 0; share--) {
            kinds.add(kind);
          }
        }
      }
    }
    killsAfterCuts =
        random.nextInt(4) > 0 && asked.stream().anyMatch(fault -> fault.covers(Fault.KILL));
    intensity = between(1.5, 10);
    totalWeight = between(1_000, 10_000);
    // The shortest fit between two packets, and the longest outlast the default time-outs.
    int pace = random.nextInt(3);
    shortestMicros = new double[] {20, 1_000, 100_000}[pace];
    longestMicros = new double[] {100_000, 3_000_000, 25_000_000}[pace];
    length =
        Duration.ofMillis((long) (pace == 2 ? between(15_000, 60_000) : between(3_000, 30_000)));
  }

  private static int shareOf(Strike.Kind kind) {
    return switch (kind) {
      case BREAK -> 6;
      case PARTITION, KILL -> 4;
      case PAUSE -> 3;
      case ISOLATE, POWEROFF -> 2;
    };
  }

  /** Every order of magnitude is equally likely. */
  private double between(double least, double most) {
    return least * StrictMath.pow(most / least, random.nextDouble());
  }

  /** Counts an event, and returns whether the storm has seen enough of them. */
  boolean isSpentBy(double weight) {
    weightSoFar += weight;
    return weightSoFar >= totalWeight;
  }

  /** Returns the fault that comes now, if any. */
  @Nullable Strike strikeAt(Moment now, List<Node> nodes, Predicate<Strike> allowed) {
    weightBeforeKill -= now.weight;
    Strike followed = cut;
    if (followed != null && (now.turn || weightBeforeKill <= 0)) {
      cut = null;
      return firstAllowed(() -> killAfter(followed, now), allowed);
    }
    if (nodes.isEmpty()
        || random.nextDouble() * (weightSoFar + FIRST_CALL_WEIGHT) >= intensity * now.weight) {
      return null;
    }
    Strike strike = firstAllowed(() -> anyStrike(now, nodes), allowed);
    if (strike != null && strike.kind().hasPeer() && killsAfterCuts) {
      cut = strike;
      weightBeforeKill = random.nextBoolean() ? between(3, 100) : Double.POSITIVE_INFINITY;
    }
    return strike;
  }

  private static @Nullable Strike firstAllowed(Supplier<Strike> draw, Predicate<Strike> allowed) {
    return Stream.generate(draw).limit(DRAWS).filter(allowed).findFirst().orElse(null);
  }

  private Strike killAfter(Strike followed, Moment now) {
    Strike.Kind kind = random.nextInt(4) == 0 ? Strike.Kind.POWEROFF : Strike.Kind.KILL;
    int victim = random.nextBoolean() ? followed.node() : followed.peer();
    return new Strike(kind, victim, 0, anyLength(), now.anchor, now.lag);
  }

  /** As often as not, it strikes the node of the event. */
  private Strike anyStrike(Moment now, List<Node> nodes) {
    Strike.Kind kind = any(kinds);
    SimNode node = random.nextBoolean() ? now.scene : any(nodes).simulated();
    List<SimNode> peers = node.peers();
    int peer =
        !kind.hasPeer() ? 0 : (peers.isEmpty() ? any(nodes).simulated() : any(peers)).index();
    long size = kind == Strike.Kind.BREAK ? random.nextInt(Math.max(1, peers.size())) : anyLength();
    return new Strike(kind, node.index(), peer, size, now.anchor, now.lag);
  }

  private long anyLength() {
    return (long) between(shortestMicros, longestMicros);
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
