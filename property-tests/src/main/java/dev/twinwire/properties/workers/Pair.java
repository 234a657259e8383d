package dev.twinwire.properties.workers;

import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.Listener;
import dev.twinwire.Result;
import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.Worker;
import dev.twinwire.core.inspect.Inspection;
import dev.twinwire.properties.run.Run;
import dev.twinwire.scenarios.conformance.Check;
import dev.twinwire.scenarios.conformance.Testbed;
import dev.twinwire.spi.Host;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Two connected workers of one context, which one thread drives. Every wait has a deadline. */
final class Pair {
  private static final Duration DEADLINE = Duration.ofSeconds(20);
  private static final long SHORTEST_NAP_NANOS = 2_000;
  private static final long LONGEST_NAP_NANOS = 1_000_000;

  /** A worker, and its end of the latest connection. */
  record Side(Worker worker, Endpoint endpoint) {
    Inspection inspection() {
      return (Inspection) worker;
    }
  }

  /** A completion that keeps its one result. */
  static final class Outcome implements Completion {
    private @Nullable Result result;

    @Override
    public void onComplete(Result ended) {
      Check.that(result == null, "a request ended twice");
      result = ended.copy();
    }

    boolean hasEnded() {
      return result != null;
    }
  }

  final Twinwire context;
  private final List<Worker> workers;
  private final Listener listener;

  /** Both ends of every connection, the connecting one first. */
  private final List<Endpoint> endpoints = new ArrayList<>();

  private Pair(Twinwire context) {
    this.context = context;
    workers = List.of(context.newWorker(), context.newWorker());
    listener = workers.getLast().listen(0, incoming -> endpoints.add(incoming.accept()));
  }

  /**
   * Runs one try, and then audits the workers.
   *
   * @param setup on the simulator, it also decides the order of events
   */
  static void run(Run run, Record setup, Settings.Builder settings, Consumer<Pair> body) {
    try (Testbed testbed = run.subject().newTestbed(setup.toString());
        Twinwire context =
            Twinwire.open(testbed.a(), settings.address(testbed.address()).build())) {
      Pair pair = new Pair(context);
      try (Teardown _ = pair::disconnect) {
        pair.connect();
        body.accept(pair);
        pair.workers.forEach(Pair::checkInvariants);
      }
    }
  }

  private interface Teardown extends AutoCloseable {
    @Override
    void close();
  }

  private static void checkInvariants(Worker worker) {
    Check.equal("a worker's own recount", List.of(), ((Inspection) worker).checkInvariants());
  }

  /** Makes a new connection, which {@link #side} has from now on. */
  void connect() {
    Outcome connected = new Outcome();
    endpoints.add(workers.getFirst().connect(listener.address(), new byte[0], connected));
    done("the connect", connected);
  }

  /** A closing worker would wait for its peer, which this thread could then not drive. */
  void disconnect() {
    endpoints.forEach(endpoint -> endpoint.abort(Completion.IGNORE));
    until(
        "the aborts",
        () -> endpoints.stream().allMatch(end -> end.state() == Endpoint.State.CLOSED));
  }

  /** Returns side 0, which connects, or side 1. */
  Side side(int index) {
    return new Side(workers.get(index), endpoints.get(endpoints.size() - 2 + index));
  }

  Host host() {
    return context.host();
  }

  /** Gives one worker turns while the other stands still, and the device time between them. */
  void progress(int side, int turns) {
    for (int i = 0; i < turns; i++) {
      host().park(LONGEST_NAP_NANOS / 10, () -> "the device");
      workers.get(side).progress();
    }
  }

  /** Drives both workers until the condition holds. */
  void until(String what, BooleanSupplier condition) {
    long start = host().nanoTime();
    long nap = SHORTEST_NAP_NANOS;
    while (!condition.getAsBoolean()) {
      if (host().nanoTime() - start > DEADLINE.toNanos()) {
        throw new AssertionError(
            "waited %d s for %s\n%s\n%s"
                .formatted(
                    DEADLINE.toSeconds(),
                    what,
                    workers.getFirst().describePending(),
                    workers.getLast().describePending())
                .strip());
      }
      if (workers.getFirst().progress() + workers.getLast().progress() > 0) {
        nap = SHORTEST_NAP_NANOS;
      } else {
        host().park(nap, () -> what);
        nap = Math.min(2 * nap, LONGEST_NAP_NANOS);
      }
    }
  }

  /** Waits for a request, which must succeed. */
  Result done(String what, Outcome outcome) {
    until(what, outcome::hasEnded);
    Result result = Objects.requireNonNull(outcome.result);
    Check.that(result.isDone(), what + " ended as " + result.status() + ": " + result.detail());
    return result;
  }

  /** Starts a request and waits for it; it must succeed. */
  Result complete(String what, Consumer<Completion> start) {
    Outcome outcome = new Outcome();
    start.accept(outcome);
    return done(what, outcome);
  }
}
