package dev.twinwire.sim.faults;

import dev.twinwire.spi.Access;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Capability;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.Limits;
import dev.twinwire.spi.PortInfo;
import dev.twinwire.spi.Region;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A backend that passes everything on to another, until it is told to inject a fault.
 *
 * <p>Every method may be called from any thread. A fault that touches a device is carried out on
 * that device's thread, when it next polls. The wrapper has no clock or randomness, so a simulated
 * run stays deterministic, and posting and polling through it allocate nothing.
 */
public final class FaultyBackend implements Backend {
  private final Backend backend;
  private final MeteredHost host;
  private final Trigger posts = new Trigger();
  private final Trigger receivePosts = new Trigger();
  private final Trigger registrations = new Trigger();
  private final List<FaultyDevice> devices = new CopyOnWriteArrayList<>();
  private final List<Capability> missing = new CopyOnWriteArrayList<>();
  private volatile BiConsumer<Region, Set<Access>> afterRegistration = (_, _) -> {};
  private volatile Consumer<Region> beforeDeregistration = _ -> {};
  private volatile Predicate<Event> held = _ -> false;
  private volatile @Nullable Limits limits;

  /** Wraps a backend, with no fault set. */
  public FaultyBackend(Backend backend) {
    this.backend = backend;
    this.host = new MeteredHost(backend.host());
  }

  @Override
  public String name() {
    return backend.name();
  }

  @Override
  public Host host() {
    return host;
  }

  @Override
  public List<PortInfo> ports() {
    return backend.ports();
  }

  @Override
  public Device open(@Nullable InetAddress address) {
    FaultyDevice device = new FaultyDevice(this, backend.open(address), List.copyOf(missing));
    devices.add(device);
    limits = device.limits();
    return device;
  }

  /** Returns what the device that was opened last advertises. */
  public Limits limits() {
    return Objects.requireNonNull(limits, "no device has been opened");
  }

  /** Returns what refuses work requests on send queues, as a device with no room does. */
  public Trigger posts() {
    return posts;
  }

  /** Returns what refuses work requests on receive queues, shared or not. */
  public Trigger receivePosts() {
    return receivePosts;
  }

  /** Returns what refuses registrations, as {@code NO_RESOURCES}. */
  public Trigger registrations() {
    return registrations;
  }

  /** Refuses registrations beyond this many bytes, and has the host report the limit. */
  public void pinLimit(long bytes) {
    host.limit(bytes, true);
  }

  /** Like {@link #pinLimit}, but unreported, as when another library has used up the rest. */
  public void hiddenPinLimit(long bytes) {
    host.limit(bytes, false);
  }

  /** Has the host ask here before it asks the name service. An empty list means unknown. */
  public void resolveFirst(Function<String, List<InetAddress>> names) {
    host.resolveFirst(names);
  }

  /** Takes a capability from the devices that are opened from now on. */
  public void remove(Capability capability) {
    missing.add(capability);
  }

  /** Sets who is told of every registration that succeeds, with its rights, on its thread. */
  public void afterRegistration(BiConsumer<Region, Set<Access>> hook) {
    afterRegistration = hook;
  }

  /** Sets what runs inside every deregistration, on its thread, before the region goes. */
  public void beforeDeregistration(Consumer<Region> hook) {
    beforeDeregistration = hook;
  }

  /** Holds back the events that match, in order, until {@link #releaseEvents}. */
  public void holdEvents(Predicate<Event> which) {
    held = which;
  }

  /** Delivers the events that were held back, and holds no more. */
  public void releaseEvents() {
    held = _ -> false;
    devices.forEach(device -> device.submit(device::releaseEvents));
  }

  /** Holds back what is given to {@link Host#offload}, until {@link #releaseOffloadedWork}. */
  public void holdOffloadedWork() {
    host.holdWork();
  }

  /** Runs the work that was held back, on the calling thread, and holds no more. */
  public void releaseOffloadedWork() {
    List<Runnable> work = host.releaseWork();
    work.forEach(Runnable::run);
    if (!work.isEmpty()) {
      // Work that finds itself on its worker's own thread does not know that the worker sleeps.
      devices.forEach(Device::wake);
    }
  }

  /**
   * Puts one queue pair of each device into the error state, with {@link Event.QueuePairFailed}.
   * The peer is not told.
   *
   * @param index which of the open queue pairs, oldest first, modulo their number
   */
  public void failQueuePair(int index) {
    devices.forEach(device -> device.submit(() -> device.failQueuePair(index)));
  }

  /**
   * Breaks the open devices: each reports {@link Event.DeviceFailed}, and from then on completes
   * nothing and answers no peer.
   */
  public void failDevices() {
    devices.forEach(device -> device.submit(device::fail));
  }

  /** Like {@link #failDevices}, but with no event: what a host that lost power looks like. */
  public void silenceDevices() {
    devices.forEach(device -> device.submit(device::silence));
  }

  /** Returns the bytes that registrations pin now, each rounded up to whole pages. */
  public long pinnedBytes() {
    return host.pinnedBytes();
  }

  /** Returns the most bytes that registrations have pinned at once. */
  public long peakPinnedBytes() {
    return host.peakPinnedBytes();
  }

  /** Returns the bytes that are mapped through the host now. */
  public long mappedBytes() {
    return host.mappedBytes();
  }

  /** Returns the most bytes that have been mapped through the host at once. */
  public long peakMappedBytes() {
    return host.peakMappedBytes();
  }

  /** Describes what has been taken from the backend and not given back; empty if nothing has. */
  public List<String> leaks() {
    List<String> leaks = new ArrayList<>();
    devices.forEach(device -> leaks.add("device " + device.name() + " is open"));
    if (pinnedBytes() != 0) {
      leaks.add(pinnedBytes() + " bytes are registered");
    }
    if (mappedBytes() != 0) {
      leaks.add(mappedBytes() + " bytes are mapped");
    }
    return leaks;
  }

  MeteredHost meter() {
    return host;
  }

  boolean holds(Event event) {
    return held.test(event);
  }

  void registered(Region region, Set<Access> access) {
    afterRegistration.accept(region, access);
  }

  void deregistering(Region region) {
    beforeDeregistration.accept(region);
  }

  void closed(FaultyDevice device) {
    devices.remove(device);
  }
}
