package dev.twinwire.testkit;

import dev.twinwire.LeakException;
import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.faults.FaultyBackend;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Device;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.function.Executable;

/**
 * One host of a {@link Cluster}, with one process. Its context is closed and audited when the test
 * ends. The test's own thread and every program may use it.
 *
 * <p>Where a fault takes {@code k}, 1 means the next occurrence on this node, and less throws
 * {@link IllegalArgumentException}. Several may be planned at once; a restart forgets them. What
 * needs the simulator aborts the test, as skipped, on a real backend.
 */
public final class Node {
  /** One life of the node, from its start or restart. */
  record Life(Backend backend, FaultyBackend faults, Twinwire twinwire) {}

  private final Cluster cluster;
  private final String name;
  private final Stage.Machine machine;
  private final Settings settings;
  private final Map<String, byte[]> stored = new ConcurrentSkipListMap<>();
  private final List<Fault> spared = new CopyOnWriteArrayList<>();
  private volatile @Nullable Supervisor supervisor;
  private volatile Life life;

  Node(Cluster cluster, String name, Stage.Machine machine, Settings settings) {
    this.cluster = cluster;
    this.name = name;
    this.machine = machine;
    this.settings = settings;
    life = open(machine.backend());
  }

  private Life open(Backend backend) {
    FaultyBackend faults = new FaultyBackend(backend);
    if (!cluster.isSimulated()) {
      faults.resolveFirst(cluster::addressesOf);
    }
    return new Life(backend, faults, Twinwire.open(faults, settings));
  }

  /** Notices a restart, also one that was made through {@link #simulated}. */
  private Life life() {
    Backend current = machine.backend();
    if (!current.equals(life.backend)) {
      life = open(current);
    }
    return life;
  }

  /** Returns its name in reports. */
  public String name() {
    return name;
  }

  /**
   * Returns the context that the application under test uses in place of its own. The cluster
   * closes it. After a {@link #restart}, ask again.
   */
  public Twinwire twinwire() {
    return life().twinwire;
  }

  /**
   * Starts this node's application, and waits until the boot has returned. The boot runs again, in
   * the background, after every restart; only with one can {@link Fault#KILL} strike the node. What
   * it creates dies with the process, and the {@link #disk} survives.
   *
   * <p>No fault strikes during this first boot. If a later one ends with a failed request, the
   * process is killed and boots again a second later. Anything else that it throws fails the run.
   *
   * @return this node
   * @throws IllegalStateException if it has a boot already
   */
  public Node boot(Boot application) throws InterruptedException {
    if (supervisor != null) {
      throw new IllegalStateException(name + " has a boot already; start all of it from that one");
    }
    Supervisor created = new Supervisor(cluster, this, application);
    supervisor = created;
    created.bootFirst();
    return this;
  }

  /**
   * Returns the storage that survives kills, as the current process sees it; so ask inside the
   * {@link #boot}. Each {@code put} and {@code remove} is atomic and durable at once, and does
   * nothing once that process has died. Values are copied, and its views are read-only snapshots.
   */
  public Map<String, byte[]> disk() {
    Backend process = machine.backend();
    return new Disk(stored, () -> machine.isAlive() && machine.backend().equals(process));
  }

  /**
   * Keeps these kinds of {@linkplain ClusterTest#faults automatic fault} from this node, and from
   * its connections.
   *
   * @return this node
   */
  public Node spare(Fault kind, Fault... more) {
    spared.add(Objects.requireNonNull(kind, "kind"));
    spared.addAll(List.of(more));
    return this;
  }

  /** Adds a line to this node's lane of the timeline. It does nothing on a real backend. */
  public void note(String text) {
    Objects.requireNonNull(text, "text");
    if (cluster.isSimulated()) {
      cluster.simulation().note(simulated(), text);
    }
  }

  /** Starts a program that has no result. See {@link #submit}. */
  public Task<Void> start(String program, Executable body) {
    return launch(program, false, withoutResult(body));
  }

  /**
   * Starts a program on a thread of this node. The test ends only after it has, and fails if it
   * throws.
   */
  public <T extends @Nullable Object> Task<T> submit(String program, Callable<T> body) {
    return launch(program, false, body::call);
  }

  /**
   * Starts a program that need not end, such as a server's loop; the end of the test interrupts it.
   * It may end by {@link InterruptedException} or by the close of what it waits on.
   */
  public Task<Void> startDaemon(String program, Executable body) {
    return launch(program, true, withoutResult(body));
  }

  @SuppressWarnings("NullAway") // Null is the one value of Void.
  private static Task.Body<Void> withoutResult(Executable body) {
    Objects.requireNonNull(body, "body");
    return () -> {
      body.execute();
      return null;
    };
  }

  private <T extends @Nullable Object> Task<T> launch(
      String program, boolean daemon, Task.Body<T> body) {
    Task<T> task = new Task<>(cluster.director, machine, program, name, daemon, body);
    cluster.add(task);
    return task;
  }

  /**
   * Breaks one connection of each of its workers, without telling the peer.
   *
   * @param index which one, oldest first, modulo their number
   */
  public void failConnection(int index) {
    life().faults.failQueuePair(index);
  }

  /** Takes the device away from each of its open workers. A new worker finds one again. */
  public void removeDevice() {
    life().faults.failDevices();
  }

  /** Has the device refuse the k-th registration of memory. */
  public void refuseRegistration(int k) {
    life().faults.registrations().once(k);
  }

  /** Has the device find no room for the k-th work request. */
  public void refusePost(int k) {
    life().faults.posts().once(k);
  }

  /** Kills the process: its programs stop, and it is not audited. Needs the simulator. */
  public void kill() {
    machine.simulated("killing a node").kill();
  }

  /**
   * Starts a new process, with a new context, after a kill. Its {@link #boot}, if it has one, runs
   * in the background. Needs the simulator.
   *
   * @throws IllegalStateException if the process is alive
   */
  public void restart() {
    SimNode host = machine.simulated("restarting a node");
    if (supervisor == null || host.isAlive()) {
      host.restart();
    } else {
      reboot(() -> {});
    }
  }

  /** Returns the simulated host, for its other faults. Needs the simulator. */
  public SimNode simulated() {
    return machine.simulated("Node.simulated()");
  }

  /** Only a device knows which address it takes when the settings name none. */
  InetAddress address() {
    try (Device device = machine.backend().open(settings.address())) {
      return device.address();
    }
  }

  Settings settings() {
    return settings;
  }

  boolean isSpared(Fault kind) {
    return spared.stream().anyMatch(fault -> fault.covers(kind));
  }

  boolean hasBoot() {
    return supervisor != null;
  }

  boolean isBootingFirst() {
    return supervisor != null && !supervisor.hasEverBooted();
  }

  boolean isUp() {
    return machine.isAlive() && (supervisor == null || supervisor.hasBooted(twinwire()));
  }

  void reboot(Runnable whenUp) {
    Objects.requireNonNull(supervisor).restart(whenUp);
  }

  List<String> closeAndAudit() {
    if (!machine.isAlive()) {
      return List.of();
    }
    Life last = life();
    try {
      last.twinwire.close();
    } catch (LeakException leak) {
      return List.of(name + ": " + leak.getMessage());
    }
    return last.faults.leaks().stream().map(leak -> name + ": " + leak).toList();
  }

  @Override
  public String toString() {
    return name;
  }
}
