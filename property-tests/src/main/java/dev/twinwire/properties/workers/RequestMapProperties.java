package dev.twinwire.properties.workers;

import static dev.twinwire.properties.run.Samples.between;
import static dev.twinwire.properties.run.Samples.oneIn;
import static dev.twinwire.properties.run.Samples.picks;
import static net.jqwik.api.Combinators.combine;

import dev.twinwire.Settings;
import dev.twinwire.properties.run.OnAnyBackend;
import dev.twinwire.properties.run.Run;
import dev.twinwire.properties.run.Samples;
import java.time.Duration;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tuple;
import net.jqwik.api.lifecycle.AddLifecycleHook;

/**
 * {@code request-map}: a client with few ids and few credits, whose server answers when a step says
 * so, beside {@link RequestMapModel}.
 */
@AddLifecycleHook(OnAnyBackend.class)
public final class RequestMapProperties {
  private static final int PACKET_BYTES = 256;
  private static final int EAGER_BYTES = 1000;

  record Setup(int maxRequests, int maxQueuedSends, int maxUnexpectedMessages, int schedule) {}

  enum Kind {
    SEND,
    CALL,
    RECEIVE,
    FLUSH
  }

  sealed interface Step {}

  record Start(Kind kind, int bytes, boolean callbackThrows) implements Step {}

  /** A pick counts back from the latest request; {@code stale} picks among those that ended. */
  record Cancel(int pick, boolean stale) implements Step {}

  record Timeout(int pick, boolean stale, int micros) implements Step {}

  /** The server answers a call that it holds, whether or not its caller still waits. */
  record Reply(int pick) implements Step {}

  /** The server takes the oldest message, or sends one. */
  record Serve(boolean sends) implements Step {}

  record Progress(int side, int turns) implements Step {}

  /** Waits for the requests that were cancelled or have a deadline. */
  record Settle() implements Step {}

  /** Either side ends the connection, and the client makes a new one. */
  record Close(int side, boolean abort) implements Step {}

  @Property(tries = 100)
  void eachIdEndsOnceAndNoneIsLeft(
      @ForAll("setups") Setup setup, @ForAll("steps") List<Step> steps, Run run) {
    Settings.Builder settings =
        Settings.builder()
            .packetBytes(PACKET_BYTES)
            .eagerBytes(EAGER_BYTES)
            .packetWindow(2)
            .maxEndpoints(8)
            .maxOpenCalls(2)
            // A graceful close often waits for a receive that never comes.
            .closeTimeout(Duration.ofMillis(30))
            .maxRequests(setup.maxRequests())
            .maxQueuedSends(setup.maxQueuedSends())
            .maxUnexpectedMessages(setup.maxUnexpectedMessages());
    Pair.run(run, setup, settings, pair -> new RequestMapModel(pair, run, setup).run(steps));
  }

  @Provide
  Arbitrary<Setup> setups() {
    return combine(Arbitraries.of(16, 6, 3), Arbitraries.of(16, 4, 2), between(1, 4), picks())
        .as(Setup::new);
  }

  @Provide
  Arbitrary<List<Step>> steps() {
    Arbitrary<Integer> bytes = Arbitraries.of(8, 3 * PACKET_BYTES, 5 * EAGER_BYTES);
    Arbitrary<Kind> kind =
        Arbitraries.of(Kind.SEND, Kind.SEND, Kind.CALL, Kind.CALL, Kind.RECEIVE, Kind.FLUSH);
    return Samples.steps(
        70,
        Arbitraries.<Step>frequencyOf(
            Tuple.of(14, combine(kind, bytes, oneIn(12)).as(Start::new)),
            Tuple.of(5, combine(picks(), oneIn(3)).as(Cancel::new)),
            Tuple.of(4, combine(picks(), oneIn(3), Arbitraries.of(0, 300, 5000)).as(Timeout::new)),
            Tuple.of(4, picks().map(Reply::new)),
            Tuple.of(4, oneIn(3).map(Serve::new)),
            Tuple.of(10, combine(between(0, 1), between(1, 3)).as(Progress::new)),
            Tuple.of(3, Arbitraries.just(new Settle())),
            Tuple.of(1, combine(between(0, 1), oneIn(2)).as(Close::new))));
  }
}
