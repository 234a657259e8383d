package dev.twinwire.properties.workers;

import static dev.twinwire.properties.run.Samples.between;
import static dev.twinwire.properties.run.Samples.oneIn;
import static dev.twinwire.properties.run.Samples.picks;
import static net.jqwik.api.Combinators.combine;

import dev.twinwire.Inbox;
import dev.twinwire.Settings;
import dev.twinwire.properties.run.OnAnyBackend;
import dev.twinwire.properties.run.Run;
import dev.twinwire.properties.run.Samples;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tuple;
import net.jqwik.api.lifecycle.AddLifecycleHook;

/**
 * {@code tagged-discard}: one sender and one receiver, beside {@link TaggedDiscardModel}. The
 * packet window is so small that a message stays half-arrived, on any device, while only the
 * receiver runs.
 */
@AddLifecycleHook(OnAnyBackend.class)
public final class TaggedDiscardProperties {
  static final int PACKET_BYTES = 256;
  static final int EAGER_BYTES = 2048;

  record Setup(int packetWindow, int unexpectedBytes, boolean zeroCopyReceives, int schedule) {}

  /** The messages whose tag agrees under the mask, asked of the worker or of its endpoint. */
  record Filter(long tag, long mask, boolean anySource) {
    boolean matches(long other) {
      return ((tag ^ other) & mask) == 0;
    }
  }

  /** What becomes of a message. */
  enum Fate {
    DISCARD,
    RECEIVE,
    /** A receive with too little room for most messages. */
    TRUNCATE
  }

  sealed interface Step {}

  /** With {@code begin}, the receiver alone then runs, so that the message begins to arrive. */
  record Send(long tag, int bytes, boolean begin) implements Step {}

  /** A receive or discard, which waits for its message if need be. */
  record Post(Filter filter, Fate fate) implements Step {}

  record Peek(Filter filter) implements Step {}

  record TryClaim(Filter filter) implements Step {}

  /** A claim that waits for its message if need be. */
  record AwaitClaim(Filter filter) implements Step {}

  record UseClaim(int pick, Fate fate) implements Step {}

  record Progress(int side, int turns) implements Step {}

  /** Lets every message begin to arrive, and ends what has matched. */
  record Settle() implements Step {}

  @Property(tries = 100)
  void eachMessageMeetsTheRequestThatTheModelNames(
      @ForAll("setups") Setup setup, @ForAll("steps") List<Step> steps, Run run) {
    Settings.Builder settings =
        Settings.builder()
            .packetBytes(PACKET_BYTES)
            .eagerBytes(EAGER_BYTES)
            .maxEndpoints(4)
            .packetWindow(setup.packetWindow())
            .endpointUnexpectedBytes(setup.unexpectedBytes())
            .sharedUnexpectedBytes(setup.unexpectedBytes())
            .zeroCopyReceives(setup.zeroCopyReceives());
    Pair.run(run, setup, settings, pair -> new TaggedDiscardModel(pair, run).run(steps));
  }

  @Provide
  Arbitrary<Setup> setups() {
    return combine(between(2, 4), Arbitraries.of(64 << 10, 2 * EAGER_BYTES), oneIn(2), picks())
        .as(Setup::new);
  }

  @Provide
  Arbitrary<List<Step>> steps() {
    Arbitrary<Long> tag = Arbitraries.of(0L, 1L, Long.MIN_VALUE);
    Arbitrary<Filter> filter =
        combine(tag, Arbitraries.of(Inbox.ANY_TAG, Inbox.EXACT, 1L), oneIn(2)).as(Filter::new);
    Arbitrary<Integer> bytes =
        Arbitraries.frequencyOf(
            Tuple.of(2, between(0, PACKET_BYTES)),
            Tuple.of(4, between(EAGER_BYTES / 2 + 1, EAGER_BYTES)),
            Tuple.of(2, Arbitraries.of(EAGER_BYTES + 1, 3 * EAGER_BYTES)));
    Arbitrary<Fate> fate = Arbitraries.of(Fate.DISCARD, Fate.DISCARD, Fate.RECEIVE, Fate.TRUNCATE);
    return Samples.steps(
        50,
        Arbitraries.<Step>frequencyOf(
            Tuple.of(8, combine(tag, bytes, oneIn(2)).as(Send::new)),
            Tuple.of(4, combine(filter, fate).as(Post::new)),
            Tuple.of(2, filter.map(Peek::new)),
            Tuple.of(2, filter.map(TryClaim::new)),
            Tuple.of(1, filter.map(AwaitClaim::new)),
            Tuple.of(3, combine(picks(), fate).as(UseClaim::new)),
            Tuple.of(3, combine(between(0, 1), between(1, 3)).as(Progress::new)),
            Tuple.of(2, Arbitraries.just(new Settle()))));
  }
}
