package dev.twinwire.scenarios.harness;

import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.sim.Simulation;
import dev.twinwire.sim.faults.FaultyBackend;
import dev.twinwire.spi.Backend;
import java.lang.foreign.Arena;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.SimpleFormatter;
import org.jspecify.annotations.Nullable;

/**
 * The nodes of one run. Whenever a scenario waits, its thread makes progress on all of them: a
 * software device moves data only while its owner does. A script has a scheduler of its own for
 * that.
 */
public final class Cluster implements AutoCloseable {
  private static final int MAX_REPORTED_LINES = 12;
  private static final int MAX_WARNINGS = 1_000;

  private final Fabric fabric;
  private final boolean slow;
  private final Runner.Options options;
  private final Queue<String> warnings = new ArrayBlockingQueue<>(MAX_WARNINGS);
  private final List<Node> nodes = new ArrayList<>();
  private final List<AutoCloseable> owned = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();
  private Duration patience;
  private int idleRounds;
  private @Nullable Throwable failure;
  private @Nullable Logbook logbook;

  /** Creates a cluster that owns the fabric, and has no nodes yet. */
  public Cluster(Fabric fabric) {
    this(fabric, false, Runner.Options.DEFAULT);
  }

  /**
   * Creates the cluster of a scenario.
   *
   * @param slow whether a round trip takes so long that it should use its smaller counts
   */
  Cluster(Fabric fabric, boolean slow, Runner.Options options) {
    this.fabric = fabric;
    this.slow = slow;
    this.options = options;
    this.patience = Duration.ofSeconds(slow ? 120 : 45);
  }

  /** Adds a node with default settings, on a host of its own. */
  public Node node(String name) {
    return node(name, settings -> settings);
  }

  /** Adds a node on a host of its own. */
  public Node node(String name, UnaryOperator<Settings.Builder> settings) {
    return node(name, settings, _ -> {});
  }

  /** Adds a node on a host of its own, with faults that are there from the start. */
  public Node node(
      String name, UnaryOperator<Settings.Builder> settings, Consumer<FaultyBackend> faults) {
    FaultyBackend host = host(name);
    faults.accept(host);
    return add(name, host, Twinwire.open(host, settings.apply(settings()).build()));
  }

  /** Adds a second worker to the context of a node. */
  public Node sibling(String name, Node of) {
    return add(name, of.faults(), of.context());
  }

  /** Adds a node that stands for another process, whose memory is not this one's to audit. */
  Node unauditedNode(String name, Backend backend) {
    FaultyBackend host = new FaultyBackend(backend);
    return add(name, host, Twinwire.open(host, settings().build()));
  }

  /** Stops driving and auditing a node, and returns false if that had happened before. */
  public boolean forget(Node node) {
    return nodes.remove(node);
  }

  private Node add(String name, FaultyBackend host, Twinwire context) {
    return add(new Node(this, name, host, context));
  }

  /** Takes on a node that was made for this cluster. */
  public <T extends Node> T add(T node) {
    nodes.add(node);
    return node;
  }

  /** Returns a new host with no worker. The audit fails if anything is left on it. */
  public FaultyBackend host(String name) {
    FaultyBackend host = new FaultyBackend(fabric.newHost(name));
    owned.add(() -> Check.equal(List.of(), host.leaks(), "what is left on " + name + "'s host"));
    return host;
  }

  /** Returns default settings, with the local address of this run. */
  public Settings.Builder settings() {
    return Settings.builder().address(fabric.address());
  }

  /** Adds the nodes a and b with default settings, and connects them. */
  public Link link() {
    return link(settings -> settings);
  }

  /** Adds the nodes a and b with the same settings, and connects them. */
  public Link link(UnaryOperator<Settings.Builder> settings) {
    return node("a", settings).connect(node("b", settings));
  }

  /**
   * Starts a program where it can be killed, and drives the cluster until it has started. It has
   * the address of the peer that was killed last, if there is one.
   */
  public Peer launch(Class<? extends Program> program, String... arguments) {
    return fabric.launch(this, program, List.of(arguments));
  }

  /** Returns the address of the other host, if the run checks the link to one. */
  public Optional<InetSocketAddress> remote() {
    return Optional.ofNullable(options.remote());
  }

  /** Closes a resource after the workers, and before the audit of the hosts that exist now. */
  public <T extends AutoCloseable> T own(T resource) {
    owned.add(resource);
    return resource;
  }

  /** Returns a user's arena that stays open until the workers have closed. */
  @SuppressWarnings("MustBeClosedChecker") // The cluster owns it.
  public Arena arena() {
    return own(Arena.ofConfined());
  }

  /** Returns the simulation, for a scenario that places faults more exactly where it can. */
  public Optional<Simulation> simulation() {
    return Optional.ofNullable(fabric.simulator()).map(SimulatedFabric::simulation);
  }

