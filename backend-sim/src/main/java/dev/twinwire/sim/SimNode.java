package dev.twinwire.sim;

import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.Host;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

/**
 * One simulated host, with one NIC and one process, and the faults that can befall them. Where a
 * method takes {@code k}, 1 means the next occurrence on this node; several may be planned at once.
 */
public final class SimNode {
  final Faults faults = new Faults();

  private final Fabric fabric;
  private final World world;
  private final int index;
  private final String name;
  private final InetAddress address;
  private final Profile profile;
  private SimProcess process;
  private long pinLimitBytes;

  SimNode(Fabric fabric, int index, String name, InetAddress address, Profile profile) {
    this.fabric = fabric;
    this.world = fabric.world;
    this.index = index;
    this.name = name;
    this.address = address;
    this.profile = profile;
    pinLimitBytes = profile.pinLimitBytes();
    process = new SimProcess(fabric, this);
    fabric.processes.add(process);
  }

  /** Returns its place among the simulation's nodes, from 0. */
  public int index() {
    return index;
  }

  /** Returns its name in reports. */
  public String name() {
    return name;
  }

  /**
   * Returns its address, {@code 10.0.0.1} and up, which means something only inside the simulation.
   */
  public InetAddress address() {
    return address;
  }

  /** Returns the kind of its device. */
  public Profile profile() {
    return profile;
  }

  /** Returns the devices and host of the current process; after {@link #restart}, ask again. */
  public Backend backend() {
    return process();
  }

  /**
   * Starts a thread of this node's process, which first runs when the caller waits. What it throws
   * is reported as {@link SimulationException.Kind#THREAD_FAILED}.
   */
  public Program start(String programName, Runnable body) {
    Objects.requireNonNull(body, "body");
    synchronized (world) {
      world.enter();
      Program program = new Program(world, programName);
      world.scheduler.start(process, programName, body, program::finish);
      fabric.programs.add(program);
      return program;
    }
  }

  /** Returns an arena whose addresses, real and virtual, are reused as soon as it ends. */
  public ScriptedArena newArena() {
    synchronized (world) {
      world.enter();
      return new ScriptedArena(world, process.memory);
    }
  }

  /** Returns what the current process holds. A dead one holds nothing. */
  public Resources resources() {
    synchronized (world) {
      return process.resources();
    }
  }

  /** Returns whether the process runs. */
  public boolean isAlive() {
    synchronized (world) {
      return process.isAlive();
    }
  }

  /**
   * Kills the process. Its peers get {@link Event.Disconnected}, and packets already sent may still
   * land. Its threads unwind with an {@link Error} from their current and every later SPI call. To
   * any other thread, its devices look removed.
   */
  public void kill() {
    fabric.inject(this, "kill", () -> process.die());
  }

  /** Kills the whole host, so that its peers are told nothing and get no answers. */
  public void powerOff() {
    fabric.inject(
        this,
        "power off",
        () -> {
          faults.poweredOff = true;
          process.die();
        });
  }

  /**
   * Starts a new process at the same address, with power, a device and no planned faults.
   *
   * @throws IllegalStateException if the process is alive
   */
  public void restart() {
    if (isAlive()) {
      throw new IllegalStateException(name + " is alive; kill it before a restart");
    }
    fabric.inject(
        this,
        "restart",
        () -> {
          faults.poweredOff = false;
          faults.deviceRemoved = false;
          faults.clearPlanned();
          process = new SimProcess(fabric, this);
          fabric.processes.add(process);
        });
  }

  /**
   * Stops the process's threads, each at its current or next wait, as a long garbage collection
   * does. The NIC works on. A kill ends the pause.
   */
  public void pause() {
    fabric.inject(this, "pause", () -> process.setPaused(true));
  }

  /** Ends a pause. */
  public void unpause() {
    fabric.inject(this, "unpause", () -> process.setPaused(false));
  }

  /** Freezes the NIC: it moves, answers and completes nothing. The process runs on. */
  public void stall() {
    fabric.inject(this, "stall", () -> faults.stalled = true);
  }

  /** Ends a stall. */
  public void resume() {
    fabric.inject(this, "resume", () -> faults.stalled = false);
  }

  /** Adds this latency to what is sent to or from the node from now on; zero ends it. */
  public void delay(Duration latency) {
    long nanos = World.nanos(latency);
    fabric.inject(this, "delay of " + latency, () -> faults.delayNanos = nanos);
  }

