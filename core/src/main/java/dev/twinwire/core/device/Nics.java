package dev.twinwire.core.device;

import dev.twinwire.Settings;
import dev.twinwire.core.pin.PinBudget;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Capability;
import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.Limits;
import dev.twinwire.spi.SharedReceiveQueue;
import dev.twinwire.spi.Waiter;
import dev.twinwire.spi.internal.SoftwareDevice;
import java.net.InetAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A worker's devices, best first. Each has its own queues and habits. They share the worker's
 * memory, under the keys of one of them, the <em>leader</em>, and the worker sleeps in that one.
 *
 * <p>The leader is the NIC if there is one. It also watches the other devices' file descriptors, so
 * no helper thread stands between a message and its worker. A leader that cannot watch them sleeps
 * for 1 ms at a time.
 *
 * <p>The devices are not hidden behind the SPI as one device, because the fast paths depend on each
 * device's traits. Unsignaled work and shared packet credits suit a NIC, but would stall TCP. Also,
 * receive buffers that are posted to one device cannot be lent to another.
 */
public final class Nics {
  /** How long the worker sleeps at a time if the leader cannot wake for another device. */
  private static final long UNWATCHED_NANOS = 1_000_000;

  public final List<Nic> all;
  public final Nic leader;

  /** What holds for the worker as a whole. The sizes of queues are each device's own. */
  public final Sizing sizing;

  public final Keys keys;

  /** Null unless software devices share memory with a NIC. */
  public final @Nullable AtomicRelay relay;

  public final String remark;

  private final List<Limits> limits = new ArrayList<>();
  private final SoftwareDevice[] followers;
  private final InetAddress address;
  private final @Nullable InetAddress deviceAddress;
  private final long longestSleepNanos;

  /** Opens all of it, or throws with none of it open. */
  public static Nics open(Lineup lineup, Settings settings, PinBudget budget) {
    Deque<Runnable> undo = new ArrayDeque<>();
    try {
      Nics nics = new Nics(lineup, settings, budget, undo);
      undo.clear();
      return nics;
    } finally {
      undo.forEach(Runnable::run);
    }
  }

  private Nics(Lineup lineup, Settings settings, PinBudget budget, Deque<Runnable> undo) {
    List<Device> devices = new ArrayList<>();
    for (Backend backend : lineup.backends()) {
      Device device = lineup.open(backend, settings);
      undo.push(device::close);
      devices.add(device);
      limits.add(device.limits());
    }
    Host host = lineup.host();
    int leading = lineup.leaderIndex();
    Device lead = devices.get(leading);
    boolean mixed = devices.size() > 1 && !(lead instanceof SoftwareDevice);
    relay = mixed && supports(Capability.ATOMICS) ? new AtomicRelay(host, lead, settings) : null;
    List<Nic> nics = new ArrayList<>();
    boolean watched = true;
    for (int i = 0; i < devices.size(); i++) {
      Device device = devices.get(i);
      long hostBytes = i == leading ? host.pinLimitBytes() : Host.UNLIMITED;
      Sizing own =
          Sizing.of(
              settings,
              usable(limits.get(i), i == leading),
              device.traits(),
              new Sizing.Pinning(host.pageBytes(), hostBytes, budget.limit(), devices.size()));
      Domain domain =
          i == leading ? device.createDomain() : ((SoftwareDevice) device).createMirror(relay);
      undo.push(domain::close);
      int forRelay = i == leading && relay != null ? AtomicRelay.COMPLETIONS : 0;
      CompletionQueue completions =
          device.createCompletionQueue(own.completionEntries() + forRelay);
      undo.push(completions::close);
      SharedReceiveQueue shared =
          own.sharedReceives() == 0
              ? null
              : domain.createSharedReceiveQueue(own.sharedReceives() + own.extraReceives(), 1);
      if (shared != null) {
        undo.push(shared::close);
      }
      nics.add(
          new Nic(
              lineup.backends().get(i).name(),
              device,
              device.traits(),
              own,
              domain,
              completions,
              shared));
      watched &= i == leading || ((SoftwareDevice) device).follow(lead);
    }
    all = List.copyOf(nics);
    leader = nics.remove(leading);
    sizing = nics.stream().map(Nic::sizing).reduce(leader.sizing(), Sizing::within);
    keys = new Keys(leader, nics);
    followers =
        nics.stream().map(nic -> (SoftwareDevice) nic.device()).toArray(SoftwareDevice[]::new);
    longestSleepNanos = watched ? Host.UNLIMITED : UNWATCHED_NANOS;
    address =
        devices.stream()
            .map(Device::address)
            .filter(InetAddress::isAnyLocalAddress)
            .findFirst()
            .orElse(lead.address());
    deviceAddress = lead.address().isAnyLocalAddress() ? lineup.deviceAddress() : lead.address();
    remark = lineup.remark();
  }

  /** Any memory and any request may come to any device, so those limits are the least of all. */
  private Limits usable(Limits own, boolean leads) {
    Limits.Builder usable =
        own.toBuilder()
            .maxRegionBytes(least(Limits::maxRegionBytes))
            .maxMessageBytes(least(Limits::maxMessageBytes))
            .maxScatter((int) least(Limits::maxScatter));
    if (leads && relay != null) {
      usable
          .maxQueuePairs(Math.max(1, own.maxQueuePairs() - AtomicRelay.QUEUE_PAIRS))
          .maxCompletionEntries(Math.max(1, own.maxCompletionEntries() - AtomicRelay.COMPLETIONS));
    }
    return usable.build();
  }

  private long least(ToLongFunction<Limits> limit) {
    return limits.stream().mapToLong(limit).min().orElseThrow();
  }

  /** Returns the address that the worker listens on, which may be the wildcard. */
  public InetAddress address() {
    return address;
  }

  /** Returns one that is not the wildcard. */
  public InetAddress reachableAddress() {
    return Objects.requireNonNullElseGet(deviceAddress, () -> Addresses.within(address));
  }

  /** Any thread. */
  public boolean supports(Capability capability) {
    for (int i = 0; i < limits.size(); i++) {
      if (!limits.get(i).has(capability)) {
        return false;
      }
    }
    return true;
  }

  public void require(Capability capability, String what) {
    if (!supports(capability)) {
      throw new UnsupportedOperationException(
          "the device " + leader.device().name() + " has no " + what);
    }
  }

  /** Sleeps like one device, given that the completion queues of all are armed. */
  public void await(long timeoutNanos, Waiter waiter) {
    long nanos = Math.min(timeoutNanos, longestSleepNanos);
    for (int i = 0; i < followers.length && nanos > 0; i++) {
      nanos = followers[i].lieDown(nanos);
    }
    if (nanos > 0) {
      leader.device().await(nanos, waiter);
    }
  }

  /** Any thread. */
  public void wake() {
    leader.device().wake();
  }
}