  /** Returns a count that suits the backend's speed, and reports it. */
  public int count(String what, int usual, int whenSlow) {
    int count = options.reducesCounts(slow) ? whenSlow : usual;
    note(count + " " + what);
    return count;
  }

  /** Like {@link #count}, unless the user has chosen the number of iterations. */
  public int iterations(String what, int usual, int whenSlow) {
    int chosen = options.iterations();
    return chosen > 0 ? count(what, chosen, chosen) : count(what, usual, whenSlow);
  }

  /** Adds an observation to the report. */
  public void note(String observation) {
    notes.add(observation);
  }

  /** Returns the warnings that the library has logged. */
  public List<String> warnings() {
    return List.copyOf(warnings);
  }

  /** Returns the time, which is virtual on the simulator. */
  public long nanoTime() {
    return fabric.elapsedNanos();
  }

  /** Returns a time in which a few small exchanges surely finish: the unit for time-outs. */
  public Duration beat() {
    return Duration.ofMillis(slow ? 250 : 50);
  }

  /** Returns by how much something may be late because this process was not scheduled. */
  public Duration slack() {
    return simulation().isPresent() ? Duration.ofMillis(20) : beat().multipliedBy(40);
  }

  /** Sets how long a wait may take before it counts as a hang. */
  public void patience(Duration time) {
    patience = time;
  }

  /** Makes progress once on every running node, or lets time pass if none had anything to do. */
  public void step() {
    int work = 0;
    // By index, so that a round allocates nothing.
    for (int i = 0; i < nodes.size(); i++) {
      work += nodes.get(i).progress();
    }
    rethrowFailure();
    idleRounds = work > 0 ? 0 : idleRounds + 1;
    if (idleRounds > 0) {
      fabric.idle(idleRounds);
    }
  }

  /** Steps until the condition holds, and fails with what everyone waits for if it never does. */
  public void until(String what, BooleanSupplier condition) {
    long start = nanoTime();
    idleRounds = 0;
    while (!condition.getAsBoolean()) {
      if (nanoTime() - start > patience.toNanos()) {
        throw new AssertionError(
            "waited " + patience.toSeconds() + " s for " + what + describePending());
      }
      step();
    }
  }

  /** Steps for this long. */
  public void runFor(Duration time) {
    long start = nanoTime();
    while (nanoTime() - start < time.toNanos()) {
      step();
    }
  }

  /** Steps for a {@link #beat}, to give what must not happen its chance. */
  public void linger() {
    runFor(beat());
  }

  /** Runs checks inside a callback, where the worker would only log their failure. */
  public void guarded(Runnable checks) {
    try {
      checks.run();
    } catch (RuntimeException | AssertionError e) {
      failure = failure == null ? e : failure;
    }
  }

  void rethrowFailure() {
    if (failure instanceof RuntimeException e) {
      throw e;
    }
    if (failure instanceof AssertionError e) {
      throw e;
    }
  }

  /** Returns what each worker waits for, on lines that each begin with a break. */
  public String describePending() {
    StringBuilder text = new StringBuilder();
    for (Node node : nodes) {
      node.describePending()
          .lines()
          .limit(MAX_REPORTED_LINES)
          .forEach(line -> text.append("\n" + node + ": " + line));
    }
    return text.toString();
  }

  void captureWarnings() {
    logbook = new Logbook(this::logged);
  }

  private void logged(LogRecord entry) {
    if (entry.getLevel().intValue() >= Level.WARNING.intValue()) {
      Throwable thrown = entry.getThrown();
      warnings.offer(
          new SimpleFormatter().formatMessage(entry) + (thrown == null ? "" : ": " + thrown));
    }
  }

  List<String> notes() {
    return notes;
  }

  /** Closes everything in good order, and fails if anything was left or went wrong on the way. */
  public void audit() throws Exception {
    nodes.forEach(Node::startClosing);
    until("all endpoints to close", () -> nodes.stream().allMatch(Node::isDisconnected));
    nodes.forEach(Node::finishClosing);
    rethrowFailure();
    nodes.forEach(node -> node.context().close());
    for (Node node : nodes) {
      Check.equal(0, node.context().pinnedBytes(), "bytes that " + node.name() + " still pins");
    }
    while (!owned.isEmpty()) {
      owned.removeLast().close();
    }
    Check.equal(List.of(), fabric.violations(), "violations that the device saw");
  }

  /** Frees what a failed run has left, so that the next starts afresh. Audits nothing. */
  @Override
  public void close() {
    // A simulation takes its hosts with it.
    if (fabric.simulator() == null) {
      nodes.forEach(node -> guarded(node::abandon));
      nodes.forEach(node -> guarded(node.context()::close));
    }
    while (!owned.isEmpty()) {
      try {
        owned.removeLast().close();
      } catch (Exception | AssertionError _) {
        // The failure that kept the audit from getting here is the one to report.
      }
    }
    fabric.close();
    if (logbook != null) {
      logbook.close();
    }
  }
}
