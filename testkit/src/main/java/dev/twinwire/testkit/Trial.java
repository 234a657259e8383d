package dev.twinwire.testkit;

import dev.twinwire.sim.RunObserver;
import dev.twinwire.sim.SimulationException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.function.Executable;

/** A test's methods run once on one cluster, and what came of it. */
final class Trial {
  private static final Pattern CHECKING_CODE =
      Pattern.compile(
          "(java|jdk|org\\.(junit|opentest4j|assertj|hamcrest)|com\\.google\\.common)\\.");

  final Cluster cluster;

  private final AtomicReference<@Nullable Throwable> foreignThread = new AtomicReference<>();
  private @Nullable Throwable failure;
  private long digest;

  /** Without a script, the seed chooses the faults. */
  Trial(Options options, long seed, @Nullable List<Strike> script) {
    Stage stage = options.isSimulated() ? new SimStage(options, seed) : new RealStage(options);
    cluster = new Cluster(stage, options, seed, script);
    if (options.isSimulated()) {
      cluster.simulation().observe(new ForeignThreads());
    }
  }

  /** Runs a step on a thread of the cluster. If it throws, the run is over. */
  void step(Executable step) throws Throwable {
    guard(() -> cluster.director.drive(step));
  }

  /** Runs the test method, with the faults, until its programs have ended. */
  void test(Executable method) throws Throwable {
    step(() -> cluster.runTest(method));
  }

  /** Audits and closes a run that has passed so far. */
  void finish() throws Throwable {
    step(cluster::audit);
    guard(cluster.stage::close);
  }

  /** Runs a step on the calling thread. If it throws, the run is over. */
  void guard(Executable step) throws Throwable {
    try {
      step.execute();
    } catch (Throwable thrown) {
      failure = thrown;
      digest = cluster.isSimulated() ? cluster.simulation().digest() : 0;
      try {
        cluster.abandon();
      } catch (RuntimeException | AssertionError further) {
        thrown.addSuppressed(further);
      }
      throw thrown;
    }
  }

  /** Returns whether it has failed, or has been skipped. */
  boolean isOver() {
    return failure != null;
  }

  Throwable failure() {
    return Objects.requireNonNull(failure, "it has not failed");
  }

  /** Returns the first sign of a thread that the simulator does not own. */
  @Nullable Throwable foreignThread() {
    return foreignThread.get();
  }

  List<Strike> strikes() {
    return cluster.struck().stream().map(Storm.Struck::strike).toList();
  }

  /** Returns whether both failed with the same kind of exception, from the same line. */
  boolean failedLike(Trial other) {
    return failure != null && symptom(failure).equals(symptom(other.failure()));
  }

  /** Returns whether both also had the same events on the way there. */
  boolean repeats(Trial other) {
    return failedLike(other) && digest == other.digest;
  }

  private static String symptom(Throwable failure) {
    Throwable root =
        Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(16).toList().getLast();
    if (root instanceof SimulationException stuck) {
      return stuck.kind().name();
    }
    return root.getClass().getName()
        + Arrays.stream(root.getStackTrace())
            .filter(frame -> !CHECKING_CODE.matcher(frame.getClassName()).lookingAt())
            .findFirst();
  }

  private final class ForeignThreads implements RunObserver {
    @Override
    public void onForeignThread(Throwable where) {
      if (!cluster.director.isWatcher()
          && foreignThread.compareAndSet(null, where)
          && cluster.options.failOnForeignThreads()) {
        cluster.director.fail(new AssertionError(where.getMessage(), where));
      }
    }
  }
}
