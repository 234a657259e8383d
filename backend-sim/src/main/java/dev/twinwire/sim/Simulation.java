package dev.twinwire.sim;

import dev.twinwire.sim.SimThread.Sleep;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Host;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A cluster of simulated hosts and NICs, in virtual time, in which one seed decides everything.
 *
 * <p>Time passes only while a thread waits: in {@link Host#park}, {@link Device#await}, a method of
 * this class or, unless the simulation is {@linkplain Builder#manual manual}, an empty poll. The
 * thread that created the simulation and those that its nodes start run one at a time, and switch
 * only at those points. Other threads may call anything safely, but make the run unrepeatable.
 *
 * <p>The simulator makes restricted FFM calls. Pass {@code
 * --enable-native-access=dev.twinwire.sim}, or {@code ALL-UNNAMED} on the class path, to avoid the
 * JVM's warning.
 *
 * <p><b>Events.</b> Each of these steps is a separate event after a seeded delay, so they come in
 * any order that verbs allows. The seed also makes some kinds of step slow for a whole run.
 *
 * <ul>
 *   <li>A packet is read from memory. A buffer that changes after the post is sent changed, because
 *       the post copies only inline data.
 *   <li>A packet lands. A message can be half there, and can land after its sender has died.
 *   <li>An RDMA read is answered, one packet at a time.
 *   <li>An acknowledgement arrives. Either end may complete first.
 *   <li>A completion enters its queue. Sends and receives have no order between them.
 *   <li>A connection message arrives, and later its event is ready. Data can come before {@code
 *       Established}, and {@code Disconnected} before the last completions.
 * </ul>
 *
 * <p>A handshake ends in {@code Unreachable} after 3 s without a path, or 60 s without a decision.
 * An idle queue pair (QP) causes no events. Nor does a send that retries for ever because the
 * receiver is not ready (RNR).
 *
 * <p><b>Threads.</b> Hold no lock across a wait, and wait only through the library. A node's thread
 * may also wait on a plain {@code CompletableFuture}, but the thread that created the simulation
 * may not. Prefer {@code join}: after {@code get}, the thread runs beside the one that completed
 * the future until its next call of the library. While the JDK's common pool is busy, a wait on a
 * plain future holds virtual time still, for up to half the {@linkplain Builder#patience(Duration)
 * patience}. A thread that only spins is never reported as hung, so give such a loop a deadline.
 *
 * <p><b>Differences from a real NIC.</b>
 *
 * <ul>
 *   <li>A packet that is sent again after a partition carries the bytes that were first read. After
 *       an RNR, the bytes are read again.
 *   <li>A message whose receive overruns a completion queue has already been acknowledged.
 *       Soft-RoCE withholds that acknowledgement.
 *   <li>A killed process's memory is freed only when the simulation closes.
 * </ul>
 */
public final class Simulation implements AutoCloseable {
  private final World world;
  private final Fabric fabric;

  private Simulation(Settings settings) {
    world = new World(settings);
    fabric = new Fabric(world);
  }

  /** Returns an automatic simulation with the {@code strict} profile. */
  public static Simulation create(long seed) {
    return builder().seed(seed).build();
  }

  /** Returns an automatic simulation. */
  public static Simulation create(long seed, Profile profile) {
    return builder().seed(seed).profile(profile).build();
  }

  /** Returns a builder that starts from seed 0, the {@code strict} profile and automatic mode. */
  public static Builder builder() {
    return new Builder();
  }

  /** Returns the seed. */
  public long seed() {
    return world.settings.seed();
  }

  /** Returns the profile of nodes that are not given their own. */
  public Profile profile() {
    return world.settings.profile();
  }

  /** Adds a node named after its index, such as {@code node0}. */
  public SimNode addNode() {
    synchronized (world) {
      return addNode("node" + fabric.nodes.size());
    }
  }

  /** Adds a node with a name for reports, which is also its host name. Nodes may share one. */
  public SimNode addNode(String name) {
    return addNode(name, profile());
  }

  /** Adds a node with a device of its own kind. */
  public SimNode addNode(String name, Profile profile) {
    synchronized (world) {
      world.enter();
      return fabric.addNode(Objects.requireNonNull(name), Objects.requireNonNull(profile));
    }
  }

  /** Returns the nodes, by index. */
  public List<SimNode> nodes() {
    synchronized (world) {
      return List.copyOf(fabric.nodes);
    }
  }

  /** Returns the path between two nodes, which is the same in both directions. */
  public Link link(SimNode a, SimNode b) {
    synchronized (world) {
      return fabric.link(a, b);
    }
  }

  /**
   * Runs the next event and moves the clock to it, however far off it is. Threads that are ready
   * run first, and that counts as the step.
   *
   * @return false if the simulation {@linkplain #isIdle is idle}
   */
  public boolean step() {
    synchronized (world) {
      world.enter();
      if (!world.scheduler.hasReadyThreads() && !world.isStepping()) {
        boolean busy = !world.agenda.isEmpty();
        if (busy) {
          world.runNext();
        }
        world.scheduler.throwFailure(world.scheduler.enter());
        return busy;
      }
    }
    advanceNanos(0);
    return true;
  }

  /** Steps until idle. This never returns while a thread keeps waking on a timer. */
  public void runUntilIdle() {
    boolean busy = true;
    while (busy) {
      busy = step();
    }
  }

  /** Lets virtual time pass, with all the events and threads that are due. Any thread's sleep. */
  public void advance(Duration span) {
    long nanos = World.nanos(span);
    if (nanos == World.FOR_EVER) {
      throw new IllegalArgumentException("cannot advance by " + span + "; the most is 36 years");
    }
    advanceNanos(nanos);
  }

  private void advanceNanos(long nanos) {
    world.scheduler.sleep(Sleep.ADVANCE, nanos, SimThread.TIME, null);
  }

  /**
   * Runs until every program from {@link SimNode#start} is done, also those started meanwhile.
   *
   * @throws SimulationException if a thread fails, waits outside the SPI or can never be woken
   */
  public void run() {
    for (Program next = oldestProgram(); next != null; next = oldestProgram()) {
      next.join();
    }
  }

  private @Nullable Program oldestProgram() {
    synchronized (world) {
      world.scheduler.throwFailure(world.scheduler.enter());
      fabric.programs.removeIf(Program::isDone);
      return fabric.programs.peek();
    }
  }

  /** Returns whether nothing is scheduled. Work that waits for a receive counts as nothing. */
  public boolean isIdle() {
    return nanosToNextEvent() == Host.UNLIMITED;
  }

  /** Returns how far {@link #step} would move the clock, or {@link Host#UNLIMITED} if idle. */
  public long nanosToNextEvent() {
    synchronized (world) {
      return world.scheduler.hasReadyThreads() ? 0 : world.nanosToNext();
    }
  }

  /** Returns the clock of every node's {@link Host}. */
  public long nanoTime() {
    synchronized (world) {
      return world.nanoTime();
    }
  }

  /** Returns the virtual time since the start. */
  public Duration elapsed() {
    synchronized (world) {
      return Duration.ofNanos(world.now());
    }
  }

  /** Returns how many events have run. Waking a thread is not one. */
  public long events() {
    synchronized (world) {
      return world.events();
    }
  }

  /**
   * Runs an action as soon as this many more events have run; for 0, at once. It runs on whichever
   * thread is stepping, and may inject faults but not wait.
   */
  public void afterEvents(long count, Runnable action) {
    Objects.requireNonNull(action, "action");
    if (count < 0) {
      throw new IllegalArgumentException("a count of events cannot be negative: " + count);
    }
    if (count == 0) {
      action.run();
      return;
    }
    synchronized (world) {
      world.enter();
      world.afterEvents(count, action);
    }
  }

  /** Runs an action after some virtual time, under the rules of {@link #afterEvents}. */
  public void after(Duration delay, Runnable action) {
    synchronized (world) {
      world.enter();
      world.after(World.nanos(delay), Objects.requireNonNull(action, "action"));
    }
  }

  /**
   * Stands in for {@link Device#await} where the caller steps by hand and must not sleep. Returns
   * whether that call would return now, and if so uses up the wake-up as it would.
   */
  public boolean tryAwait(Device device) {
    if (!(device instanceof SimDevice own) || !own.world.equals(world)) {
      throw new IllegalArgumentException("the device is not one of this simulation");
    }
    return own.tryAwait();
  }

  /**
   * Adds an observer of all DMA. It can find DMA into a freed buffer inside a live slab, which
   * {@link #violations} cannot show.
   */
  public void observeDma(DmaObserver observer) {
    synchronized (world) {
      fabric.observers.add(Objects.requireNonNull(observer, "observer"));
    }
  }

  /** Adds an observer of the run. */
  public void observe(RunObserver observer) {
    world.observers.add(Objects.requireNonNull(observer, "observer"));
  }

  /** Adds a line to the trace and the digest, for a node or for none. */
  public void note(@Nullable SimNode node, String text) {
    synchronized (world) {
      world.scheduler.identify();
      int index = node == null ? TraceEvent.NO_NODE : node.index();
      world.tracer.add(index, TraceEvent.Kind.NOTE, 0, 0, 0, text);
    }
  }

  /** Returns a hash of all trace events so far, whether or not they are kept. */
  public long digest() {
    synchronized (world) {
      return world.tracer.digest();
    }
  }

  /**
   * Returns a copy of the events kept; none unless {@link Builder#trace} asked for them.
   *
   * <p>Events hold no real address, real time or payload. To find where two runs part, compare
   * their traces for the first unequal event.
   */
  public List<TraceEvent> trace() {
    synchronized (world) {
      return world.tracer.events();
    }
  }

  /** Returns a copy of the first 1,000 violations. Nothing is thrown for them: check this. */
  public List<Violation> violations() {
    synchronized (world) {
      return world.tracer.violations();
    }
  }

  /**
   * Ends all simulated threads and frees all simulated memory, whose scopes end. Digest, trace,
   * violations and counts stay readable. May be repeated.
   *
   * @throws SimulationException if a failure has not been thrown yet
   * @throws IllegalStateException if an action or observer calls it
   */
  @Override
  public void close() {
    synchronized (world) {
      if (world.isClosed()) {
        return;
      }
      if (world.isStepping()) {
        throw new IllegalStateException("an action or observer must not close the simulation");
      }
      world.markClosed();
    }
    SimulationException failure = world.scheduler.dismissAll();
    synchronized (world) {
      fabric.processes.forEach(process -> process.memory.dispose());
    }
    if (failure != null) {
      throw failure;
    }
  }

  /** Collects the choices. */
  public static final class Builder {
    private static final int DEFAULT_TRACE_LIMIT = 1_000_000;

    private long seed;
    private Profile profile = Profile.strict();
    private boolean manual;
    private boolean singleThreaded;
    private boolean realGarbageCollection;
    private int traceLimit;
    private long clockOrigin;
    private Duration quietPeriod = Duration.ofMinutes(2);
    private Duration patience = Duration.ofSeconds(2);

    private Builder() {}

    /** Sets the seed. */
    public Builder seed(long value) {
      seed = value;
      return this;
    }

    /** Sets the profile of nodes that are not given their own. */
    public Builder profile(Profile value) {
      profile = Objects.requireNonNull(value, "profile");
      return this;
    }

    /**
     * Makes polling and posting advance nothing, for a caller that steps by hand.
     *
     * <p>Otherwise an empty poll takes up to 2 microseconds. It also takes 1/128 of the time since
     * anything happened, up to 1 ms.
     */
    public Builder manual(boolean value) {
      manual = value;
      return this;
    }

    /**
     * Confines mappings and scripted arenas to the thread that makes them, which makes closing them
     * far cheaper, and forbids starting threads.
     */
    public Builder singleThreaded(boolean value) {
      singleThreaded = value;
      return this;
    }

    /**
     * Lets the JVM's collector take memory whose region is suspended, as a real device does. No
     * seed governs the collector, so such a run may not repeat. By default that memory stays
     * reachable, and only {@link ScriptedArena#collect} ends an automatic arena.
     */
    public Builder realGarbageCollection(boolean value) {
      realGarbageCollection = value;
      return this;
    }

    /** Says whether to keep the latest million trace events. It does not change the run. */
    public Builder trace(boolean value) {
      return traceLimit(value ? DEFAULT_TRACE_LIMIT : 0);
    }

    /** Keeps this many of the latest trace events. */
    public Builder traceLimit(int events) {
      if (events < 0) {
        throw new IllegalArgumentException("a trace limit cannot be negative: " + events);
      }
      traceLimit = events;
      return this;
    }

    /** Sets the first reading of the clock; one near {@link Long#MAX_VALUE} makes it wrap. */
    public Builder clockOrigin(long nanoTime) {
      clockOrigin = nanoTime;
      return this;
    }

    /**
     * Sets how much virtual time may pass with only keepalives and housekeeping before that is a
     * hang; 2 minutes by default. It should exceed the library's longest time-out.
     */
    public Builder quietPeriod(Duration value) {
      quietPeriod = requirePositive("quietPeriod", value);
      return this;
    }

    /**
     * Sets how much real time a thread may block outside the SPI while others wait for the turn; 2
     * seconds by default. It may compute for 30 times as long. Raise it under a debugger.
     */
    public Builder patience(Duration value) {
      patience = requirePositive("patience", value);
      return this;
    }

    /** Returns a simulation, in which the calling thread has the turn. */
    public Simulation build() {
      return new Simulation(
          new Settings(
              seed,
              profile,
              manual,
              singleThreaded,
              realGarbageCollection,
              traceLimit,
              clockOrigin,
              World.nanos(quietPeriod),
              World.nanos(patience)));
    }

    private static Duration requirePositive(String name, Duration value) {
      if (!value.isPositive()) {
        throw new IllegalArgumentException(name + " must be positive, not " + value);
      }
      return value;
    }
  }
}