  /** Takes the port down, which partitions it from all nodes, or up; with the event for it. */
  public void setPortActive(boolean active) {
    fabric.inject(
        this,
        active ? "port up" : "port down",
        () -> {
          if (faults.portDown == active) {
            faults.portDown = !active;
            process.devices.forEach(device -> device.report(new Event.PortChanged(active)));
          }
        });
  }

  /** Removes the NIC. Open devices get {@link Event.DeviceFailed}; their work never completes. */
  public void removeDevice() {
    fabric.inject(
        this,
        "remove device",
        () -> {
          faults.deviceRemoved = true;
          process.devices.forEach(device -> device.breakDown("the device was removed"));
        });
  }

  /** Puts the NIC back, so that it can be opened again. Devices that failed stay failed. */
  public void restoreDevice() {
    fabric.inject(this, "restore device", () -> faults.deviceRemoved = false);
  }

  /** Returns where each connected queue pair leads, in the order of {@link #failQueuePair}. */
  public List<SimNode> peers() {
    synchronized (world) {
      return process.connectedQueuePairs().stream()
          .map(queuePair -> queuePair.route().peer().process.node)
          .toList();
    }
  }

  /**
   * Puts one connected queue pair in the error state, with {@link Event.QueuePairFailed}.
   *
   * @param pick its place in order of creation, modulo their number
   * @return false if none is connected
   */
  public boolean failQueuePair(int pick) {
    synchronized (world) {
      List<SimQueuePair> connected = process.connectedQueuePairs();
      if (connected.isEmpty()) {
        return false;
      }
      SimQueuePair victim = connected.get(Math.floorMod(pick, connected.size()));
      fabric.inject(
          this, "fail queue pair " + victim.number(), () -> victim.failWith("injected fault"));
      return true;
    }
  }

  /** Changes how many bytes may be pinned. What is pinned already stays. */
  public void setPinLimit(long bytes) {
    long checked = profile.withPinLimit(bytes).pinLimitBytes();
    fabric.inject(this, "pin limit " + bytes, () -> pinLimitBytes = checked);
  }

  /** Makes the k-th registration throw {@code NO_RESOURCES}. */
  public void refuseRegistration(int k) {
    plan("refuse registration", faults.registrations, k, 0);
  }

  /** Makes the k-th {@link Host#map} throw {@code NO_RESOURCES}. */
  public void refuseMapping(int k) {
    plan("refuse mapping", faults.mappings, k, 0);
  }

  /** Makes the k-th request for a send queue find no room, so that its post stops short. */
  public void refusePost(int k) {
    plan("refuse post", faults.posts, k, 0);
  }

  /** Makes the k-th request for a receive queue find no room, so that its post stops short. */
  public void refuseReceive(int k) {
    plan("refuse receive", faults.receives, k, 0);
  }

  /** Rejects the k-th connection request that reaches this node, unseen by its process. */
  public void rejectConnection(int k) {
    plan("reject connection", faults.connectRequests, k, 0);
  }

  /** Loses the k-th request, established, rejected, unreachable or disconnected event. */
  public void loseConnectionEvent(int k) {
    plan("lose connection event", faults.connectionEvents, k, World.FOR_EVER);
  }

  /** Delays the k-th such event, and later ones of its connection. Data is not delayed. */
  public void delayConnectionEvent(int k, Duration delay) {
    plan("delay connection event", faults.connectionEvents, k, World.nanos(delay));
  }

  /** Forgets the refusals, rejections, losses and delays that have not struck yet. */
  public void clearPlannedFaults() {
    fabric.inject(this, "clear planned faults", faults::clearPlanned);
  }

  private void plan(String what, Faults.Countdown countdown, int k, long value) {
    if (k < 1) {
      throw new IllegalArgumentException("k counts from 1, the next occurrence; got " + k);
    }
    fabric.inject(this, "plan to " + what + " " + k, () -> countdown.plan(k, value));
  }

  SimProcess process() {
    synchronized (world) {
      return process;
    }
  }

  long pinLimitBytes() {
    return pinLimitBytes;
  }

  void trace(TraceEvent.Kind kind, long subject, long id, long bytes, String text) {
    world.tracer.add(index, kind, subject, id, bytes, text);
  }

  @Override
  public String toString() {
    return name;
  }
}
