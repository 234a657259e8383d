package dev.twinwire.scenarios.trial;

import dev.twinwire.scenarios.conformance.Case;
import dev.twinwire.scenarios.conformance.Conformance;
import dev.twinwire.scenarios.conformance.Subject;
import dev.twinwire.scenarios.suite.CaseResult;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Turns a seed into one trial of the TCP backend. Consecutive seeds take the kinds in turn. */
public final class Trials {
  /**
   * How a trial ended.
   *
   * @param name its kind
   * @param digest a hash of all that happened, the same for every run of the seed
   * @param failure the first thing that went wrong, if any did
   */
  public record Verdict(String name, long digest, @Nullable String failure) {}

  /** The conformance suite is spread over this many seeds of each round. */
  private static final int SUITE_PARTS = 8;

  /** The largest crowds come in one round of this many. */
  private static final int ROUNDS_PER_CROWD = 8;

  /** These are about the host, or need its files or its garbage collector. */
  private static final String UNSEEDED_CASES =
      "host-.*|register-(huge-region|.*-pages|.*-file|read-only-for-windows)|region-suspended-.*";

  private static final List<Case> CASES =
      Conformance.cases().stream().filter(each -> !each.name().matches(UNSEEDED_CASES)).toList();

  private static final List<LongFunction<Verdict>> ROUND = round();

  private Trials() {}

  /** Returns how many consecutive seeds make one round through all kinds. */
  public static int roundLength() {
    return ROUND.size();
  }

  /** Runs the seed's trial on the calling thread. */
  public static Verdict run(long seed) {
    return ROUND.get(Math.floorMod(seed, ROUND.size())).apply(seed);
  }

  private static List<LongFunction<Verdict>> round() {
    List<LongFunction<Verdict>> round = new ArrayList<>();
    add(round, 6, "small-traffic", Traffic::small);
    add(round, 6, "medium-traffic", Traffic::medium);
    add(round, 1, "large-traffic", Traffic::large);
    add(round, 1, "stalled-traffic", Traffic::stalled);
    add(round, 2, "keys-and-bounds", bench -> new Serving(bench).run());
    add(round, 1, "requests", bench -> new Exchanges(bench).requests());
    add(round, 1, "many-fetches", bench -> new Exchanges(bench).manyFetches());
    add(round, 1, "long-answer", bench -> new Exchanges(bench).longAnswer());
    add(round, 2, "retries", bench -> new Exchanges(bench).retries());
    add(round, 1, "long-pause", bench -> new Exchanges(bench).longPause());
    add(round, 1, "missing-receive", bench -> new Exchanges(bench).missingReceive());
    add(round, 2, "silence", bench -> new Exchanges(bench).silence());
    add(round, 1, "trickle", bench -> new Exchanges(bench).trickle());
    add(round, 2, "acknowledgements", bench -> new Exchanges(bench).acknowledgements());
    add(round, 1, "lingering", bench -> new Exchanges(bench).lingering());
    add(round, 1, "departure", bench -> new Exchanges(bench).departure());
    add(round, 1, "shared-burst", Turns::burstIntoSharedQueue);
    add(round, 1, "busy-neighbour", Turns::busyNeighbour);
    add(round, 1, "long-turn", Turns::longTurn);
    add(round, 1, "requests-and-answers", Turns::requestsAndAnswers);
    add(round, 1, "stalled-peers", Turns::stalledPeers);
    add(round, 1, "shared-receive-interrupted", bench -> new Interruptions(bench).sharedReceive());
    add(round, 1, "last-turn", Turns::lastTurn);
    add(round, 2, "answer-interrupted", bench -> new Interruptions(bench).answer());
    add(round, 2, "request-interrupted", bench -> new Interruptions(bench).request());
    add(round, 2, "arrival-interrupted", bench -> new Interruptions(bench).arrival());
    add(round, 1, "refusal-interrupted", bench -> new Interruptions(bench).refusal());
    add(round, 1, "misuse", bench -> new Misuse(bench).run());
    add(round, 1, "malformed-frames", bench -> new Violations(bench).malformedFrames());
    add(round, 1, "wrong-answers", bench -> new Violations(bench).wrongAnswers());
    add(round, 2, "deaf-peers", bench -> new Violations(bench).deafPeers());
    add(round, 1, "foreign-clients", bench -> new Openings(bench).foreignClients());
    add(round, 1, "foreign-servers", bench -> new Openings(bench).foreignServers());
    add(round, 1, "slow-clients", bench -> new Openings(bench).slowClients());
    add(round, 1, "silent-peers", bench -> new Openings(bench).silentPeers());
    add(round, 1, "abandoned-connects", bench -> new Openings(bench).abandonedConnects());
    round.add(Trials::crowd);
    for (int i = 0; i < SUITE_PARTS; i++) {
      int part = i;
      round.add(seed -> conformance(seed, part));
    }
    return List.copyOf(round);
  }

  private static void add(
      List<LongFunction<Verdict>> round, int times, String name, Consumer<Bench> trial) {
    round.addAll(
        Collections.<LongFunction<Verdict>>nCopies(times, seed -> onBench(seed, name, trial)));
  }

  private static Verdict crowd(long seed) {
    return switch (Math.floorMod(Math.floorDiv(seed, ROUND.size()), ROUNDS_PER_CROWD)) {
      case 1 ->
          onBench(seed, "too-many-strangers", bench -> new Openings(bench).tooManyStrangers());
      case 2 -> onBench(seed, "too-many-requests", bench -> new Openings(bench).tooManyRequests());
      case 3 ->
          onBench(seed, "too-many-queue-pairs", bench -> new Misuse(bench).tooManyQueuePairs());
      default -> onBench(seed, "no-descriptors", bench -> new Openings(bench).noDescriptors());
    };
  }

  private static Verdict onBench(long seed, String name, Consumer<Bench> trial) {
    try (Bench bench = new Bench(seed)) {
      trial.accept(bench);
      bench.audit();
      return new Verdict(name, bench.digest(), null);
    } catch (RuntimeException | AssertionError | StackOverflowError e) {
      return new Verdict(name, 0, CaseResult.describe(e));
    }
  }

  private static Verdict conformance(long seed, int part) {
    Subject subject = Subject.piped(seed);
    List<Case> cases =
        CASES.subList(part * CASES.size() / SUITE_PARTS, (part + 1) * CASES.size() / SUITE_PARTS);
    List<CaseResult> results = new ArrayList<>();
    Conformance.run(subject, cases, results::add);
    for (CaseResult result : results) {
      if (result.status() == CaseResult.Status.FAILED) {
        return new Verdict("conformance", 0, result.name() + ": " + result.detail());
      }
    }
    return new Verdict("conformance", Objects.hashCode(subject.facts().get("digest")), null);
  }
}
