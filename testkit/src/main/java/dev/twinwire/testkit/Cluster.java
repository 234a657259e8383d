package dev.twinwire.testkit;

import dev.twinwire.Settings;
import dev.twinwire.sim.Simulation;
import dev.twinwire.spi.Host;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.function.Executable;

/**
 * The nodes of one run of a {@link ClusterTest}. The test's own thread and every program may use
 * it, its nodes and their shared workers. What needs the simulator aborts the test, as skipped, on
 * a real backend.
 *
 * <p>On the simulator threads run one at a time, in virtual time, and the seed decides everything,
 * as long as they are started by {@link Node#start} or the library's executors, and wait only
 * through the library, futures, {@link #sleep} and {@link Task#join}. A thread that waits in any
 * other way fails the run.
 *
 * <p>The simulated clock starts at 2000-01-01T00:00Z. The library's own futures go wholly by
 * virtual time. A plain {@code CompletableFuture} has these limits:
 *
 * <ul>
 *   <li>After {@code get}, the thread runs beside the one that completed the future, until its next
 *       call of the library. If the two share unguarded state meanwhile, the run may not repeat.
 *       Prefer {@code join}, which has no such gap.
 *   <li>The time limits of {@code get}, {@code orTimeout} and {@code delayedExecutor} are in real
 *       time. For a virtual limit, have a scheduled executor complete the future.
 *   <li>Methods such as {@code thenApplyAsync} use the JDK's common pool unless you pass them an
 *       executor. This limit applies to the library's futures too.
 * </ul>
 */
public final class Cluster {
  final Stage stage;
  final Director director;
  final Options options;
  private final long seed;
  private final RandomGenerator random;
  private final List<Node> nodes = new CopyOnWriteArrayList<>();
  private final List<Task<?>> tasks = new CopyOnWriteArrayList<>();
  private final @Nullable Journal journal;
  private final @Nullable Storm storm;

  Cluster(Stage stage, Options options, long seed, @Nullable List<Strike> script) {
    this.stage = stage;
    this.options = options;
    this.seed = seed;
    director = new Director(stage, options.timeout());
    // Neighbouring seeds would give Random nearly the same first value.
    random = new Random(new SplittableRandom(seed).nextLong());
    journal = isSimulated() ? new Journal(simulation()) : null;
    storm = options.faults().isEmpty() ? null : new Storm(this, journal(), nodes, script);
    if (journal != null) {
      simulation().observe(journal);
    }
    if (storm != null) {
      simulation().observe(storm);
    }
  }

  /** Returns the seed of this run. */
  public long seed() {
    return seed;
  }

  /** Returns a thread-safe generator that the seed decides, to vary inputs and faults. */
  public RandomGenerator random() {
    return random;
  }

  /** Returns whether this run is on the simulator. */
  public boolean isSimulated() {
    return options.isSimulated();
  }

  /**
   * Adds a node with the default settings. Its name appears in reports, and a reconnecting endpoint
   * resolves it. On a real backend all nodes share one address, so each needs ports of its own.
   */
  public Node addNode(String name) {
    return addNode(name, Settings.defaults());
  }

  /** Adds a node. The cluster decides its backend and address, whatever the settings say. */
  public Node addNode(String name, Settings settings) {
    Objects.requireNonNull(name, "name");
    Settings own = settings.toBuilder().address(isSimulated() ? null : options.address()).build();
    Node node = new Node(this, name, stage.addMachine(name), own);
    nodes.add(node);
    return node;
  }

  /** Waits, in virtual time on the simulator. */
  public void sleep(Duration span) throws InterruptedException {
    Host host = director.host;
    long nanos = Math.max(0, TimeUnit.NANOSECONDS.convert(span));
    long start = host.nanoTime();
    long left = nanos;
    do {
      host.park(left, () -> "a sleep of " + span);
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      left = nanos - (host.nanoTime() - start);
    } while (left > 0);
  }

  /**
   * Waits until the {@linkplain ClusterTest#faults faults} have run their course: no more will
   * come, every node has booted, and the library has had the time to notice dead connections and to
   * reconnect. It does not hasten that. In a test without faults it returns at once.
   */
  public void awaitCalm() throws InterruptedException {
    if (storm != null) {
      storm.awaitCalm();
    }
  }

  /** Returns whether {@link #awaitCalm} would return at once. */
  public boolean isCalm() {
    return storm == null || storm.isCalm();
  }

  /** Adds a line to the timeline that a failure leaves. It does nothing on a real backend. */
  public void note(String text) {
    Objects.requireNonNull(text, "text");
    if (isSimulated()) {
      simulation().note(null, text);
    }
  }

  /** Loses all packets between two nodes until {@link #heal}. Needs the simulator. */
  public void partition(Node a, Node b) {
    stage.simulation("a partition").link(a.simulated(), b.simulated()).partition();
  }

  /** Ends a partition. Needs the simulator. */
  public void heal(Node a, Node b) {
    stage.simulation("a partition").link(a.simulated(), b.simulated()).heal();
  }

  /**
   * Returns the simulation, for its other faults, its clock and its digest. Do not close it. Needs
   * the simulator.
   */
  public Simulation simulation() {
    return stage.simulation("Cluster.simulation()");
  }

  List<InetAddress> addressesOf(String name) {
    return nodes.stream().filter(node -> node.name().equals(name)).map(Node::address).toList();
  }

  void add(Task<?> task) {
    tasks.add(task);
  }

  Journal journal() {
    return Objects.requireNonNull(journal, "only a simulated run has one");
  }

  List<Storm.Struck> struck() {
    return storm == null ? List.of() : storm.struck();
  }

  /** Runs the test method and its programs, and leaves no fault behind. */
  void runTest(Executable method) throws Throwable {
    if (storm != null) {
      storm.onTestBegins();
    }
    method.execute();
    awaitPrograms();
    if (storm != null) {
      storm.onTestEnds();
    }
  }

  /** Waits for the programs that are no daemons, also those started meanwhile. */
  private void awaitPrograms() throws InterruptedException {
    for (int i = 0; i < tasks.size(); i++) {
      if (!tasks.get(i).isDaemon()) {
        tasks.get(i).awaitEnd();
      }
    }
  }

  /** Stops the daemons, closes every node, and throws if anything is left. */
  void audit() throws InterruptedException {
    awaitPrograms();
    for (int i = 0; i < tasks.size(); i++) {
      tasks.forEach(Task::stopIfDaemon);
      tasks.get(i).awaitEnd();
    }
    List<String> leaks = new ArrayList<>();
    nodes.forEach(node -> leaks.addAll(node.closeAndAudit()));
    if (!leaks.isEmpty()) {
      throw new AssertionError("the audit found leaks:\n  " + String.join("\n  ", leaks));
    }
  }

  void abandon() {
    stage.abandon(nodes.stream().<Runnable>map(node -> node::closeAndAudit).toList());
  }
}
