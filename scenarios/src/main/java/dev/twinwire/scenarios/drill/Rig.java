package dev.twinwire.scenarios.drill;

import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.harness.ForwardingBackend;
import dev.twinwire.scenarios.harness.Logbook;
import dev.twinwire.sim.Profile;
import dev.twinwire.sim.Program;
import dev.twinwire.sim.Resources;
import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Simulation;
import dev.twinwire.spi.Backend;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import org.jspecify.annotations.Nullable;

/** The simulation of one race: its nodes, its application threads, its log and its audit. */
final class Rig implements AutoCloseable {
  static final long MILLISECOND = 1_000_000;
  static final long SECOND = 1000 * MILLISECOND;

  /** More than preemptions add up to, and less than the timers that would hide a lost wake-up. */
  static final long PROMPTLY = 300 * MILLISECOND;

  static final long CLOSE_TIMEOUT = SECOND;

  private static final long PATIENCE = 40 * SECOND;

  /** Is bound on the application's threads and on the library's. */
  private static final ScopedValue<Rig> CURRENT = ScopedValue.newInstance();

  /** Some steps of an application thread. */
  interface Task {
    void run() throws Exception;
  }

  final Dice dice;
  final Simulation simulation;
  final Preemption preemption;

  /** Parts of the errors that the library may log. */
  final List<String> expectedErrors = new ArrayList<>();

  private final Logbook logbook = new Logbook(this::logged);
  private final SimNode application;
  private final List<Twinwire> contexts = new ArrayList<>();
  private final List<Program> programs = new ArrayList<>();
  private @Nullable Throwable failure;

  Rig(long seed) {
    dice = new Dice(seed);
    simulation =
        Simulation.builder()
            .seed(seed)
            .profile(Profile.named(dice.of(List.of("rxe", "strict", "mlx5"))))
            .clockOrigin(dice.of(0, 0, -SECOND, Long.MAX_VALUE - dice.magnitude(50 * MILLISECOND)))
            .manual(true)
            .patience(Duration.ofSeconds(10))
            .build();
    application = simulation.addNode("application");
    preemption = new Preemption(simulation, new Dice(~seed));
  }

  static @Nullable Rig current() {
    return CURRENT.isBound() ? CURRENT.get() : null;
  }

  /** Opens a context on a node of its own, whose keepalives come too late to hide anything. */
  Twinwire context(UnaryOperator<Settings.Builder> changes) {
    Settings.Builder settings =
        Settings.builder()
            .packetBytes(1024)
            .packetWindow(4)
            .sharedReceiveBuffers(16)
            .eagerBytes(600)
            .maxEndpoints(32)
            .pinLimitBytes(3 << 20)
            .keepaliveInterval(Duration.ofSeconds(20))
            .peerTimeout(Duration.ofSeconds(20))
            .closeTimeout(Duration.ofNanos(CLOSE_TIMEOUT));
    contexts.add(
        Twinwire.open(
            new Adopting(simulation.addNode().backend()), changes.apply(settings).build()));
    return contexts.getLast();
  }

  /** Returns the node of the newest context. */
  SimNode node() {
    return simulation.nodes().getLast();
  }

  long now() {
    return simulation.elapsed().toNanos();
  }

  /** Sleeps without regard to interrupts. A callback may do so too. */
  void sleep(long nanos) {
    simulation.advance(Duration.ofNanos(nanos));
  }

  /** Sleeps for anything from no time to that of a few operations. */
  void dawdle() {
    sleep(dice.magnitude(4000) * 1000);
  }

  Program start(String name, Task task) {
    programs.add(application.start(name, adopted(() -> guard(task))));
    return programs.getLast();
  }

  /** Runs tasks side by side, the first on this thread, and waits for them. */
  void together(Task first, Task... others) throws Exception {
    List<Program> started = new ArrayList<>();
    for (Task other : others) {
      started.add(start("a rival", other));
    }
    first.run();
    started.forEach(Program::join);
  }

  /** Runs checks where what they throw would be swallowed, and keeps the first failure. */
  void guard(Task task) {
    try {
      task.run();
    } catch (Exception | AssertionError e) {
      failure = failure == null ? e : failure;
    }
  }

  void within(long nanos, String what, Task task) throws Exception {
    long start = now();
    task.run();
    Check.atMost(nanos, now() - start, "nanoseconds for " + what);
  }

  void until(String what, BooleanSupplier condition) {
    long start = now();
    while (failure == null && !condition.getAsBoolean()) {
      Check.that(now() - start < PATIENCE, "the wait for " + what + " ends");
      sleep(Math.max(MILLISECOND, (now() - start) / 2));
    }
    if (failure != null) {
      throw failure instanceof AssertionError e
          ? e
          : new AssertionError(failure.toString(), failure);
    }
  }

  /** Runs a race and what it has started to their end, and finds nothing left. */
  void run(Task race) {
    start("the drill", race);
    until("its threads", () -> programs.stream().allMatch(Program::isDone));
    Program closer = start("the audit", () -> contexts.forEach(Twinwire::close));
    until("the contexts to close", closer::isDone);
    until("the library's threads", preemption::haveThreadsEnded);
    for (SimNode node : simulation.nodes()) {
      Check.equal(Resources.NONE, node.resources(), "what is left on a node");
    }
    contexts.forEach(context -> Check.equal(0, context.pinnedBytes(), "bytes that stay pinned"));
    Check.equal(List.of(), simulation.violations(), "violations that the device saw");
  }

  private Runnable adopted(Runnable body) {
    return () -> ScopedValue.where(CURRENT, this).run(body);
  }

  private void logged(LogRecord entry) {
    String text = entry.getMessage() + ": " + entry.getThrown();
    if (equals(current()) && entry.getLevel().intValue() >= Level.SEVERE.intValue()) {
      guard(() ->
          Check.that(
              expectedErrors.stream().anyMatch(text::contains), "this is not logged: " + text));
    }
  }

  @Override
  public void close() {
    preemption.end();
    try (logbook) {
      simulation.close();
    }
  }

  /** Makes the threads that the library starts part of the race. */
  private final class Adopting extends ForwardingBackend {
    Adopting(Backend backend) {
      super(backend);
    }

    @Override
    public Thread startThread(String name, Runnable body) {
      return host.startThread(name, adopted(body));
    }
  }
}
